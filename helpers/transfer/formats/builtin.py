"""Reads Agent Zero's built-in memory. Its index is a pickle, and no class that it names is loaded."""

import pickle
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ...base.coerce import to_dict, to_text
from ...base.errors import BadInput
from ...base.model import ASSISTANT, LESSON, NOTE, PAGE
from ...base.text import one_line
from ...notes import notes, wordings
from ..times import read_time
from .markdown import in_first_person
from .reader import Found, FoundNote, Skipped

LABEL = "Agent Zero's built-in memory"

_CLASSES = ("InMemoryDocstore", "Document", "scalar", "dtype")
_SOLUTION = re.compile(r"#+ Problem:?(.*?)#+ Solution:?(.*)", re.DOTALL)
# Its utility model's own output, which it sometimes stores in place of a memory.
_DEBRIS = re.compile(r"""\s*(\{\s*["']|# Problem\s+Unknown problem)""")
_LONGEST_BRIEFED = 200
_LONGEST_LESSON = 8_000
_DAMAGED = (
    pickle.UnpicklingError,
    EOFError,
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
    ArithmeticError,
    MemoryError,
)


class _Object:
    state: object = None

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        # The host notes a similarity score, which is a number of numpy's, on memories that it has compared.
        if not (module.startswith(("langchain", "numpy")) and name in _CLASSES):
            raise BadInput(f"holds a {module[:60]}.{name[:60]}, which is no memory")
        return _Object


def indexes(usr: Path) -> dict[Path, str]:
    """Return the path of each of the host's indexes, with its project."""
    own = {path: path.parents[2].name for path in usr.glob("projects/*/.a0proj/memory/index.pkl")}
    return dict(sorted((dict.fromkeys(usr.glob("memory/*/index.pkl"), "") | own).items()))


def read(file: IO[bytes], project: str) -> Iterator[Found]:
    for text, about in _documents(file):
        yield _found(text, about, project)


def texts(file: IO[bytes]) -> dict[str, str]:
    """Return the memories by id, without the copies of knowledge files, which the host would make again."""
    return {to_text(about.get("id")): text for text, about in _documents(file) if not is_knowledge(about)}


def _documents(file: IO[bytes]) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        documents = list(_Unpickler(file).load()[0].state["_dict"].values())
    except _DAMAGED:
        raise BadInput("is damaged, or is not an index of the built-in memory") from None
    for document in documents:
        fields = to_dict(to_dict(getattr(document, "state", None)).get("__dict__"))
        yield to_text(fields.get("page_content")).strip(), to_dict(fields.get("metadata"))


def is_knowledge(about: dict[str, Any]) -> bool:
    return about.get("knowledge_source") is True or "source_file" in about


def _found(text: str, about: dict[str, Any], project: str) -> Found:
    if is_knowledge(about):
        return Skipped("copied from knowledge files")
    if _DEBRIS.match(text) or len(text.split()) < 2:
        return Skipped("not a memory")
    time = read_time(about.get("timestamp"))
    if about.get("area") == "solutions" and len(text) <= _LONGEST_LESSON:
        parts = found.groups() if (found := _SOLUTION.match(text)) else [text.removeprefix("# Solution")]
        return FoundNote(LESSON, " - ".join(map(one_line, parts)), time, role=ASSISTANT, project=project)
    if len(text) > notes.LONGEST:
        return FoundNote(PAGE, text, time, project=project)
    # Most fragments tell of one task. Only those about the user are worth a place in the briefing.
    is_telling = len(text) <= _LONGEST_BRIEFED and re.match(r"(?i)(the )?user", text)
    told = wordings.type_of(in_first_person(text)) if is_telling else ""
    data = {"type": told if told in ("identity", "preference") else "fact", notes.BY_AGENT: True}
    return FoundNote(NOTE, text, time, data, ASSISTANT, project=project)
