"""Reads the templates and phrases in prompts/, and the plugin's other YAML tables.

Templates are filled in here, in one pass, and not by the host: its engine would also expand whatever
template syntax the values hold.
"""

import marshal
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from .files import replacing
from .paths import PLUGIN_DIR

_SLOT = re.compile(r"\{\{(\w+)\}\}")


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
    """Return the file's mapping, in which every plain value is a text.

    It is kept beside Python's bytecode, as importing YAML and parsing the tables would slow every start.
    """
    text, kept = path.read_text(encoding="utf-8"), Path(cache_from_source(f"{path}.py"))
    with suppress(OSError, EOFError, ValueError, TypeError, KeyError):
        return dict(marshal.loads(kept.read_bytes())[text])
    import yaml

    # The loader in C is ten times as fast, but PyYAML can be built without it.
    table = dict(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    if not sys.dont_write_bytecode:
        with suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            with replacing(kept, mode=0o644, durable=False) as file:
                marshal.dump({text: table}, file)
    return table
