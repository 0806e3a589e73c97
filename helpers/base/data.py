"""Reads an entry's data. It may come from an import or a hand-edited file, so nothing is taken on trust."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from .model import SOURCES, WORDED, Entry


def with_data(entry: Entry, **changes: object) -> Entry:
    return replace(entry, data={**entry.data, **changes})


def without_data(entry: Entry, *names: str) -> Entry:
    return replace(entry, data={name: value for name, value in entry.data.items() if name not in names})


def get_number(entry: Entry, name: str, default: float = 0) -> float:
    """Return a field's number, or the default unless it is finite and not negative."""
    value = entry.data.get(name)
    return float(value) if isinstance(value, int | float) and 0 <= value < math.ldexp(1, 53) else default


def get_text(entry: Entry, name: str, choices: tuple[str, ...] = ()) -> str:
    """Return a field's text, or "". With `choices`, the first stands in for any other value."""
    value = entry.data.get(name)
    if choices:
        return str(value) if value in choices else choices[0]
    return value if isinstance(value, str) else ""


def get_texts(entry: Entry, name: str) -> list[str]:
    """Return the texts in a field that holds a list."""
    value = entry.data.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def with_words_mapped(data: Mapping[str, object], change: Callable[[str], str]) -> dict[str, object]:
    """Return the data with `change` applied to each text in the fields that hold somebody's words."""

    def mapped(value: object) -> object:
        if isinstance(value, list):
            return [change(item) if isinstance(item, str) else item for item in value]
        return change(value) if isinstance(value, str) else value

    return {name: mapped(value) if name in WORDED else value for name, value in data.items()}


def with_sources(entry: Entry, new_keys: Mapping[str, str]) -> Entry:
    """Return the entry with its sources under the keys that they have now."""
    sources = [new_keys.get(key, key) for key in entry.sources]
    return replace(entry, data={**entry.data, SOURCES: sources}) if sources else entry
