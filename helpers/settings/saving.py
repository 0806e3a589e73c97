"""Decides what a save stores, and stores it."""

import json
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from . import validate
from .resolve import Settings
from .schema import FIELDS, Value
from .source import SettingsSource


@dataclass(frozen=True, slots=True)
class Review:
    #: The good values that differ from what lies beneath, so that a save never shadows Honcho's file.
    values: Mapping[str, Value]
    #: A reason for each refused value.
    errors: Mapping[str, str]
    #: The settings in effect once `values` are saved.
    outcome: Settings


def starting_values(source: SettingsSource) -> dict[str, Value]:
    """What a form shows where nothing is saved."""
    beneath = source.unsaved()
    return {key: getattr(beneath, key) for key in FIELDS}


def review(source: SettingsSource, project: str, profile: str, raw: Mapping[str, object]) -> Review:
    clean, errors = validate.check(raw)
    beneath = source.unsaved()
    values = {
        key: value for key, value in clean.items() if value != getattr(beneath, key) or key in beneath.faulty
    }
    outcome = source.preview(project, profile, values)
    if outcome.endpoint == "self-hosted" and not outcome.url:
        errors.setdefault("url", "Self-hosted needs an address.")
    return Review(values, errors, outcome)


def refusal(errors: Mapping[str, str]) -> str:
    return " ".join(["Not saved.", *(f"{FIELDS[key].title}: {reason}" for key, reason in errors.items())])


def write(path: Path, values: Mapping[str, Value]) -> None:
    """Replace the file at once: a chat that read it half-written would take it for a broken one."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        partial.write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
