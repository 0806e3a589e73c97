"""Defuses the markup in remembered text for a prompt, and takes memory blocks out of answers."""

import re
from collections.abc import Iterable

from .text import one_line, storable

_BLOCK_EDGE = re.compile(r"<(/?)(memory-(?:briefing|recall|results))>")
_MARKUP = (
    # Our own tags, chat templates' role tags, and tokenizers' special tokens.
    (re.compile(r"(?i)<(?=\s?/?\s?(?:memory\W|system\b|assistant\b|user\b)|\|)"), "‹"),
    # The host's template syntax, and its alias that pastes a file into a tool's arguments.
    (re.compile(r"\{(?=\{)"), "{ "),
    (re.compile(r"§§(?=include)"), "§ §"),
    # What the host's own messages start with.
    (re.compile(r"\[(EXTRAS|PROTOCOL)\]"), r"(\1)"),
    (re.compile(r'"(system_warning|system_message|user_message|user_intervention|tool_result)"'), r"'\1'"),
)
#: Each of those has one of these.
_MAY_BE_MARKUP = re.compile(r'[<{§\["]')
_SHORTEST_ECHO = 24


def neutralise(text: str) -> str:
    """Return the text on one line, unable to end a block, pose as the host or run its templates."""
    text = one_line(storable(text))
    for pattern, replacement in _MARKUP if _MAY_BE_MARKUP.search(text) else ():
        text = pattern.sub(replacement, text)
    return text


def without_blocks(text: str, shown: Iterable[str] = ()) -> str:
    """Return the text less any memory block that it repeats, whole or line by line from those in `shown`.

    Remembering a block would make every later block hold the earlier ones.
    """
    if not shown and "<" not in text:
        return text
    kept, position, opened = [], 0, None
    for edge in _BLOCK_EDGE.finditer(text):
        if not edge[1]:
            opened = opened or edge
        elif opened and opened[2] == edge[2]:
            kept.append(text[position : opened.start()])
            position, opened = edge.end(), None
    result = "".join(kept) + text[position:]
    echoes = {
        line
        for block in shown
        for line in block.splitlines()
        if len(line) >= _SHORTEST_ECHO or line[:1] == "#"
    }
    lines = result.splitlines()
    # A single line is a quotation, and belongs to the answer.
    if echoes and sum(line.strip() in echoes for line in lines) > 1:
        result = "\n".join(line for line in lines if line.strip() not in echoes)
    return text if result == text else result.strip()
