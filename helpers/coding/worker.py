"""The process behind the hooks. It notices, embeds and syncs as the host does, and ends when left idle."""

import hmac
import os
import secrets
import socket
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..base import tokens
from ..base.errors import Problem
from ..base.files import exclusively, replacing
from ..base.model import OWNER
from ..base.worker import spawn
from ..honcho_helper import Memory
from . import client
from .events import Events

#: Seconds without a hook: while a session may go on, and once all have ended.
IDLE, IDLE_AT_THE_END = 600.0, 5.0
_LAST_DELIVERY = 15.0
_TICK = 60.0


def serve(data: Path, open_memory: Callable[..., Memory]) -> None:
    # First, as opening the memory may change the environment.
    address = Path(client.address_file(str(data)))
    events = Events(data, open_memory)
    data.mkdir(0o700, parents=True, exist_ok=True)
    try:
        request = client.read_all(0)
        with exclusively(address.with_suffix(".lock")) as is_first:
            listening = spawn("hooks", partial(_listen, address, events)) if is_first else None
            reply = events.answer(request)
            # Its hook may have given up.
            with suppress(OSError):
                os.write(1, b"done\0" + reply)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            events.memory.wake()
            if listening:
                spawn("tokens", partial(tokens.count, ""))
            if is_idle := not listening or listening.result():
                wait([spawn("delivery", partial(_finish, events))], 2 * _LAST_DELIVERY)
        # Without the lock, so that a slow model keeps no new session from its worker.
        if listening and is_idle:
            wait([spawn("write-up", partial(_write_up, events))])
    finally:
        events.memory.close()


def _listen(address: Path, events: Events) -> bool:
    """False if the address was deleted, which asks it to end at once."""
    ours, theirs = (secrets.token_hex(client.SECRET_LENGTH // 2).encode() for _ in range(2))
    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        with replacing(address, durable=False) as file:
            file.write(b"%d %s %s %d" % (server.getsockname()[1], ours, theirs, os.getpid()))
        server.settimeout(0.25)
        ticked = time.monotonic()
        while events.idle_for() < (IDLE_AT_THE_END if events.have_all_ended() else IDLE):
            if not address.exists():
                return False
            with suppress(TimeoutError, ConnectionError):
                spawn("hook", partial(_talk, server.accept()[0], ours, theirs, events))
            if time.monotonic() > ticked + _TICK:
                ticked = time.monotonic()
                events.memory.tick()
        address.unlink(missing_ok=True)
    return True


def _talk(link: socket.socket, ours: bytes, theirs: bytes, events: Events) -> None:
    link.settimeout(client.DEADLINE)
    with link, link.makefile("rb") as incoming, suppress(OSError):
        link.sendall(ours)
        if hmac.compare_digest(incoming.read(len(theirs)), theirs):
            link.sendall(events.answer(incoming.read()))


def _finish(events: Events) -> None:
    """What is left waits on disk for the next hook, or for the host."""
    events.settle()
    with suppress(Problem):
        events.memory.upkeep.run_now()
        events.memory.sync(_LAST_DELIVERY)


def _write_up(events: Events) -> None:
    """The sessions are over, so they are written up now, and their notes are delivered."""
    if events.memory.scheduler.finish(OWNER):
        _finish(events)
