"""Loads the fields of schema.json, which is the only definition of the settings."""

import json
from dataclasses import dataclass
from pathlib import Path

Value = bool | int | float | str | list[str]

SCHEMA = json.loads(Path(__file__).with_name("schema.json").read_text(encoding="utf-8"))
KEY_VARIABLE = "HONCHO_API_KEY"


@dataclass(frozen=True, slots=True)
class Field:
    """One setting, as schema.json defines it."""

    key: str
    type: str
    default: Value
    title: str
    help: str
    group: str
    choices: tuple[str, ...]
    minimum: int | None
    maximum: int | None
    pattern: str
    format: str
    form: str
    variables: tuple[str, ...]
    guards: str
    safe: Value


FIELDS = {
    key: Field(
        key=key,
        type=spec["type"],
        default=spec["default"],
        title=spec["title"],
        help=spec["description"],
        group=spec["x-group"],
        choices=tuple(spec.get("enum", ())),
        minimum=spec.get("minimum"),
        maximum=spec.get("maximum"),
        pattern=spec.get("items", spec).get("pattern", ""),
        format=spec.get("format") or spec.get("items", {}).get("format", ""),
        form=spec.get("x-form", ""),
        variables=tuple(spec.get("x-env", ())),
        guards=spec.get("x-guards", ""),
        safe=spec.get("x-safe", spec["default"]),
    )
    for key, spec in SCHEMA["properties"].items()
}
DEFAULTS = {key: field.default for key, field in FIELDS.items()}
VARIABLES = (KEY_VARIABLE, *(name for field in FIELDS.values() for name in field.variables))
#: What the older community plugin calls two of them. Read after our own, and not advertised.
OLDER_VARIABLES = {"url": ("HONCHO_API_URL", "HONCHO_BASE_URL"), "agent_peer": ("HONCHO_AGENT_PEER_ID",)}
