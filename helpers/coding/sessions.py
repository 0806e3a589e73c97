"""What a coding agent's session has been shown. It outlasts the worker in a file that holds no words."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..base import coerce
from ..base.files import replacing
from ..base.model import CHAT_NOTE, DAY, MESSAGE, NOTICED, Entry
from ..base.text import digest
from ..work.solutions import Watch

_KEPT_FOR = 30 * DAY
_MOST_SHOWN = 2_000


@dataclass(slots=True)
class Session:
    chat: str
    path: Path
    project: str | None = None
    directory: str = ""
    #: Since when the agent sees the session word for word.
    since: float = 0
    #: The keys of the entries that stand in its context, and the ids of the lessons.
    shown: list[str] = field(default_factory=list)
    #: A digest of each to-do's words, by its id.
    tasks: dict[str, str] = field(default_factory=dict)
    turns: int = 0
    #: It went from an isolated project to one whose content may not be stored there.
    is_private: bool = False
    # In memory only.
    request: str = ""
    answer: str = ""
    withheld: tuple[str, ...] = ()
    #: This turn's solutions, by subagent.
    watches: dict[str, Watch] = field(default_factory=dict)
    has_ended: bool = False
    #: Agent Zero started it, so it reads memory and stores nothing. None until that is known.
    is_delegated: bool | None = None

    @classmethod
    def load(cls, folder: Path, chat: str) -> "Session":
        session = cls(chat, folder / f"{chat}.json")
        with suppress(OSError, ValueError, TypeError):
            project, since, turns, shown, tasks, *rest = json.loads(session.path.read_bytes())
            session.is_private = any(rest)
            session.since, session.turns = float(since), int(turns)
            session.project = project if isinstance(project, str) else None
            session.shown, session.tasks = coerce.to_list(shown), coerce.to_dict(tasks)
        return session

    def save(self) -> None:
        values = [
            self.project,
            self.since,
            self.turns,
            self.shown[-_MOST_SHOWN:],
            self.tasks,
            self.is_private,
        ]
        with suppress(OSError), replacing(self.path, durable=False) as file:
            file.write(json.dumps(values).encode())

    @property
    def turn(self) -> str:
        return digest(self.chat, str(self.turns), length=8)

    def sees(self, entry: Entry) -> bool:
        is_said = entry.kind in (MESSAGE, CHAT_NOTE) or entry.author == NOTICED
        return entry.key in self.shown or (
            is_said and entry.scope.chat == self.chat and entry.time >= self.since
        )


def prune(folder: Path) -> None:
    for path in folder.glob("*.json"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_FOR:
                path.unlink()
