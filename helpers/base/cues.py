"""Reads the tables in languages/, which say how requests, dates and small talk are worded.

Under `cues`, each line is a regular expression. A cue is looked for in every language at once, in any letter
case, and only as whole words.
"""

import re
from functools import cache
from pathlib import Path

from .prompts import read_table

APOSTROPHES = str.maketrans("’‘´", "'''")


def has(name: str, text: str) -> bool:
    """Return whether the text holds the named cue, in any language."""
    return pattern(name).search(text.translate(APOSTROPHES)) is not None


def opens(name: str, text: str) -> bool:
    """Return whether the text starts with the named cue, in any language."""
    return pattern(name).match(text.translate(APOSTROPHES)) is not None


@cache
def pattern(name: str) -> re.Pattern[str]:
    lines = "|".join(line for table in tables("cues") for line in table.get(name, "").splitlines())
    return re.compile(rf"(?:(?<!\w)|(?!\w))(?:{lines})(?:(?!\w)|(?<!\w))", re.IGNORECASE)


@cache
def lists(section: str) -> dict[str, str]:
    """Return a section's named lists of words, each joined over the languages."""
    names = dict.fromkeys(name for table in tables(section) for name in table)
    return {name: " ".join(table.get(name, "") for table in tables(section)) for name in names}


def tables(section: str) -> list[dict[str, str]]:
    """Return one section of each language's table."""
    return [language.get(section, {}) for language in _languages()]


@cache
def _languages() -> list[dict[str, dict[str, str]]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.yaml"))
    return [read_table(path) for path in paths]
