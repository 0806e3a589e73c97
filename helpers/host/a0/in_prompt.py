"""Tells whether the model can already see an entry in a chat's history."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...base.model import CHAT_NOTE, MESSAGE, NOTICED, Entry
from ...base.text import one_line

_GAPS = re.compile(r"\[redacted\]|\[private\]|§§secret\(\w+\)")
_BRIEFING_ITEM = re.compile(r"^- (?:\[[\d-]+\] )?(.*)", re.MULTILINE)
_PROBE = 120
# Shorter text may stand in the history by chance, as part of something else.
_TELLING = 24


@dataclass(eq=False)
class InPrompt:
    """Tests whether an entry is in the prompt. It reads the history only when it is first asked."""

    _history: list[Any]
    _briefing: str
    _keys: frozenset[str]
    _chat: str

    def __call__(self, entry: Entry) -> bool:
        if entry.key in self._keys or (entry.kind == CHAT_NOTE and entry.scope.chat == self._chat):
            return True
        # The history holds the text before redaction, so only what lies between the gaps can match.
        piece = one_line(max(_GAPS.split(entry.text), key=len))
        is_said = entry.kind == MESSAGE or entry.author == NOTICED
        if len(piece) < _TELLING and not (is_said and entry.scope.chat == self._chat):
            return piece in self._messages
        return piece[:_PROBE] in self._text and piece[-_PROBE:] in self._text

    @cached_property
    def _messages(self) -> frozenset[str]:
        said = (text for message in self._history for text in _texts(message.get("content")))
        # Honcho's conclusions have another key in a look-up than in the briefing.
        return frozenset(map(one_line, [*said, *_BRIEFING_ITEM.findall(self._briefing)]))

    @cached_property
    def _text(self) -> str:
        return "\n".join(self._messages)


def _texts(content: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(content, str):
        yield content
        # The agent's answers stand in the history as JSON.
        if content.lstrip().startswith("{") and depth < 2:
            with suppress(ValueError, RecursionError):
                yield from _texts(json.loads(content, strict=False), depth + 1)
    elif isinstance(content, dict) and "raw_content" not in content:
        for value in content.values():
            yield from _texts(value, depth)
    elif isinstance(content, list):
        for value in content:
            yield from _texts(value, depth)
