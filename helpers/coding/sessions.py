"""Keeps what a coding agent's session has been shown, in a file that holds no words."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..base.checkout import Checkout
from ..base.files import replacing
from ..base.model import CHAT_NOTE, DAY, MESSAGE, NOTICED, Block, Entry
from ..base.text import digest
from ..work import citations
from ..work.solutions import Watch

_KEPT_FOR = 30 * DAY
_MOST_SHOWN, _MOST_HEARD = 4_000, 50
#: The fields in the file, in order. Release 0.2.0 wrote the first six.
_SAVED = (
    *("project", "since", "turns", "shown", "tasks", "is_private"),
    *("needs_briefing", "is_loaded", "compactions", "heard"),
)
# A hook and the work that it left for afterwards both save, and the older state must not land last.
_saving = threading.Lock()


@dataclass(slots=True)
class Session:
    """What memory knows of one session of a coding agent."""

    chat: str
    path: Path
    project: str | None = None
    #: Since when the agent sees the session word for word.
    since: float = 0
    turns: int = 0
    #: The keys and the digests of the entries that stand in its context, and the ids of the lessons.
    shown: list[str] = field(default_factory=list)
    #: A digest of each to-do's words, by its id.
    tasks: dict[str, str] = field(default_factory=dict)
    #: It went from an isolated project to one whose content may not be stored there.
    is_private: bool = False
    #: The briefing goes with the next reply that can carry it.
    needs_briefing: bool = False
    #: The user has asked for the briefing, as explicit mode requires.
    is_loaded: bool = False
    compactions: int = 0
    #: The keys of its latest events.
    heard: list[str] = field(default_factory=list)
    # In memory only.
    checkout: Checkout | None = None
    request: str = ""
    answer: str = ""
    briefing: str = ""
    recall: str = ""
    #: The solutions given in this turn, by subagent.
    watches: dict[str, Watch] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path, chat: str) -> "Session":
        session = cls(chat, folder / f"{chat}.json")
        with suppress(OSError, ValueError, TypeError):
            for name, value in zip(_SAVED, json.loads(session.path.read_bytes()), strict=False):
                kinds = {"project": str, "since": (int, float)}.get(name) or type(getattr(session, name))
                if isinstance(value, kinds):  # type: ignore[arg-type]
                    setattr(session, name, value)
        return session

    def save(self) -> None:
        del self.shown[:-_MOST_SHOWN], self.heard[:-_MOST_HEARD]
        with _saving, suppress(OSError):
            for folder in (self.path.parents[1], self.path.parent):
                folder.mkdir(0o700, exist_ok=True)
            with replacing(self.path, durable=False) as file:
                file.write(json.dumps([getattr(self, name) for name in _SAVED]).encode())

    @property
    def turn(self) -> str:
        return digest(self.chat, str(self.turns), length=8)

    def lose_context(self, now: float) -> None:
        """Note that the agent no longer sees what was said and shown so far."""
        self.shown, self.since = [], now

    def show(self, block: Block) -> None:
        """Note that the block stands in the agent's context. A note and its message may have one text."""
        names = (name for item in block.items for name in (item.entry.key, _digest(item.entry)))
        self.shown += [*names, *citations.shown_in(block.text)]

    def sees(self, entry: Entry) -> bool:
        """Return whether the entry stands in the agent's context already."""
        is_said = entry.kind in (MESSAGE, CHAT_NOTE) or entry.author == NOTICED
        is_own = is_said and entry.scope.chat == self.chat and entry.time >= self.since
        return is_own or entry.key in self.shown or _digest(entry) in self.shown


def _digest(entry: Entry) -> str:
    return digest(entry.text, length=12)


def prune(folder: Path) -> None:
    for path in folder.glob("*.json"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_FOR:
                path.unlink()
