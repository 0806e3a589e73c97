"""Loads the fields of schema.json, which is the only definition of the settings."""

import json
from pathlib import Path
from typing import Any

Value = bool | int | float | str | list[str]

SCHEMA = json.loads(Path(__file__).with_name("schema.json").read_text(encoding="utf-8"))
KEY_VARIABLE = "HONCHO_API_KEY"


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
