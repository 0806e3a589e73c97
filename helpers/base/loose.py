"""Reads JSON that another program wrote. A value of the wrong type counts as an empty one."""

from typing import Any

from .text import storable


def fields(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: object) -> str:
    return storable(value) if isinstance(value, str) else ""


def parts(
    value: object, kinds: tuple[object, ...] = ("text", "input_text", "output_text", None)
) -> list[str]:
    """The text of a message as model APIs write it: a string, or a list of parts of which some are text."""
    found = (
        part
        if isinstance(part, str)
        else fields(part).get("text")
        if fields(part).get("type") in kinds
        else ""
        for part in (value if isinstance(value, list) else [value])
    )
    return [words for part in found if (words := text(part)).strip()]
