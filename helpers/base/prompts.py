"""Reads the templates and phrases in prompts/, and the plugin's other YAML tables.

Templates are filled in here, in one pass, and not by the host: its engine would also expand whatever
template syntax the values hold.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from .paths import PLUGIN_DIR

_SLOT = re.compile(r"\{\{(\w+)\}\}")
# The loader in C is ten times as fast, but PyYAML can be built without it.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def template(name: str, /, **values: object) -> str:
    """Return the file prompts/honcho.NAME.md, filled in."""
    return _fill(_read(f"honcho.{name}.md"), values)


def phrase(name: str, /, **values: object) -> str:
    """Return the phrase KEY of prompts/honcho.GROUP.yaml, filled in; `name` is GROUP.KEY."""
    group, key = name.split(".")
    return _fill(_phrases(group)[key], values)


def results(source: str, lines: Iterable[str]) -> str:
    """Return the block in which the model reads a tool's findings. The lines must be neutralised."""
    return template("results", source=source, lines="\n".join(lines))


def _fill(text: str, values: dict[str, object]) -> str:
    return _SLOT.sub(lambda slot: str(values[slot[1]]), text) if "{{" in text else text


@cache
def _phrases(group: str) -> dict[str, str]:
    return read_table(PLUGIN_DIR / "prompts" / f"honcho.{group}.yaml")


@cache
def _read(file_name: str) -> str:
    return (PLUGIN_DIR / "prompts" / file_name).read_text(encoding="utf-8").strip()


def read_table(path: Path) -> dict[str, Any]:
    """Return the file's mapping, in which every plain value is a text."""
    return dict(yaml.load(path.read_text(encoding="utf-8"), _LOADER))
