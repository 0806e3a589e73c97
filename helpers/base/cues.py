"""The words by which requests and small talk are known. They are data: one table a language, in languages/.

Under `cues`, each line is a regular expression, in which `<name>` stands for that entry of `parts`. A cue is
looked for in every language at once, in any letter case, and only as whole words.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

_PART = re.compile(r"<([a-z_]+)>")
_APOSTROPHES = str.maketrans("’‘´", "'''")


def has(name: str, text: str) -> bool:
    return find(name, text) is not None


def find(name: str, text: str) -> re.Match[str] | None:
    return pattern(name).search(_plain(text))


def opens(name: str, text: str) -> re.Match[str] | None:
    """The cue, if the text starts with it."""
    return pattern(name).match(_plain(text))


@cache
def pattern(name: str) -> re.Pattern[str]:
    lines = [
        _filled(line, table.get("parts", {}))
        for table in _tables()
        for line in table.get("cues", {}).get(name, "").splitlines()
    ]
    return re.compile(rf"(?:(?<!\w)|(?!\w))(?:{'|'.join(lines)})(?:(?!\w)|(?<!\w))", re.IGNORECASE)


@cache
def lists(section: str) -> dict[str, str]:
    """A section of named lists of words, each joined over the languages."""
    joined: dict[str, str] = {}
    for table in _tables():
        for name, words in table.get(section, {}).items():
            joined[name] = f"{joined.get(name, '')} {words}"
    return joined


def _plain(text: str) -> str:
    return text if text.isascii() else text.translate(_APOSTROPHES)


def _filled(line: str, parts: dict[str, str]) -> str:
    return _PART.sub(lambda part: f"(?:{_filled(''.join(parts[part[1]].splitlines()), parts)})", line)


@cache
def _tables() -> list[dict[str, Any]]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    paths = sorted(Path(__file__).with_name("languages").glob("*.yaml"))
    return [yaml.load(path.read_text(encoding="utf-8"), loader) for path in paths]
