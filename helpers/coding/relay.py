"""Reaches a running Agent Zero over its own port, and keeps what is said while that does not answer.

A data folder that holds `host.json` stands for such a host. It has the address, the key and the queue.
"""

import http.client
import json
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..base.errors import BadInput, Problem
from ..base.files import replacing
from ..base.paths import PLUGIN_NAME
from ..base.text import digest
from ..base.worker import spawn
from ..intake.redaction import redact
from ..intake.told_secrets import ToldSecrets
from ..work import git
from . import client
from .client import LINK
from .event import CALL, CHECK, END, LOAD, PAUSE, PROMPT, RELOAD, REQUESTS, START, STOP, TOOL, Event, Reply
from .events import note_error, repeats_private, without_private

KEY_VARIABLE = "HONCHO_MEMORY_HOST_KEY"
WHERE_THE_KEY_IS = "Agent Zero shows it as the token under Settings, MCP/A2A."
#: The commands that the host runs for another machine. None of them takes a path.
COMMANDS = (
    *("about", "briefing", "recall", "search", "remember", "forget", "lessons", "handoffs"),
    *("status", "doctor", "sync", "pull", "index", "snapshots", "vault"),
)
#: Seconds to connect, to answer a hook, and to answer somebody who has asked and will wait.
_CONNECTING, _HOOK, PATIENCE = 1.0, client.DEADLINE - 1.5, 600.0
#: Seconds for which a hook waits before it pings the host, and for any sign of life after that.
_BEFORE_PING, _PING = 0.1, 0.3
_TOO_LONG = "Nothing was done: that is more than Agent Zero takes in one request. Send less at once."


class KeyRefused(Problem):
    """The host does not accept the API key."""


@dataclass(frozen=True, slots=True)
class Link:
    """The address and the API key of a running Agent Zero."""

    url: str
    key: str = field(repr=False)

    @classmethod
    def load(cls, folder: Path) -> "Link":
        try:
            return cls(**json.loads((folder / LINK).read_bytes()))
        except (OSError, ValueError, TypeError):
            raise Problem(f"{folder / LINK} cannot be read. Run connect with --url again.") from None

    def save(self, folder: Path) -> None:
        for each in (folder.parent, folder):
            each.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(folder / LINK) as file:
            file.write(json.dumps(asdict(self)).encode())

    def ask(self, event: Event, seconds: float) -> Reply:
        answer = self.post({"event": asdict(event)}, seconds)
        context, message = (str(answer.get(name, "")) for name in ("context", "message"))
        return Reply(context, message, bool(answer.get("failed")))

    def post(self, body: dict[str, Any], seconds: float) -> dict[str, Any]:
        """Return the host's answer. `BadInput` says that sending the same again is of no use."""
        headers = {"X-API-KEY": self.key, "Content-Type": "application/json"}
        try:
            status, answer = self._send("POST", seconds, json.dumps(body), headers)
            if status == 200:
                return dict(json.loads(answer))
        except (OSError, ValueError, TypeError, http.client.HTTPException) as error:
            raise Problem(f"Agent Zero does not answer at {self.url} ({type(error).__name__}).") from None
        if status in (413, 422):
            raise BadInput(answer.decode(errors="replace") if status == 422 else _TOO_LONG)
        if status == 401:
            raise KeyRefused(
                f"Agent Zero at {self.url} refuses the API key. Give connect --url the right one."
            )
        if status == 404:
            raise Problem(f"There is no Agent Zero with Honcho Memory 0.3.0 or later at {self.url}.")
        raise Problem(f"Agent Zero at {self.url} answers with status {status}.")

    def ping(self) -> None:
        """Make a request that any web server answers at once. Raise `OSError` if none does."""
        with suppress(http.client.HTTPException):
            self._send("OPTIONS", _HOOK, None, {})

    def _send(
        self, verb: str, seconds: float, body: str | None, headers: dict[str, str]
    ) -> tuple[int, bytes]:
        # This client follows no redirect and uses no proxy, so the key goes to the address alone.
        address = urlsplit(self.url)
        kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
        with closing(kind(address.netloc, timeout=_CONNECTING if seconds <= _HOOK else 10)) as connection:
            connection.connect()
            connection.sock.settimeout(seconds)
            connection.request(verb, f"{address.path}/api/plugins/{PLUGIN_NAME}/remote", body, headers)
            response = connection.getresponse()
            return response.status, response.read()


