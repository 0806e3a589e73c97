"""Finds and parses the LESSON and HANDOFF lines in what a person typed, in linear time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from ..base.errors import BadInput
from ..base.patterns import lazy, lazy_regex
from .handoffs import Change, Step, outcome_of, usual_id
from .lessons import FORM

UPDATE_FORM = (
    "HANDOFF UPDATE id: tried fail - what was tried. In place of fail: success or partial. "
    "In place of tried: checkpoint, next, files, phase, status, title or note."
)

_FLAGS = re.IGNORECASE | re.ASCII
_KEYWORD = (
    r"\ufeff? {0,3}(?:[-*•] )?(?:\*\*)?"
    r"((?:system[ \t]+)?lesson|plan[ \t]+mode|handoff(?:[ \t]+(?:update|complete))?)\b"
)
_ANY = lazy(f"^{_KEYWORD}", _FLAGS | re.MULTILINE)
_LINE = lazy(_KEYWORD + r"(?:\*\*)?[ \t]*([:：]?)(?:\*\*(?= ))?(.*)", _FLAGS)
_FENCE = lazy(r" {0,3}(?:[-*] )?(`{3,}|~{3,}|\"{3}|'{3})(.*)")
_TAG = lazy(r"<(/?)(?:pre|code|blockquote|html)[ >]", _FLAGS)
_SEPARATOR = r"(?:\s*[:：]\s*|\s*[\p{Pd}−]+\s+|\s*[—–―]\s*|\s+|$)"
_FIRST_WORD = lazy_regex(rf"(next steps?|\p{{L}}+){_SEPARATOR}(.*)", regex.IGNORECASE)
_TARGET = lazy(r"([^\s:：]*)\s*[:：]?\s*(.*)")


@dataclass(frozen=True, slots=True)
class NewLesson:
    """A LESSON line."""

    text: str
    system: bool


@dataclass(frozen=True, slots=True)
class NewHandoff:
    """A HANDOFF or PLAN MODE line."""

    title: str
    planning: bool


@dataclass(frozen=True, slots=True)
class Update:
    """A HANDOFF UPDATE or HANDOFF COMPLETE line."""

    id: str
    change: Change


def may_hold_any(text: str) -> bool:
    """Return whether the text is worth a closer look, which most messages are not."""
    return _ANY.search(text) is not None


def find(text: str) -> list[str]:
    """Return the lines that are meant as orders, well formed or not."""
    return [line.strip() for line in unquoted(text) if _is_order(line)]


def unquoted(text: str) -> Iterator[str]:
    """Yield the lines outside fenced code and quoting tags. One that is never closed runs to the end."""
    fence, depth = "", 0
    for line in text.split("\n"):
        found = _FENCE.match(line)
        if fence:
            is_end = found and found[1].startswith(fence) and not found[2].strip()
            if is_end or (fence[0] in "\"'" and fence in line):
                fence = ""
        elif found and found[1] not in found[2]:
            fence = found[1]
        elif not depth and _LINE.match(line):
            # A lesson may well be about a tag.
            yield line
        else:
            if not depth:
                yield line
            for tag in _TAG.finditer(line):
                depth = max(0, depth + (-1 if tag[1] else 1))


def parse(line: str) -> NewLesson | NewHandoff | Update:
    """Return what a line from `find` orders. A malformed one raises an error with the right form."""
    found = _LINE.match(line)
    if not found:
        raise BadInput(f"Nothing was saved. The forms are {FORM}, and HANDOFF: title")
    keyword, rest = " ".join(found[1].upper().split()), found[3].strip()
    if keyword.endswith("LESSON"):
        if not found[2]:
            raise BadInput(f"Nothing was saved: the colon is missing. The form is {FORM}")
        return NewLesson(rest, system=keyword != "LESSON")
    if keyword in ("HANDOFF", "PLAN MODE"):
        if not (found[2] and rest):
            raise BadInput(f"Nothing was saved. The form is {keyword}: title")
        return NewHandoff(rest, planning=keyword != "HANDOFF")
    name, rest = _TARGET.findall(rest)[0]
    if keyword == "HANDOFF COMPLETE":
        if name and not usual_id(name):
            raise BadInput("Nothing was changed. The form is HANDOFF COMPLETE id")
        return Update(name, Change(status="done", checkpoint=rest.lstrip("-–— ")))
    if not (usual_id(name) and (change := _change(rest))):
        raise BadInput(f"Nothing was changed. The form is {UPDATE_FORM}")
    return Update(name, change)


def _is_order(line: str) -> bool:
    found = _LINE.match(line)
    if not found:
        return False
    # "Handoff complete, thanks" and "Lesson 3 was hard" are prose. Capitals, a colon or an id say otherwise.
    if found[1].lower().endswith(("update", "complete")):
        return found[1].isupper() or found[3].strip(" `[").lower().startswith("hf-")
    return bool(found[2]) or (found[1].isupper() and not found[3][:1].isdigit())


def _first_word(text: str) -> tuple[str, str]:
    found = _FIRST_WORD.match(text)
    return (found[1].lower().split()[0], found[2].strip()) if found else ("", text)


def _change(text: str) -> Change | None:
    field, value = _first_word(text)
    if not value:
        return None
    if field == "tried":
        first, what = _first_word(value)
        return Change(tried=(Step(outcome, what),)) if what and (outcome := outcome_of(first)) else None
    return {
        "checkpoint": Change(checkpoint=value),
        "next": Change(next_steps=tuple(value.split(";"))),
        **dict.fromkeys(("file", "files"), Change(files=tuple(value.split(",")))),
        "phase": Change(phase=value.lower()),
        "status": Change(status=value.lower()),
        "title": Change(title=value),
        "note": Change(notes=(value,)),
    }.get(field)
