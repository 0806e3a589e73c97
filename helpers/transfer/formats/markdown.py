"""Reads Markdown. A list of memories becomes a note for each, and any other file one note or page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from ...base.model import NOTE, PAGE
from ...base.text import one_line, sentences
from ...intake.redaction import redact
from ...notes import wordings
from ..times import read_time
from .reader import WORDLESS, Found, FoundNote, Skipped

SUFFIXES = (".md", ".markdown")
_OF_THE_USER = re.compile(
    r"(?i:(?:the )?user)(?:(?P<owns>['’]s)| (?P<verb>[a-z']+))\b"
    r"|(?P<bare>Is|Has|Prefers|Likes|Dislikes|Loves|Hates|Enjoys|Lives|Works"
    r"|Uses|Wants|Speaks|Owns|Studies)(?= [^?]*$)"
)
#: Files that assistants keep their memory in.
MEMORY_FILES = re.compile(r"(?i)(memory|memories|user|lessons|handoffs)\.(md|txt)")

_LONGEST_NOTE = 500
_BULLET = re.compile(r"^\s*(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_HEADING = re.compile(r"(#{1,6})\s+(.*)|\*\*([^*]+)\*\*:?$")
_DATED = re.compile(r"\[(\d{4}-\d\d-\d\d|unknown)\][ .:–-]*")
# A template's line that nobody filled in: a short label alone, or a hint such as _(optional)_.
_UNFILLED = re.compile(r"[^:]{,30}:[*_]*|(?:[^:]{,30}:[*_]* )?[*_]\(.*\)[*_]")
# A few words that say what the list below them holds, as in "Dislikes:".
_LABEL = re.compile(r"(\w+(?: \w+){0,2}):\s*")
FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_EMPTY_FIELD = re.compile(r"(?m)^[\w -]+:[ \t]*(?:\[\]|\"\")?$(?!\n[ \t]*-)\n?")


def is_markdown(name: str, text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    has_heading = bool(lines) and lines[0].startswith("# ") and any(map(_BULLET.match, lines))
    is_told = name.lower().endswith(SUFFIXES) or MEMORY_FILES.fullmatch(PurePosixPath(name).name)
    return bool(
        is_told or ("\0" not in text and (has_heading or FRONT_MATTER.match(text) or _is_list(lines)))
    )


def read(name: str, text: str, place: str) -> Iterator[Found]:
    """Yield a file's notes or its page. `place` is its path in its folder, or "" if it came alone."""
    lines = [line for line in text.splitlines() if line.strip()]
    if MEMORY_FILES.fullmatch(name) or (not place and _is_list(lines)):
        yield from memories(FRONT_MATTER.sub("", text))
    elif "templates" in map(str.lower, PurePosixPath(place).parts[1:-1]):
        yield Skipped("templates")
    else:
        yield from page(name, text, place)


def page(name: str, text: str, place: str) -> Iterator[Found]:
    body = FRONT_MATTER.sub(lambda found: _EMPTY_FIELD.sub("", found[1] + "\n"), text).strip()
    # A page may be anyone's words, so it is never a rule.
    found = _note_or_page(f"{PurePosixPath(name).stem}\n{body}", {"type": "fact", PAGE: True}, place)
    yield found if body else Skipped(WORDLESS)


def memories(text: str) -> Iterator[FoundNote]:
    for heading, item, date in _items(text):
        for statement in [item] if len(item) <= _LONGEST_NOTE else sentences(item):
            note_type = wordings.type_of(in_first_person(statement))
            words = statement if note_type or not heading else f"{heading}: {statement}"
            yield replace(_note_or_page(words, {"type": note_type or "fact"}), time=read_time(date))


def statements(text: str) -> Iterator[str]:
    for _, item, _ in _items(text):
        yield from [item] if len(item) <= wordings.LONGEST else sentences(item)


def _note_or_page(text: str, data: dict[str, object], place: str = "") -> FoundNote:
    if len(text) > _LONGEST_NOTE:
        return FoundNote(PAGE, text, place=place)
    return FoundNote(NOTE, text, data=data, place=place)


def _items(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield the heading, the words and the date of each line, joined with what is indented below it."""
    heading, label, item, date = "", "", "", ""
    # A key or a private passage may span lines, and would not be known in pieces.
    for line in [*redact(text, {}).splitlines(), "#"]:
        if item and line[:1].isspace() and line.strip():
            item += ("; " if _BULLET.match(line) else " ") + _BULLET.sub("", line, 1)
            continue
        if any(map(str.isalnum, item)) and not _UNFILLED.fullmatch(item.strip()):
            above = label if label and not item.startswith(f"{label}:") else heading
            yield above, one_line(item).replace(":; ", ": "), date
        item = ""
        if line.strip() and not _BULLET.match(line):
            label = found[1] if (found := _LABEL.fullmatch(line)) else ""
        if found := _HEADING.match(line):
            heading = "" if found[1] == "#" else one_line(found[2] or found[3] or "").strip("*: ")[:80]
        elif not line.startswith(("```", "<!--")):
            item = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line.strip()
            item, date = (item[dated.end() :], dated[1]) if (dated := _DATED.match(item)) else (item, "")


def _is_list(lines: list[str]) -> bool:
    """Return whether most of the lines are bullets, or sentences about "the user"."""
    body = [line for line in lines if not _HEADING.match(line)]
    listed = sum(
        bool(_BULLET.match(line) or _DATED.match(line)) or in_first_person(line) != line for line in body
    )
    return 2 * listed > len(body)


def in_first_person(memory: str) -> str:
    """Return another assistant's English note about "the user", as they would say it."""
    if not (found := _OF_THE_USER.match(memory)):
        return memory
    if found["owns"]:
        return f"My{memory[found.end() :]}"
    verb = (found["verb"] or found["bare"]).lower()
    plain = {"is": "am", "has": "have", "does": "do", "doesn't": "don't", "was": "was", "studies": "study"}
    return f"I {plain.get(verb, verb.removesuffix('s'))}{memory[found.end() :]}"
