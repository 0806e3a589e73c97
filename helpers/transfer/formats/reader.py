"""Defines what the formats' readers yield, and the steps that they share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, ClassVar, NamedTuple

from ...base.coerce import to_dict, to_text
from ...base.errors import BadInput
from ...base.model import USER
from ...base.step import Step
from ...base.text import digest
from ..times import read_time

#: Why something is left out, as the user reads it.
NOT_TYPED = "written by the program or a tool"
NOT_FINAL = "steps before an answer"
NOT_CURRENT = "on a branch that was left"
WORDLESS = "without words"
_MOST_NOTES = 20_000


class Message(NamedTuple):
    """A message that was read from a file."""

    chat: str
    role: str
    text: str
    time: float | None = None
    source_id: str = ""
    name: str = ""
    title: str = ""
    #: The folder that it was said in, and its repository's address.
    folder: tuple[str, str] = ("", "")
    #: Its time as it was written, if it has no id. One without a zone is another moment on another machine.
    stamp: object = None
    #: It is from this plugin's own transcript, whose ids are not unique beyond their chat.
    is_own: bool = False
    #: It is from a list of prompts, and may be stored with its session already.
    is_from_history: bool = False


@dataclass(frozen=True, slots=True)
class FoundNote:
    """A note, a page, a lesson or a handoff that was read from a file."""

    kind: str
    text: str
    time: float | None = None
    data: Mapping[str, object] = field(default_factory=dict)
    role: str = USER
    archived: bool = False
    #: None for the project of whoever imports.
    project: str | None = None
    folder: tuple[str, str] = ("", "")
    #: If set, it takes the place of what an earlier import found there.
    place: str = ""
    #: What it is known by, if its words may change there or here.
    name: str = ""
    #: The file that it is from, if the format's label does not say it all.
    origin: str = ""
    #: The text of the page that it stands on.
    page: str = ""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that a reader leaves out, and why."""

    reason: str
    count: int = 1


Found = Message | FoundNote | Skipped | Step


def notes_with(found: Iterable[Found], **fields: Any) -> Iterator[Found]:
    """Return what one file or memory holds, with these fields set in each note."""
    if len(found := list(islice(found, _MOST_NOTES + 1))) > _MOST_NOTES:
        raise BadInput(f"holds more than {_MOST_NOTES:,} memories, the limit for one file")
    return (replace(each, **fields) if isinstance(each, FoundNote) else each for each in found)


@dataclass
class Reader:
    """Reads one file of JSON, a record at a time. `take` raises `BadInput` for a bad one."""

    label: ClassVar[str]
    #: Files of a lower number are read first.
    stage: ClassVar[int] = 1

    day_first: bool | None = None
    #: Where the file lies, and the names of Claude's projects by their ids, as far as these are known.
    path: PurePosixPath = field(default_factory=PurePosixPath)
    project_names: dict[str, str] = field(default_factory=dict)
    turns: "Turns" = field(default_factory=lambda: Turns())

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        """Return whether a file with this record has the reader's format."""
        raise NotImplementedError

    def take(self, record: Any) -> Iterable[Found]:
        """Return what one record holds."""
        raise NotImplementedError

    def end(self) -> Iterable[Found]:
        """Return what was held back until the end of the file."""
        return self.turns.end()


class Turns:
    """Passes the user's messages on, and of the agent's between two of them only the last."""

    held: Message | None = None

    def add(self, line: Message, *, is_final: bool = False) -> Iterator[Found]:
        if line.role == USER:
            yield from self.end()
            yield line if line.text.strip() else Skipped(WORDLESS)
        elif line.text.strip():
            yield from self.drop_answer()
            self.held = line
            yield from self.end() if is_final else ()

    def add_tool_use(self) -> Iterator[Found]:
        yield from self.drop_answer()
        yield Skipped(NOT_TYPED)

    def drop_answer(self) -> Iterator[Found]:
        """Drop the held answer, since the agent is still at work."""
        if self.held:
            self.held = None
            yield Skipped(NOT_FINAL)

    def end(self) -> Iterator[Found]:
        line, self.held = self.held, None
        yield from [line] if line else []


def branch(nodes: Mapping[str, Any], last: object, parent: str, when: Callable[[Any], object]) -> list[Any]:
    """Return a tree's nodes from its root to `last` or, if there is no such node, to the latest leaf."""
    if not (isinstance(last, str) and last in nodes):
        inner = {to_text(to_dict(node).get(parent)) for node in nodes.values()}
        leaves = [name for name in reversed(list(nodes)) if name not in inner]
        last = max(leaves, key=lambda name: read_time(when(to_dict(nodes[name]))) or 0, default="")
    path: dict[str, Any] = {}
    while isinstance(last, str) and last in nodes and last not in path:
        path[last] = to_dict(nodes[last])
        last = path[last].get(parent)
    return list(path.values())[::-1]


def chat_name(prefix: str, *names: object) -> str:
    return f"{prefix}-{digest(*map(str, names), length=16)}"


def required(record: object, name: str, kind: type) -> Any:
    if not isinstance(value := to_dict(record).get(name), kind):
        raise BadInput(f'"{name}" is missing or damaged')
    return value
