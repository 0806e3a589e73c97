"""Works out what the settings form shows for each field of the schema."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from ..settings import files, older, values
from ..settings.resolve import DEFAULT_SOURCE, Settings
from ..settings.saving import Review
from ..settings.schema import FIELDS, KEY_VARIABLE, Field, Value


@dataclass(frozen=True, slots=True)
class Note:
    """The words that stand beneath a control."""

    error: str
    origin: str
    is_override: bool
    #: A project or a profile has a value of its own.
    is_changed: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    """One setting, as the form shows it."""

    field: Field
    text: str
    #: What applies if the control is left empty.
    placeholder: str
    note: Note


def groups(raw: Mapping[str, object], starting: Mapping[str, Value], review: Review) -> dict[str, list[Row]]:
    """Return the rows of each section, in the schema's order."""
    sections: dict[str, list[Row]] = {}
    for key, field in FIELDS.items():
        given = starting[key] if values.is_blank(raw.get(key)) else raw[key]
        if key not in review.errors:
            given = values.read(field, given)
        elif field.type == "boolean":
            given = field.safe  # A switch cannot show a bad value, so it shows the one in effect.
        if key == "redact_patterns" and key not in review.errors and isinstance(given, list):
            given = list(dict.fromkeys([*as_text(starting[key]).splitlines(), *given]))
        row = Row(field, as_text(given), as_text(starting[key]), note(key, review))
        sections.setdefault(field.group, []).append(row)
    return sections


def note(key: str, review: Review) -> Note:
    source, error = review.outcome.sources[key], review.errors.get(key, "")
    if source in (DEFAULT_SOURCE, files.SAVED_SOURCE):
        is_inherited = review.inherits and not error and key not in review.values
        own = "Changed here." if key != "redact_patterns" else "The inherited patterns apply as well."
        text = "Inherited." if is_inherited else own if review.inherits and not error else ""
        return Note(error, text, is_override=False, is_changed=text == own)
    if source in (files.HONCHO_FILE_SOURCE, older.SOURCE):
        return Note(error, "" if error else f"From {source}.", is_override=False)
    # Nothing from a secret is ever shown.
    is_shown = source.startswith("variable") and key not in review.outcome.faulty
    value = f": {as_text(getattr(review.outcome, key))}" if is_shown else "."
    return Note(error, f"Overridden by the {source}{value}", is_override=True)


def key_source(settings: Settings) -> str:
    """Return where the key was found, or nothing if there is none."""
    source = settings.sources[KEY_VARIABLE]
    if not settings.api_key:
        return ""
    return source if source == files.HONCHO_FILE_SOURCE else f"the {source}"


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return json.dumps(value, default=str)
