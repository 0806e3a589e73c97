"""A language model that writes for the plugin. It is given data, and what it answers is checked."""

import json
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
_LONGEST_ANSWER = 100_000


class NoAnswer(Problem):
    """The model failed, or its answer cannot be used."""


@dataclass(frozen=True, slots=True)
class Writer:
    #: Takes the instructions and the message. It blocks, and raises `NoAnswer`.
    ask: Callable[[str, str], str]
    #: The tokens that the model can be given.
    window: int

    def room(self, instructions: str, data: Mapping[str, object]) -> int:
        """The tokens that are left beside these."""
        return min(self.window, _MOST_INPUT) - tokens.count(instructions) - tokens.count(_json(data))

    def write(self, instructions: str, data: Mapping[str, object], closing: str = "") -> str:
        """`closing` follows the data: a small model copies data that nothing follows."""
        if self.room(instructions + closing, data) < 0:
            raise NoAnswer("The model's context window is too small for this.")
        return self.ask(instructions, f"{_json(data)}\n\n{closing}".rstrip())

    def fill(self, instructions: str, data: Mapping[str, object], closing: str = "") -> dict[str, object]:
        """The JSON object that was asked for, whatever the model says around it."""
        answer = self.write(instructions, data, closing).rpartition("</think>")[2][:_LONGEST_ANSWER]
        text = answer[max(0, answer.find("{")) :]
        # A small model often gets the last brackets wrong.
        unclosed = text.rstrip("]}` \n")
        for attempt in (text, *(unclosed + end for end in ("}", "]}", "}]}", "]}]}"))):
            with suppress(ValueError, RecursionError):
                if isinstance(found := json.JSONDecoder(strict=False).raw_decode(attempt)[0], dict):
                    return found
        raise NoAnswer("The model's answer is not the JSON that was asked for.")


def cut(text: str, room: int) -> str:
    """The text or, if that takes more than `room` tokens as JSON, its head and its tail."""
    length = max(room, 1) * 6
    shown = text if len(text) <= length else preview(text, length)
    while length > _SHORTEST_MESSAGE and tokens.count(_json(shown)) > room:
        length = min(length, len(shown)) * 3 // 4
        shown = preview(shown, length)
    return shown


def transcript(messages: Sequence[Entry], room: int) -> dict[int, dict[str, object]]:
    """What fits of the messages, by their numbers from 1: the first of them, then the latest."""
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
