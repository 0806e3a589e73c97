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
    """The known, non-blank settings in their usual spelling, and a reason for each bad one."""
    clean: dict[str, Value] = {}
    errors: dict[str, str] = {}
    for key, field in FIELDS.items():
        if not values.is_blank(raw.get(key)):
            try:
                clean[key] = values.read(field, raw[key])
            except values.Invalid as expected:
                errors[key] = f"Must be {expected}."
    for error in _VALIDATOR.iter_errors(clean):
        key = str(error.path[0])
        where = f"Line {int(error.path[1]) + 1} must" if len(error.path) > 1 else "Must"
        field = FIELDS[key]
        errors.setdefault(
            key, f"{where} be {field.form if len(error.path) > 1 else values.expectation(field)}."
        )
    return {key: value for key, value in clean.items() if key not in errors}, errors
