"""Reads the ready-made roles of roles/catalogue.yaml."""

from difflib import get_close_matches
from functools import cache
from typing import Any

import yaml

from ..base.paths import PLUGIN_DIR
from .role import Role, key_of, read_role


@cache
def roles() -> dict[str, Role]:
    return {kind: read_role(values) for kind, values in _read().items()}


def named(words: str) -> str:
    """Return the role that these words name, however they are spelled, or nothing."""
    return _spellings().get(key_of(words), "")


def closest(words: str) -> str:
    """Return the role that these words may be a misspelling of, or nothing."""
    return next((_spellings()[close] for close in get_close_matches(key_of(words), _spellings())), "")


def tools() -> list[str]:
    """Return the tools that some role has. A role that a model writes gets no others."""
    return sorted({tool for role in roles().values() for tool in role.tools})


@cache
def _spellings() -> dict[str, str]:
    return {
        key_of(word): kind for kind, values in _read().items() for word in (kind, *values.get("also", ()))
    }


@cache
def _read() -> dict[str, Any]:
    return dict(yaml.safe_load((PLUGIN_DIR / "roles" / "catalogue.yaml").read_text(encoding="utf-8")))
