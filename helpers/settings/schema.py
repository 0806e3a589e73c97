"""Loads the fields of schema.json, the only definition of the settings, and reads a value as it was meant.

Every hook runs this, so it needs no optional package.
"""

import json
import math
import re
import unicodedata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import regex

from ..base.text import storable

Value = bool | int | float | str | list[str]

SCHEMA = json.loads(Path(__file__).with_name("schema.json").read_text(encoding="utf-8"))
KEY_VARIABLE = "HONCHO_API_KEY"
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
_QUOTES = ('""', "''", "“”", "‘’")
_GROUPED_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}([, _'\u00a0\u202f]\d{3})+")
_HOST_NAME = re.compile(r"[\w.-]+|[0-9a-f:.]+")


class Field:
    """One setting, as schema.json defines it."""

    def __init__(self, key: str, spec: dict[str, Any]) -> None:
        self.key = key
        self.type: str = spec["type"]
        self.default: Value = spec["default"]
        self.title: str = spec["title"]
        self.help: str = spec["description"]
        self.group: str = spec["x-group"]
        self.choices: tuple[str, ...] = tuple(spec.get("enum", ()))
        self.minimum: int | None = spec.get("minimum")
        self.maximum: int | None = spec.get("maximum")
        self.pattern: str = spec.get("items", spec).get("pattern", "")
        self.format: str = spec.get("format") or spec.get("items", {}).get("format", "")
        self.form: str = spec.get("x-form", "")
        self.variables: tuple[str, ...] = tuple(spec.get("x-env", ()))
        self.guards: str = spec.get("x-guards", "")
        self.safe: Value = spec.get("x-safe", self.default)


FIELDS = {key: Field(key, spec) for key, spec in SCHEMA["properties"].items()}
DEFAULTS = {key: field.default for key, field in FIELDS.items()}
VARIABLES = (KEY_VARIABLE, *(name for field in FIELDS.values() for name in field.variables))
#: What the older community plugin calls two of them. Read after our own, and not advertised.
OLDER_VARIABLES = {"url": ("HONCHO_API_URL", "HONCHO_BASE_URL"), "agent_peer": ("HONCHO_AGENT_PEER_ID",)}


def unquote(text: str) -> str:
    """Return the text without the byte order mark, spaces and quotes that copying leaves around it."""
    text = text.strip().strip("\ufeff\u200b").strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] + text[-1] in _QUOTES else text


def is_blank(raw: object) -> bool:
    return raw is None or (isinstance(raw, str) and not unquote(raw))


def read(field: Field, raw: object) -> Value | None:
    """Return the value in its usual spelling, with its bounds unchecked, or None if its type is wrong."""
    if field.type == "array":
        return _lines(field, raw)
    if not isinstance(raw, bool | int | float | str) or (text := unquote(str(raw))) != storable(text):
        return None
    if field.type == "boolean":
        return _BOOLEANS.get(text.lower())
    if field.type in ("integer", "number"):
        return _number(field, text)
    if field.choices:
        return _choice(field, text)
    return _url(text) if field.format == "honcho-url" else text


def is_well_formed(field: Field, text: str) -> bool:
    """Return whether a string, or one line of a list, has the form that the field asks for."""
    if field.choices:
        return text in field.choices
    if field.pattern:
        return re.fullmatch(field.pattern, text) is not None
    return is_url(text) if field.format == "honcho-url" else is_pattern(text)


def is_url(text: str) -> bool:
    if not text:
        return True
    try:
        parts = urlsplit(text)
        return (
            parts.scheme in ("http", "https")
            and _HOST_NAME.fullmatch(parts.hostname or "") is not None
            and parts.port != 0
            and not re.search(r"[\s@?#\\\x00-\x1f]", text)
        )
    except ValueError:
        return False


def is_pattern(text: str) -> bool:
    try:
        regex.compile(text)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError):
        return False
    return True


def expectation(field: Field) -> str:
    """Return a description of a right value, to follow the words "must be"."""
    if field.choices:
        return f"one of {', '.join(field.choices)}"
    if field.type == "boolean":
        return "true or false"
    if field.type in ("integer", "number"):
        kind = "a whole number" if field.type == "integer" else "a number"
        return f"{kind} from {field.minimum:,} to {field.maximum:,}"
    return f"{field.form}, one a line" if field.type == "array" else field.form


def sender(text: str) -> str:
    """Return a channel's sender in its one spelling, such as whatsapp:15550100."""
    channel, _, address = (part.strip().lower() for part in text.partition(":"))
    if channel == "whatsapp":
        address = re.sub(r"[\s+().-]", "", address.partition("@")[0])
    return f"{channel}:{address}"


def _number(field: Field, text: str) -> int | float | None:
    if field.type == "integer" and _GROUPED_DIGITS.fullmatch(text):
        text = re.sub(r"[^\d+-]", "", text)
    elif field.type == "number":
        # 2,50 is a decimal comma. 1,500 could be either, and is refused.
        text = re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", text.removeprefix("$"))
    elif re.fullmatch(r"\d{1,3}\.\d{3}", text):
        return None
    try:
        given = float(text)
    except ValueError:
        return None
    number = max(-1e15, min(1e15, given))
    if math.isnan(given) or (field.type == "integer" and not number.is_integer()):
        return None
    return int(number) if number.is_integer() else number


def _choice(field: Field, text: str) -> str:
    text = re.sub(r"[\s_]+", "-", text.lower())
    if "on" in field.choices and text in _BOOLEANS:
        return "on" if _BOOLEANS[text] else "off"
    return text


def _url(text: str) -> str:
    text = re.sub(r"(?i)^https?://[^/]*", lambda start: start[0].lower(), text)
    return re.sub(r"(?i)(?<![:/])(/+v3)?/*$", "", text, count=1)


def _lines(field: Field, raw: object) -> list[str] | None:
    senders = field.format == "senders"
    if isinstance(raw, str):
        raw = re.split(r"[\r\n,;]+" if senders else r"[\r\n]+", raw)
    if not isinstance(raw, list) or not all(isinstance(line, str) for line in raw):
        return None
    # Composed, as keyboards type it: a pattern with a loose accent would match nothing.
    lines = [unicodedata.normalize("NFC", line.strip()) for line in raw if line.strip()]
    return [sender(unquote(line)) for line in lines] if senders else lines
