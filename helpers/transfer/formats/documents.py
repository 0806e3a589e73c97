"""Reads what people have taught other agents: AGENTS.md, MEMORY.md and their like.

Each section becomes a page, which recall finds and a write-up makes notes of. The file may have come with a
cloned repository, so none of it is a rule until the user accepts it.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ...base.model import AUTHOR, DOCUMENT, NOTE, NOTICED, PAGE, RULE
from ...intake.redaction import redact
from ...intake.sessions import find_repository
from ...notes.notes import BY_AGENT, PLAIN
from ..sources import Source
from . import markdown
from .reader import WORDLESS, Found, FoundNote, Skipped

#: The hidden folders in which agents keep their files, in the user's home or in a project.
AGENT_FOLDERS = frozenset(
    (".claude", ".claude-recall", ".codex", ".gemini", ".pi", ".openclaw", ".clawdbot", ".hermes")
)
_MOVED_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "OPENCLAW_STATE_DIR")
_INSTRUCTIONS = re.compile(r"(?i)(agents|claude|gemini)(\.local|\.override)?( ?\(\d+\))?\.md")
_MEMORY = re.compile(r"(?i)(memory|user)( ?\(\d+\))?\.md")
# NAME in projects/NAME/memory is the folder's path with a dash for all but letters and digits.
_CLAUDE_MEMORY = re.compile(r"(?:^|/)((?:[A-Za-z]-)?-[A-Za-z0-9-]*)/memory/[^/]+\.md$")
_HOME = re.compile(r"(?i)^(\w-)?-(root|(home|users)-[^-]+)(-|$)")
# A section ends at a heading once it has the first number of characters, and at any line at the second.
_SHORT, _LONG = 600, 3_000


def knows(path: PurePosixPath) -> bool:
    return bool(
        _INSTRUCTIONS.fullmatch(path.name) or _MEMORY.fullmatch(path.name) or _CLAUDE_MEMORY.search(str(path))
    )


def is_always_read(path: PurePosixPath) -> bool:
    """Return whether a file is some agent's memory, and so is imported whatever else its folder holds."""
    is_in_memory = path.parent.name == "memory" and path.suffix == ".md"
    return knows(path) or is_in_memory or bool(markdown.MEMORY_FILES.fullmatch(path.name))


def read(name: str, text: str, place: str, *, is_memory: bool = False) -> Iterator[Found]:
    """Yield a file's sections. A list of memories also gives a note for each, until a write-up reads it."""
    sections = list(_sections(markdown.FRONT_MATTER.sub("", text)))
    yield Skipped(WORDLESS, int(not sections))
    for section in sections:
        page = f"{name}\n{section}"
        yield FoundNote(PAGE, page, data={"type": DOCUMENT}, place=place, origin=name)
        for note in markdown.memories(section) if is_memory or _MEMORY.fullmatch(name) else ():
            if note.kind == NOTE:
                # A rule is a guess that waits for the user, and is not briefed.
                data = {**note.data, AUTHOR: NOTICED, BY_AGENT if note.data["type"] == RULE else PLAIN: True}
                yield replace(note, data=data, place=place, origin=name, page=page)


def folder_of(source: Source, known: Iterable[str]) -> str:
    """Return the folder that a file is about, or "" for all. `known` are those that sessions have named."""
    path = source.location
    if found := _CLAUDE_MEMORY.search(str(path)):
        name = found[1]
        root = Path("/" if name.startswith("-") else f"{name[0]}:/")
        named = (folder for folder in known if _dashed(folder) == name)
        # A folder that is nowhere to be found still names a project of its own.
        return next(named, "") or next(_on_disk(root, name), "") or _HOME.sub("", name).strip("-")
    if not source.path:
        # A ZIP of a repository holds one folder with its name.
        top = source.place.partition("/")[0] if "/" in source.place else ""
        return top if _INSTRUCTIONS.fullmatch(path.name) and top not in AGENT_FOLDERS else ""
    if any(path.is_relative_to(os.environ[name]) for name in _MOVED_HOMES if os.environ.get(name)):
        return ""
    if own := next((each for each in path.parents if each.name in {*AGENT_FOLDERS, ".config"}), None):
        return str(own.parent)
    is_in_project = _INSTRUCTIONS.fullmatch(path.name) or find_repository(Path(path.parent))
    return str(path.parent) if is_in_project else ""


def _sections(text: str) -> Iterator[str]:
    """Yield the redacted text in pieces. One that starts in the midst of a section repeats its heading."""
    section, heading, is_code = "", "", False
    for line in redact(text, {}).splitlines():
        is_code ^= line.lstrip().startswith("```")
        is_heading = line.startswith("#") and not is_code
        if len(section) > (_SHORT if is_heading else _LONG):
            yield section.strip()
            section = "" if is_heading else heading
        heading = f"{line[:200]}\n" if is_heading else heading
        # Hermes parts its memories with this sign.
        section += "\n" if line.strip() == "§" else f"{line}\n"
    yield from [section.strip()] if any(map(str.isalnum, section)) else []


def _on_disk(folder: Path, name: str) -> Iterator[str]:
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            if _dashed(str(child)) == name and child.is_dir():
                yield str(child)
            elif name.startswith(f"{_dashed(str(child))}-"):
                yield from _on_disk(child, name)


def _dashed(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)
