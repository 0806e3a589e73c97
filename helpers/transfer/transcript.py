"""Reads one message of a transcript."""

import re
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime

from ..errors import BadInput
from ..model import ASSISTANT, USER

_ROLES = dict.fromkeys(("user", "human"), USER) | dict.fromkeys(
    ("assistant", "agent", "ai", "model"), ASSISTANT
)
_NOBODYS = ("system", "developer", "tool", "function")
_LATEST = datetime(3000, 1, 1, tzinfo=UTC).timestamp()


@dataclass(frozen=True, slots=True)
class Line:
    chat: str
    role: str
    text: str
    name: str
    time: float | None
    source_id: str


def parse(value: object) -> Line | None:
    """None for a record that is nobody's words, such as a system prompt or a tool's output."""
    if not isinstance(value, dict):
        raise BadInput("not a JSON object")
    fields = {str(name).strip().lower(): item for name, item in value.items()}
    role = _label(fields, "role").lower()
    if role in _NOBODYS:
        return None
    if role not in _ROLES:
        raise BadInput('"role" must be user or assistant')
    if not (chat := _label(fields, "chat")):
        raise BadInput('"chat" is missing')
    text = _text(fields["text"] if fields.get("text") is not None else fields.get("content"))
    time = parse_time(fields.get("time", fields.get("timestamp")))
    return Line(chat, _ROLES[role], text, _label(fields, "name"), time, _label(fields, "id"))


def parse_time(value: object) -> float | None:
    """Seconds since 1970. A time without a zone is local; 01/02/2026 is refused as ambiguous."""
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    try:
        if re.fullmatch(r"\d{9,19}(\.\d*)?", text) and not re.fullmatch(r"20\d{12}", text):
            seconds = float(text)
            while seconds > _LATEST:
                seconds /= 1000
        else:
            seconds = _moment(text).timestamp()
    except (ValueError, OverflowError, OSError, Warning):
        seconds = -1
    if not 0 <= seconds <= _LATEST:
        raise BadInput(f'"time" {text[:40]!r} is not a date; write it as 2026-03-02T09:15:00Z')
    return seconds


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        from dateutil import parser

    # GMT+2 means two hours ahead to everyone but dateutil.
    text = re.sub(r"\b(?:GMT|UTC)(?=[+-]\d)|\s*\(.*\)$", "", text)
    orders = (
        [False] if re.match(r"\d{4}", text) else [True] if re.match(r"\d+\.\d+\.", text) else [False, True]
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        readings = {
            parser.parse(text, dayfirst=day_first, default=datetime.fromisoformat(filler))
            for day_first in orders
            for filler in ("2000-01-01", "2004-03-03")
        }
    if len(readings) > 1:
        raise BadInput(f'"time" {text[:40]!r} could be more than one date; write it as 2026-03-02')
    return readings.pop()


def _label(fields: dict[str, object], name: str) -> str:
    value = fields.get(name)
    if isinstance(value, dict | list):
        raise BadInput(f'"{name}" must be text or a number')
    return "" if value is None else str(value).strip()


def _text(value: object) -> str:
    if isinstance(value, list):
        # The form of model APIs: a list of parts, of which some are text.
        parts = [part.get("text") if isinstance(part, dict) else part for part in value]
        return "\n".join(part for part in parts if isinstance(part, str))
    if value is None or isinstance(value, dict):
        raise BadInput('"text" is missing, or is not text')
    return str(value)
