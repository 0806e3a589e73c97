"""Parses and prints a Markdown page with YAML front matter.

No value is converted. PyYAML follows YAML 1.1, and would write Obsidian's `12:30` back as 750, and `no`
as false.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import yaml

from ..base.errors import BadInput
from ..base.text import storable

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_LONGEST = 20_000
_DEEPEST = 16
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")


class Plain(str):
    """A value without quotes, which a reader may take for a number, a date or a switch."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_plain(self, value: Plain) -> yaml.ScalarNode:
        tag = self.resolve(yaml.ScalarNode, value, (True, False))
        return yaml.ScalarNode(tag, str(value))


_Dumper.add_representer(Plain, _Dumper.represent_plain)


@dataclass(frozen=True, slots=True)
class Page:
    """A Markdown page: its properties and its body."""

    #: Text, or lists and mappings of it.
    properties: Mapping[str, object]
    body: str

    def __str__(self) -> str:
        front = yaml.dump(
            dict(self.properties), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000
        )
        return f"---\n{front}---\n\n{self.body}\n"

    def word(self, name: str) -> str:
        """Return a property's value in lower case, whatever the case of its name, or an empty text."""
        given = {key.strip().lower(): value for key, value in self.properties.items()}.get(name, "")
        return "" if given in _NULLS else str(given).strip().lower()


def as_written(text: str) -> str:
    return storable(text).lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def raw(text: str) -> str:
    """Return the front matter as it was typed or, if it is never closed, the start of the page."""
    front = _FRONT.match(text)
    return front[1] if front else text[:2_000] if text.lstrip().startswith("---") else ""


def split(text: str) -> tuple[str, str]:
    """Return the front matter with its fences, unread, and the rest."""
    end = front.end() if (front := _FRONT.match(text)) else 0
    return text[:end], text[end:]


def parse(text: str) -> Page:
    front = _FRONT.match(text)
    if not front:
        if text.lstrip().startswith("---"):
            raise BadInput("its front matter has no closing ---")
        return Page({}, text.strip())
    try:
        if len(front[1]) > _LONGEST or _is_too_complex(front[1]):
            raise BadInput("its front matter is too long or too deeply nested, or uses aliases")
        node = yaml.compose(front[1], _LOADER)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise BadInput(
            "its front matter is not YAML" + (f" (line {mark.line + 2})" if mark else "")
        ) from None
    properties = _value(node) if node else {}
    if not isinstance(properties, dict):
        raise BadInput("its front matter is not a list of properties")
    return Page(properties, text[front.end() :].strip())


def items(value: object) -> list[str]:
    """Return a list's items, also when it is written as words on one line."""
    listed = value if isinstance(value, list) else str(value or "").replace(",", " ").split()
    return [item if isinstance(item, str) else str(item) for item in listed if item not in _NULLS]


def _value(node: yaml.Node) -> object:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return str(node.value) if node.style else Plain(node.value)
    if not all(isinstance(name, yaml.ScalarNode) for name, _ in node.value):
        raise BadInput("its front matter has a property whose name is not text")
    return {_value(name): _value(item) for name, item in node.value}


def _is_too_complex(front: str) -> bool:
    """Return whether the YAML has aliases, which can unfold without bound, or is nested too deeply."""
    depth = 0
    for event in yaml.parse(front, _LOADER):
        if getattr(event, "tag", None):
            raise BadInput("its front matter is not YAML as a vault has it: a value starts with !")
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
            return True
    return False
