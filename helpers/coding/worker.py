"""Runs the process behind the hooks, which ends when it is left idle.

With a data folder it notices, embeds and syncs as the host does. With a host's address it only relays.
"""

import hmac
import json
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
from ..base.notices import Notice
from ..base.worker import spawn
from ..honcho_helper import Memory
from . import client
from .events import Events, note_error
from .payloads import Listener

#: Seconds without a hook: while a session may go on, and once all have ended.
IDLE, IDLE_AT_THE_END = 600.0, 5.0
_LAST_DELIVERY = 15.0


class Local:
    """Answers from a data folder."""

    tick_every = 60.0

    def __init__(self, data: Path, open_memory: Callable[..., Memory]) -> None:
        def note(notice: Notice) -> None:
            if notice.level in ("warning", "error"):
                client.note_fault(str(data), notice.text)

        self._memory = open_memory(data, note, background=True)
        self._events = Events(self._memory)
        self.answer, self.tick, self.close = self._events.answer, self._memory.tick, self._memory.close

    def begin(self) -> None:
        self._memory.wake()
        spawn("tokens", tokens.load)

    def is_busy(self) -> bool:
        return False

    def finish(self) -> None:
        """Deliver what can be delivered. The rest waits on disk for the next hook, or for the host."""
        self._events.settle()
        with suppress(Problem):
            self._memory.upkeep.run_now()
            self._memory.sync(_LAST_DELIVERY)

    def write_up(self) -> None:
        """Write up the sessions, which are over, and deliver their notes."""
        if self._memory.scheduler.finish(OWNER):
            self.finish()


class Remote:
    """Has a running Agent Zero answer, which also does all the background work."""

    tick_every = 2.0

    def __init__(self, data: Path) -> None:
        # Imported late: HTTP would slow the start of a worker that does not need it.
        from .relay import Relay

        self._relay = Relay(data)
        self._delivering = spawn("relay", self._relay.deliver)
        self.answer, self.finish = self._relay.answer, self._relay.deliver
        self.begin = self.write_up = self.close = _nothing

    def tick(self) -> None:
        if self._delivering.done():
            self._delivering = spawn("relay", self._relay.deliver)

    def is_busy(self) -> bool:
        return bool(self._relay.trouble)


def _nothing() -> None:
    pass


def serve(folder: str, open_memory: Callable[..., Memory]) -> None:
    """Answer the request on standard input, and then those of later hooks."""
    # First, as opening the memory may change the environment.
    data, address, request = Path(folder), Path(client.address_file(folder)), client.read_all(0)
    try:
        backend = Remote(data) if os.path.exists(data / client.LINK) else Local(data, open_memory)
    except Problem as problem:
        _reply(json.dumps({"systemMessage": str(problem)}).encode() * (b'"SessionStart"' in request))
        note_error(data, problem)
        return
    server = _Server(data, backend)
    data.mkdir(0o700, parents=True, exist_ok=True)
    try:
        with exclusively(address.with_suffix(".lock")) as is_first:
            listening = spawn("hooks", partial(server.listen, address)) if is_first else None
            _reply(server.answer(request))
            backend.begin()
            if is_idle := not listening or listening.result():
                wait([spawn("delivery", backend.finish)], 2 * _LAST_DELIVERY)
        # Without the lock, so that a slow model keeps no new session from its worker.
        if listening and is_idle:
            wait([spawn("write-up", backend.write_up)])
    finally:
        backend.close()


def _reply(reply: bytes) -> None:
    # Its hook may have given up.
    with suppress(OSError), open(1, "wb", closefd=False) as pipe:
        pipe.write(b"done\0" + reply)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


class _Server:
    def __init__(self, data: Path, backend: Local | Remote) -> None:
        self._data, self._backend = data, backend
        self._listener = Listener(backend.answer)
        self._heard = time.monotonic()

    def answer(self, request: bytes) -> bytes:
        self._heard = time.monotonic()
        answering = spawn("hook", partial(self._listener.answer, request))
        if error := answering.exception():
            note_error(self._data, error)
        return b"" if error else answering.result()

    def listen(self, address: Path) -> bool:
        """Serve until idle. Return False if the address was deleted, which asks it to end at once."""
        ours, theirs = (secrets.token_hex(client.SECRET_LENGTH // 2).encode() for _ in range(2))
        with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
            with replacing(address, durable=False) as file:
                file.write(b"%d %s %s %d" % (server.getsockname()[1], ours, theirs, os.getpid()))
            server.settimeout(0.25)
            ticked = time.monotonic()
            while not self._is_idle():
                if not address.exists():
                    return False
                with suppress(TimeoutError, ConnectionError):
                    spawn("hook", partial(self._talk, server.accept()[0], ours, theirs))
                if time.monotonic() > ticked + self._backend.tick_every:
                    ticked = time.monotonic()
                    self._backend.tick()
            address.unlink(missing_ok=True)
        return True

    def _is_idle(self) -> bool:
        is_needed = self._listener.open or self._backend.is_busy()
        return time.monotonic() - self._heard > (IDLE if is_needed else IDLE_AT_THE_END)

    def _talk(self, link: socket.socket, ours: bytes, theirs: bytes) -> None:
        link.settimeout(client.DEADLINE)
        with link, link.makefile("rb") as incoming, suppress(OSError):
            link.sendall(ours)
            if hmac.compare_digest(incoming.read(len(theirs)), theirs):
                link.sendall(self.answer(incoming.read()))
