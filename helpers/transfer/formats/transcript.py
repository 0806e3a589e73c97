"""Reads one message of a transcript."""

import unicodedata
from dataclasses import dataclass

from ..base.errors import BadInput
from ..base.model import ASSISTANT, USER
from ..base.text import storable
from . import times

_ROLES = dict.fromkeys(("user", "human"), USER) | dict.fromkeys(
    ("assistant", "agent", "ai", "model", "bot"), ASSISTANT
)
_NOBODYS = ("system", "developer", "tool", "function")
_LONGEST_LABEL = 1_000


@dataclass(frozen=True, slots=True)
class Line:
    chat: str
    role: str
    text: str
    name: str
    time: float | None
    source_id: str


def looks_like_a_message(value: object) -> bool:
    return isinstance(value, dict) and any(name.strip().lower() in ("role", "chat") for name in value)


def parse(value: object, day_first: bool | None = None) -> Line | None:
    """None for a record that is nobody's words, such as a system prompt or a tool's output."""
    if not isinstance(value, dict):
        raise BadInput("not a JSON object")
    fields = {name.strip().lower(): item for name, item in value.items()}
    role = unicodedata.normalize("NFKC", _label(fields, "role")).lower().rstrip(".:")
    if role in _NOBODYS or (fields.get("tool_calls") and not (fields.get("text") or fields.get("content"))):
        return None
    if role not in _ROLES:
        raise BadInput('"role" must be user or assistant')
    if not (chat := _label(fields, "chat")):
        raise BadInput('"chat" is missing')
    text = _text(fields["text"] if fields.get("text") is not None else fields.get("content"))
    time = times.parse(fields.get("time", fields.get("timestamp")), day_first)
    return Line(chat, _ROLES[role], text, _label(fields, "name"), time, _label(fields, "id"))


def _label(fields: dict[str, object], name: str) -> str:
    if (value := fields.get(name)) is None:
        return ""
    if isinstance(value, (dict, list)):
        raise BadInput(f'"{name}" must be text or a number')
    label = storable(str(value)).strip()
    if len(label) > _LONGEST_LABEL:
        raise BadInput(f'"{name}" is longer than {_LONGEST_LABEL:,} characters')
    return label


def _text(value: object) -> str:
    if isinstance(value, list):
        # The form of model APIs: a list of parts, of which some are text.
        parts = [part.get("text") if isinstance(part, dict) else part for part in value]
        return "\n".join(part for part in parts if isinstance(part, str))
    if value is None or isinstance(value, dict):
        raise BadInput('"text" is missing, or is not text')
    return str(value)
