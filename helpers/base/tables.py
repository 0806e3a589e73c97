"""Reads the YAML tables that come with the plugin."""

from pathlib import Path
from typing import Any

import yaml

# The loader in C is ten times as fast, but PyYAML can be built without it.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_table(path: Path) -> dict[str, Any]:
    """Return the file's mapping, in which every plain value is a text."""
    return dict(yaml.load(path.read_text(encoding="utf-8"), _LOADER))