class Relay:
    """Has the host answer events. Those that it cannot take wait on disk, and go in order once it can."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queue = folder / "queue"
        self._slow: dict[Path, float] = {}
        self._delivering = threading.Lock()
        #: The events that wait, whole. Their files are redacted, and hold no tool's output.
        self._whole: dict[Path, Event] = {}
        self._requests: dict[str, str] = {}
        self._told = ToldSecrets()
        #: Why the last attempt failed. No hook waits for the host until one has worked again.
        self.trouble = ""
        #: How long the latest answered ping took. A distant host is given that much more time.
        self._round_trip = 0.0

    def answer(self, event: Event, transcript: str = "") -> Reply:
        event = self._with_git(event)
        if event.kind in REQUESTS:
            try:
                return Link.load(self._folder).ask(event, _HOOK if event.kind == CHECK else PATIENCE)
            except Problem as problem:
                return Reply(message=str(problem), failed=True)
        mark = digest(event.agent, event.session, length=12)
        if event.kind == PROMPT:
            self._requests[mark] = self._clean(event, event.text)
        if not (self.trouble or self.waiting(mark)):
            try:
                return self._ask_unless_hung(event)
            except BadInput:
                raise
            except Problem as problem:
                self.trouble = str(problem)
        if not event.is_delegated:
            self._keep(replace(event, late=time.time()), mark)
        is_told = self.trouble and event.kind == START
        return Reply(message=f"{self.trouble} What is said is kept, and delivered later." if is_told else "")

    def waiting(self, mark: str = "*") -> list[Path]:
        """Return the files of the events that wait, oldest first."""
        return sorted(self._queue.glob(f"*-{mark}.json"))

    def deliver(self) -> None:
        """Send what waits, until the host fails to take an event. The host knows a repeat by its key."""
        with self._delivering:
            while waiting := self.waiting():
                for path in waiting:
                    try:
                        # Another process may have delivered it.
                        with suppress(FileNotFoundError):
                            whole = self._whole.get(path)
                            event = asdict(whole) if whole else json.loads(path.read_bytes())
                            Link.load(self._folder).post({"event": event}, _HOOK * 4)
                    except (BadInput, ValueError) as error:
                        note_error(self._folder, error)
                        path.replace(path.with_suffix(".refused"))
                    except Problem as problem:
                        self.trouble = str(problem)
                        return
                    path.unlink(missing_ok=True)
                    self._whole.pop(path, None)
                    self.trouble = ""
            self.trouble = ""

    def _ask_unless_hung(self, event: Event) -> Reply:
        """Wait for a host that is at work, but not for an address that only accepts connections."""
        link = Link.load(self._folder)
        asking = spawn("relay", partial(link.ask, event, _HOOK))
        if not wait([asking], _BEFORE_PING).done:
            signs: list[Future[Any]] = [asking, spawn("ping", partial(self._ping, link))]
            if not wait(signs, _PING + 2 * self._round_trip, FIRST_COMPLETED).done:
                raise Problem(f"Agent Zero does not answer at {link.url}.")
        return asking.result()

    def _ping(self, link: Link) -> None:
        begun = time.monotonic()
        link.ping()
        self._round_trip = time.monotonic() - begun

    def _with_git(self, event: Event) -> Event:
        """Return the event with git's state, if it may lead to a briefing or a checkpoint."""
        checkout, kinds = event.checkout, (START, STOP, PAUSE, END, LOAD, RELOAD, CALL)
        if event.kind in kinds and checkout.repository and (root := git.root_of(checkout.folder, None)):
            return replace(event, checkout=replace(checkout, state=git.state(root, None, self._slow)))
        return event

    def _clean(self, event: Event, text: str) -> str:
        return self._told.hide(event.session, text, redact(text, {}, (), event.withheld))

    def _keep(self, event: Event, mark: str) -> None:
        clean = partial(self._clean, event)
        text, request = clean(event.text), self._requests.get(mark, "")
        is_private = event.kind == STOP and repeats_private(text, event.withheld, request)
        event = without_private(event, request)
        kept = replace(
            event,
            text="" if is_private else text,
            withheld=(),
            step=None,
            checkout=replace(event.checkout, state=None),
            activities=tuple((action, clean(what), how) for action, what, how in event.activities),
            todos=event.todos and (list(map(clean, event.todos[0])), list(map(clean, event.todos[1]))),
            task=event.task and (*event.task[:2], clean(event.task[2])),
        )
        self._queue.mkdir(0o700, exist_ok=True)
        path = self._queue / f"{time.time_ns():020}-{event.key}-{mark}.json"
        self._whole[path] = event
        with replacing(path, durable=event.kind != TOOL) as file:
            file.write(json.dumps(asdict(kept)).encode())


def address(url: str) -> str:
    """Return the address in its usual spelling, or raise `BadInput`."""
    with suppress(ValueError):
        parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
        is_plain = parts.hostname and not (parts.username or parts.query or parts.fragment)
        if parts.scheme in ("http", "https") and is_plain and parts.port != 0 and " " not in parts.geturl():
            return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
    raise BadInput("--url takes the address at which you open Agent Zero, such as http://localhost:50080.")
