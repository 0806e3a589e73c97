"""Checks what is about to be saved. Unlike a file's values, these are refused rather than mended."""

from collections.abc import Mapping

from jsonschema import Draft202012Validator, FormatChecker

from . import values
from .schema import FIELDS, SCHEMA, Value

_FORMATS = FormatChecker(())
_FORMATS.checks("honcho-url")(lambda text: values.is_url(str(text)))
_FORMATS.checks("pattern")(lambda text: values.is_pattern(str(text)))
_VALIDATOR = Draft202012Validator(SCHEMA, format_checker=_FORMATS)


def check(raw: Mapping[str, object]) -> tuple[dict[str, Value], dict[str, str]]:
    """Return the known, non-blank settings in their usual spelling, and a reason for each bad one."""
    clean: dict[str, Value] = {}
    errors: dict[str, str] = {}
    for key, field in FIELDS.items():
        if not values.is_blank(raw.get(key)):
            try:
                clean[key] = values.read(field, raw[key])
            except values.Invalid:
                errors[key] = f"Must be {values.expectation(field)}."
    for error in _VALIDATOR.iter_errors(clean):
        key, *line = error.path
        if line:
            errors.setdefault(str(key), f"Line {int(line[0]) + 1} must be {FIELDS[str(key)].form}.")
        else:
            errors.setdefault(str(key), f"Must be {values.expectation(FIELDS[str(key)])}.")
    return {key: value for key, value in clean.items() if key not in errors}, errors
