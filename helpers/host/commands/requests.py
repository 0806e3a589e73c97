"""Defines what a slash command's handler is given, and what it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...base.text import clip
from ...intake.caller import Caller
from ..a0 import chats

# Everything that Markdown, HTML, or the host's links, images and formulas would act on.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&$|~#!]|(?<=:)/|^(?:[-+=]|\d+[.)])", re.MULTILINE)
_COMMAND = re.compile(r"(?<!\S)/(?=[a-z][a-z-]+(?![\w/-]|\.\w))")


@dataclass(frozen=True, slots=True)
class Request:
    """One slash command, with its chat and its caller."""

    #: The host's chat; None only for /honcho-setup on the welcome screen.
    context: Any
    #: The owner or, for a few commands, a sender whom their channel vouches for.
    caller: Caller
    arguments: str
    in_browser: bool

    def verb(self) -> tuple[str, str]:
        """Return the first word of the arguments in lower case, and the rest."""
        first, *rest = self.arguments.split(None, 1) or [""]
        return first.lower(), "".join(rest)


@dataclass(frozen=True, slots=True)
class Answer:
    """A command's answer. It is plain text throughout, and is escaped where it is shown."""

    headline: str
    items: tuple[str, ...] = ()
    closing: str = ""
    effects: tuple[dict[str, str], ...] = ()
    #: Companions' answers, by name. These alone are Markdown, as every answer of a model is.
    voices: tuple[tuple[str, str], ...] = ()
    #: More items, under headings.
    groups: tuple[tuple[str, tuple[str, ...]], ...] = ()
    #: The items are numbered from 1.
    is_numbered: bool = False
    #: Lines of the plugin's own, for a fixed-width font.
    picture: str = ""

    def plain(self) -> str:
        items = (f"{n}. {item}" if self.is_numbered else f"- {item}" for n, item in enumerate(self.items, 1))
        voices = (f"\n{n}: {text}" for n, text in self.voices)
        groups = ("\n- ".join([f"\n{heading}", *lines]) for heading, lines in self.groups)
        return "\n".join(filter(None, [self.headline, self.picture, *items, *groups, *voices, self.closing]))

    def show_in(self, context: Any) -> None:
        chats.show_answer(context, self.markdown())

    def markdown(self) -> str:
        groups = (f"**{_escape(heading)}**\n\n{_listed(lines)}" for heading, lines in self.groups)
        voices = (f"### {_escape(name)}\n\n{text}" for name, text in self.voices)
        picture = self.picture and f"```\n{self.picture}\n```"
        items = _listed(self.items, "1." if self.is_numbered else "-")
        parts = [_escape(self.headline), picture, items, *groups, *voices, _escape(self.closing)]
        return "\n\n".join(filter(None, parts))


def capped(lines: Sequence[object], most: int, advice: str = "") -> tuple[str, ...]:
    """Return the first lines, and one that counts the rest."""
    more = len(lines) - most
    return (*map(str, lines[:most]), *([f"and {more:,} more{advice}"] if more > 0 else []))


def _listed(items: tuple[str, ...], mark: str = "-") -> str:
    return "\n".join(f"{mark} {_escape(clip(item, 900))}" for item in items)


def _escape(text: str) -> str:
    escaped = _ACTIVE.sub(lambda found: f"{found[0][:-1]}&#{ord(found[0][-1])};", text)
    # The host would link a command as if it were a file.
    return _COMMAND.sub("<span>/</span>", escaped)
