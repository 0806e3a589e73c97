"""Decides what a save stores, and stores it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from . import files, validate
from .resolve import Settings
from .schema import FIELDS, Value
from .source import SettingsSource


@dataclass(frozen=True, slots=True)
class Review:
    #: The good values that differ from what lies beneath, so that a save never shadows that.
    values: Mapping[str, Value]
    #: A reason for each refused value.
    errors: Mapping[str, str]
    #: The settings in effect once `values` are saved.
    outcome: Settings


def starting_values(source: SettingsSource, project: str = "", profile: str = "") -> dict[str, Value]:
    """What a form shows where nothing is saved."""
    beneath = source.unsaved(project, profile)
    return {key: getattr(beneath, key) for key in FIELDS}


def review(source: SettingsSource, project: str, profile: str, raw: Mapping[str, object]) -> Review:
    clean, errors = validate.check(raw)
    beneath = source.unsaved(project, profile)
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
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    files.write(path, json.dumps(values, indent=2) + "\n")
