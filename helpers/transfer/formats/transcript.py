"""Reads this plugin's own transcript: one message a record, with the name of its chat."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from ...base.coerce import to_dict
from ...base.errors import BadInput
from ...base.model import ASSISTANT, USER
from ...base.text import storable
from .. import times
from .reader import NOT_TYPED, Found, Message, Reader, Skipped

ROLES = dict.fromkeys(("user", "human"), USER) | dict.fromkeys(
    ("assistant", "agent", "ai", "model", "bot"), ASSISTANT
)
_NOBODYS = ("system", "developer", "tool", "function")
_FIELDS = frozenset(("chat", "role", "text", "content", "time", "timestamp", "id", "name"))
_LONGEST_LABEL = 1_000


class Transcript(Reader):
    """Reads records that each name their chat, role and text."""

    label = "transcript"

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        names = {name.strip().lower() for name in record}
        # Without a chat, "content" is a model API's message.
        return "chat" in names or ("role" in names and names.isdisjoint(("content", "tool_calls")))

    def take(self, record: Any) -> Iterable[Found]:
        if not isinstance(record, dict):
            raise BadInput("not a JSON object")
        fields = record if _FIELDS.issuperset(record) else {n.strip().lower(): v for n, v in record.items()}
        role = _label(fields, "role")
        role = role if role in ROLES else unicodedata.normalize("NFKC", role).lower().rstrip(".:")
        if role in _NOBODYS or (
            fields.get("tool_calls") and not (fields.get("text") or fields.get("content"))
        ):
            return [Skipped(NOT_TYPED)]
        if role not in ROLES:
            raise BadInput('"role" must be user or assistant')
        if not (chat := _label(fields, "chat")):
            raise BadInput('"chat" is missing')
        text = _text(fields["text"] if fields.get("text") is not None else fields.get("content"))
        stamp = fields.get("time", fields.get("timestamp"))
        time, key, name = times.parse(stamp, self.day_first), _label(fields, "id"), _label(fields, "name")
        return [Message(chat, ROLES[role], text, time, key, name, "", ("", ""), None if key else stamp, True)]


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
        return "\n".join(part for each in value if isinstance(part := to_dict(each).get("text", each), str))
    if value is None or isinstance(value, dict):
        raise BadInput('"text" is missing, or is not text')
    return str(value)
