"""Defines `Writer`, a language model that writes for the plugin, and parses its answers."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from . import tokens
from .errors import Problem
from .model import Entry
from .text import preview

# What one call may cost, however large the window is.
_MOST_INPUT = 24_000
_SHORTEST_MESSAGE = 40
_LONGEST_ANSWER = 200_000
_MOST_OBJECTS = 2_000
_THINKING = re.compile(r"(?s)\A\s*<(think|thinking|thought|reasoning)>.*?(?:</\1>|\Z)")
_OBJECT = re.compile(r"""\{\s*(?:["']\w+["']|\w+)\s*:""")


class NoAnswer(Problem):
    """The model failed, or its answer cannot be used."""

    #: How long its provider has asked to be left alone.
    seconds = 0.0


class Busy(NoAnswer):
    """The model's provider limits the rate of calls."""

    def __init__(self, seconds: float = 0) -> None:
        super().__init__("The model's provider is limiting the rate of calls (HTTP 429).")
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class Writer:
    """A language model, with its name and the size of its window."""

    #: Takes the instructions and the message. It blocks, and raises `NoAnswer`.
    ask: Callable[[str, str], str]
    #: The tokens that the model can be given.
    window: int
    #: The outcome of its trial is kept under this name.
    name: str = ""

    def room(self, instructions: str, data: Mapping[str, object]) -> int:
        """Return how many tokens of input are left beside these instructions and data."""
        return min(self.window, _MOST_INPUT) - tokens.count(instructions) - tokens.count(_json(data))

    def write(self, instructions: str, data: Mapping[str, object], closing: str = "") -> str:
        """Return the model's answer. `closing` comes last, as a small model copies data at the end."""
        if self.room(instructions + closing, data) < 0:
            raise NoAnswer("The model's context window is too small for this.")
        return self.ask(instructions, f"{_json(data)}\n\n{closing}".rstrip())

    def fill(self, instructions: str, data: Mapping[str, object], closing: str = "") -> dict[str, object]:
        """Return the JSON object that was asked for, whatever the model says around it."""
        return parsed(self.write(instructions, data, closing))


def parsed(answer: str, last: str = "") -> dict[str, object]:
    """Return the JSON object in an answer, without thinking or fences, and repaired if need be.

    With `last`, the name of its final list, one that was cut off is refused: its rest would be lost.
    """
    text = _THINKING.sub("", answer.rpartition("</think>")[2])[:_LONGEST_ANSWER]
    text = text[start.start() :] if (start := _OBJECT.search(text)) else ""
    with suppress(ValueError, RecursionError):
        return dict(json.JSONDecoder(strict=False).raw_decode(text)[0])
    text = text.rpartition("```")[0] or text
    # A model may repeat a bracket without end, and repairing that takes quadratic time.
    text *= text.count("{") <= _MOST_OBJECTS
    # The package may still be missing in the host.
    with suppress(ImportError, ValueError, RecursionError):
        from json_repair import loads

        found = loads(text, skip_json_loads=True)
        found = found[0] if isinstance(found, list) and found else found
        if isinstance(found, dict) and found:
            if last and not (last in found and re.search(r"\][\s,}\]]*$|\}\s*\}\s*$", text)):
                raise NoAnswer("The model's answer was cut off.")
            return dict(found)
    raise NoAnswer("The model's answer is not the JSON that was asked for.")


def cut(text: str, room: int) -> str:
    """Return the text or, if that takes more than `room` tokens as JSON, its head and its tail."""
    length = max(room, 1) * 6
    shown = text if len(text) <= length else preview(text, length)
    while length > _SHORTEST_MESSAGE and tokens.count(_json(shown)) > room:
        length = min(length, len(shown)) * 3 // 4
        shown = preview(shown, length)
    return shown


def transcript(messages: Sequence[Entry], room: int) -> dict[int, dict[str, object]]:
    """Return the messages that fit, by their numbers from 1: the first of them, then the latest."""
    each = max(room // 8, room // max(1, len(messages)) - 20)
    chosen: dict[int, dict[str, object]] = {}
    for at in [0, *range(len(messages) - 1, 0, -1)] if messages else ():
        line = {"number": at + 1, "from": messages[at].role, "text": cut(messages[at].text, each)}
        room -= tokens.count(_json(line)) + 2
        if room < 0:
            break
        chosen[at + 1] = line
    return dict(sorted(chosen.items()))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
