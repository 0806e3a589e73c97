"""Merges the saved settings of nested scopes. A project or a profile saves only what was changed in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from . import files, schema
from .resolve import Layer
from .schema import FIELDS

#: The lines of every scope apply, so that none can miss a pattern.
_ADDED_UP = "redact_patterns"
#: Inheriting these would delete or share memory, and a copy does not show that their default was chosen.
_NOT_GIVEN_TO_COPIES = ("retention_days", "forget_deleted_chats", "owner_senders")


def merged(layers: Sequence[Layer]) -> Layer:
    """Return what the saved settings come to. `layers` go from the narrowest scope to the global one."""
    raw: dict[str, object] = {}
    for number, layer in enumerate(reversed(layers)):
        changes = own(layer, raw) if number else layer.raw
        if _ADDED_UP in changes and _ADDED_UP in raw:
            wider, added = (_read(_ADDED_UP, each[_ADDED_UP]) for each in (raw, changes))
            # What cannot be read stays, to be reported.
            lines = [*wider, *added] if isinstance(wider, list) and isinstance(added, list) else [None]
            changes = {**changes, _ADDED_UP: lines}
        # An inherited "cloud" must not take the chats away from the scope's own server.
        if changes.get("url") and _read("endpoint", raw.get("endpoint")) == "cloud":
            raw["endpoint"] = "auto"
        raw |= {key: value for key, value in changes.items() if not schema.is_blank(value)}
    return Layer(
        files.SAVED_SOURCE,
        raw,
        unreadable=" ".join(layer.unreadable for layer in layers if layer.unreadable),
        remarks=tuple(remark for layer in layers for remark in layer.remarks),
    )


def own(layer: Layer, wider: Mapping[str, object]) -> dict[str, object]:
    """Return what was changed in a project or a profile, given what its wider scopes have saved.

    Releases 0.1.0 and 0.2.0 saved a copy of the wider settings along with the changes.
    """
    if layer.inherits:
        return dict(layer.raw)
    is_whole_copy = len(layer.raw) > len(FIELDS) / 2
    changes = {}
    for key, raw in layer.raw.items():
        value = _read(key, raw)
        is_copy = value == _read(key, wider.get(key)) or (is_whole_copy and value == FIELDS[key].default)
        # A bad value stays, to be reported.
        if not schema.is_blank(raw) and (value is None or is_protective(key, raw) or not is_copy):
            changes[key] = raw
    for key in _NOT_GIVEN_TO_COPIES:
        if _read(key, wider.get(key)) and not _read(key, layer.raw.get(key)):
            changes.setdefault(key, FIELDS[key].default)
    return without_inherited_lines(changes, _read(_ADDED_UP, wider.get(_ADDED_UP)))


def without_inherited_lines(changes: Mapping[str, object], inherited: object) -> dict[str, object]:
    """Return the changes with only those redaction patterns that are not inherited."""
    lines, rest = _read(_ADDED_UP, changes.get(_ADDED_UP)), dict(changes)
    if isinstance(lines, list) and isinstance(inherited, list):
        rest[_ADDED_UP] = [line for line in lines if line not in inherited]
    return {key: value for key, value in rest.items() if key != _ADDED_UP or value}


def protection(layer: Layer) -> Layer:
    """Return the part of a project's settings that keeps its memory private."""
    raw = {key: value for key, value in layer.raw.items() if key == _ADDED_UP or is_protective(key, value)}
    return replace(layer, raw=raw, inherits=True)


def is_protective(key: str, value: object) -> bool:
    """Return whether the value switches something off or isolates. It is never taken for a copy."""
    private = "embedded" if key == "endpoint" else FIELDS[key].safe
    return _read(key, value) == private != FIELDS[key].default


def _read(key: str, raw: object) -> object:
    """Return the value in its usual spelling, or None if it is blank or bad."""
    return None if schema.is_blank(raw) else schema.read(FIELDS[key], raw)
