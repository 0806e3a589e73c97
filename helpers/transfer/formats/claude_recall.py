"""Reads claude-recall's LESSONS.md and HANDOFFS.md. Its newer versions keep the uses in a stats.json."""

import re
from collections.abc import Iterator
from typing import Any

from ...base import coerce, handoff
from ...base.model import ASSISTANT, HANDOFF, LESSON, USER
from ...base.text import one_line
from ...work.handoffs import Change, Step, outcome_of
from ..times import read_time
from .reader import Found, FoundNote

_HEADING = re.compile(r"(?m)^###[ \t]+\[([LSA]\d{1,9}|hf-\w{1,20})\][ \t]*(?:\[[*+|/ -]+\][ \t]*)?(.*)")
_FIELD = re.compile(r"\*\*([A-Za-z ]{1,20})\*\*:[ \t]*((?:(?!\| \*\*).)*)")
_NOT_CONTENT = re.compile(r"\s*(-\s+\*\*|#|---)")
_TRIED = re.compile(r"(?m)^\d{1,6}\. \[(\w+)\] (.+)")
_STATUSES = {"blocked": "blocked", "completed": "done", "abandoned": "dropped"}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def knows(text: str) -> bool:
    return bool((heading := _HEADING.search(text)) and _FIELD.search(text, heading.end()))


def read(text: str, stats: dict[str, Any], folder: str) -> Iterator[Found]:
    pieces = _HEADING.split(text)
    for name, title, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        plain = "\n".join(line for line in body.splitlines() if not line.startswith(">"))
        values = {field.lower(): value.strip() for field, value in _FIELD.findall(plain)}
        if name[0] in "LS":
            yield _lesson(name, title, body, values | coerce.to_dict(stats.get(name)), folder)
        else:
            yield _handoff(name, title, body, values, folder)


def _lesson(name: str, title: str, body: str, values: dict[str, Any], folder: str) -> FoundNote:
    content = one_line(
        " ".join(line.removeprefix(">") for line in body.splitlines() if not _NOT_CONTENT.match(line))
    )
    counts = {
        field: float(values[field])
        for field in ("uses", "velocity")
        if re.fullmatch(r"\d{1,9}(\.\d+)?", str(values.get(field)))
    }
    data: dict[str, object] = {"id": name, "category": coerce.to_text(values.get("category")), **counts}
    data |= {"used": used} if (used := _day(values.get("last"))) else {}
    return FoundNote(
        LESSON,
        " - ".join(filter(None, [one_line(title.replace("🤖", "")), content])),
        _day(values.get("learned")),
        data,
        ASSISTANT if coerce.to_text(values.get("source")).startswith("ai") or "🤖" in title else USER,
        archived=bool(values.get("superseded")),
        project="" if name[0] == "S" else None,
        folder=(folder, ""),
    )


def _handoff(name: str, title: str, text: str, values: dict[str, str], folder: str) -> FoundNote:
    def split(value: str, separators: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, re.split(separators, value))))

    given = Change(
        one_line(title),
        tried=tuple(Step(outcome_of(outcome), one_line(step)) for outcome, step in _TRIED.findall(text)),
        checkpoint=values.get("checkpoint", ""),
        next_steps=split(values.get("next", ""), ";"),
        files=split(values.get("refs") or values.get("files", ""), "[,|]"),
        notes=split(values.get("description", ""), "\n"),
    )
    status = _STATUSES.get(values.get("status", ""), "open")
    return FoundNote(
        HANDOFF,
        handoff.render(part for part in given.parts() if part.text or part.field == "title"),
        _day(values.get("updated") or values.get("created")),
        {"status": status, "phase": values.get("phase", "")},
        archived=status in handoff.CLOSED_STATUSES,
        name=f"{name} {title}",
        folder=(folder, ""),
    )


def _day(value: object) -> float | None:
    """Return the day's noon in Greenwich, which is that day almost everywhere."""
    return read_time(f"{value}T12:00Z") if _DAY.fullmatch(coerce.to_text(value)) else None
