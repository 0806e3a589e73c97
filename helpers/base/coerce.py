"""Reads JSON that another program wrote. A value of the wrong type counts as an empty one."""

import json
from typing import Any

from .text import storable


def from_json(text: object, *, strict: bool = False) -> Any:
    """Return the value that a text holds, or None. Unless `strict`, its strings may hold raw line breaks."""
    try:
        return json.loads(text, strict=strict) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return None


def to_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def to_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def to_text(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""


def text_parts(
    value: object, kinds: tuple[object, ...] = ("text", "input_text", "output_text", None)
) -> list[str]:
    """Return the text of a message as model APIs write it: a string, or a list of parts of several kinds."""
    parts = value if isinstance(value, list) else [value]
    found = (
        part.get("text") if isinstance(part, dict) and part.get("type") in kinds else part for part in parts
    )
    return [text for text in map(to_text, found) if text.strip()]
