"""Checks what a form wants to save, and saves it. Unlike a file's values, bad ones are refused."""

import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from jsonschema import Draft202012Validator, FormatChecker

from ..base.paths import PLUGIN_NAME
from . import files, inheritance, schema
from .resolve import Settings
from .schema import FIELDS, SCHEMA, Value
from .source import SettingsSource

_FORMATS = FormatChecker(())
_FORMATS.checks("honcho-url")(lambda text: schema.is_url(str(text)))
_FORMATS.checks("pattern")(lambda text: schema.is_pattern(str(text)))
_VALIDATOR = Draft202012Validator(SCHEMA, format_checker=_FORMATS)


@dataclass(frozen=True, slots=True)
class Review:
    """The outcome of checking a form's values before they are saved."""

    #: The good values that differ from what lies beneath, so that a save never shadows that.
    values: Mapping[str, object]
    #: A reason for each refused value.
    errors: Mapping[str, str]
    #: The settings in effect once `values` are saved.
    outcome: Settings
    #: Whether they are a project's or a profile's, which inherits the rest.
    inherits: bool


def starting_values(source: SettingsSource, project: str = "", profile: str = "") -> dict[str, Value]:
    """Return the values that a form shows where nothing is saved."""
    beneath = source.unsaved(project, profile)
    return {key: getattr(beneath, key) for key in FIELDS}


def review(source: SettingsSource, project: str, profile: str, raw: Mapping[str, object]) -> Review:
    """Check a form's values, and return what would be saved and what is refused."""
    clean, errors = check(raw)
    beneath, before = source.unsaved(project, profile), source.saved(project, profile).raw
    if raw.get("owner_senders") == "":
        # An emptied list names nobody, and must not bring the inherited senders back.
        clean["owner_senders"] = []
    changes = {
        key: value
        for key, value in clean.items()
        if value != getattr(beneath, key)
        or key in beneath.faulty
        or (inheritance.is_protective(key, value) and inheritance.is_protective(key, before.get(key)))
    }
    kept = inheritance.without_inherited_lines(changes, beneath.redact_patterns)
    outcome = source.preview(project, profile, kept)
    if outcome.endpoint == "self-hosted" and not outcome.url:
        errors.setdefault("url", "Self-hosted needs an address.")
    is_new_vault = kept.get("vault_path") not in (None, before.get("vault_path"))
    if is_new_vault and (fault := _folder_fault(outcome.vault_path)):
        errors["vault_path"] = fault
    return Review(kept, errors, outcome, inherits=bool(project or profile))


def _folder_fault(name: str) -> str:
    """Return why files cannot be kept in that folder, which is made when it is first needed."""
    if not (path := Path(os.path.expanduser(name))).is_absolute():
        return "Must be a full path, such as /a0/usr/vault."
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    try:
        with tempfile.TemporaryFile(dir=nearest):
            return ""
    except OSError as error:
        return f"{nearest} cannot be written ({error.strerror})."


def refusal(errors: Mapping[str, str]) -> str:
    return " ".join(["Not saved.", *(f"{FIELDS[key].title}: {reason}" for key, reason in errors.items())])


def save(source: SettingsSource, project: str, profile: str, changes: Mapping[str, object]) -> None:
    """Save a scope's reviewed values. Raises OSError."""
    drop_copies(source)
    write(source.path(project, profile), {files.INHERITS: True, **changes} if project or profile else changes)


def drop_copies(source: SettingsSource) -> None:
    """Reduce each file that holds a copy of wider settings to its changes, before those move on."""
    reduced = {}
    for project, profile in files.narrow_scopes(source.usr, PLUGIN_NAME, "config.json") if source.usr else ():
        written, own = files.saved_settings(source.path(project, profile)), source.saved(project, profile)
        if not (written.inherits or written.unreadable or written.remarks):
            reduced[source.path(project, profile)] = own.raw
    for path, changes in reduced.items():
        write(path, {files.INHERITS: True, **changes})


def write(path: Path, changes: Mapping[str, object]) -> None:
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    files.write(path, json.dumps(changes, indent=2) + "\n")


def check(raw: Mapping[str, object]) -> tuple[dict[str, Value], dict[str, str]]:
    """Return the known, non-blank settings in their usual spelling, and a reason for each bad one."""
    clean: dict[str, Value] = {}
    errors: dict[str, str] = {}
    for key, field in FIELDS.items():
        if schema.is_blank(raw.get(key)):
            continue
        if (value := schema.read(field, raw[key])) is None:
            errors[key] = f"Must be {schema.expectation(field)}."
        else:
            clean[key] = value
    for error in _VALIDATOR.iter_errors(clean):
        key, *line = error.path
        if line:
            errors.setdefault(str(key), f"Line {int(line[0]) + 1} must be {FIELDS[str(key)].form}.")
        else:
            errors.setdefault(str(key), f"Must be {schema.expectation(FIELDS[str(key)])}.")
    return {key: value for key, value in clean.items() if key not in errors}, errors
