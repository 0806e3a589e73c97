"""Cuts a long text into passages, each small enough to stand in a block."""

from collections.abc import Iterator

# In bytes, which follow tokens across scripts better than characters do.
_WHOLE = 800
_PASSAGE = 560
_BREAKS = (
    ("\n\n",),
    ("\n",),
    (". ", "! ", "? ", "。", "！", "？", "। "),
    ("; ", ", ", "，", "、"),
    (" ", "\t"),
)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each passage. Together they cover the text."""
    start = 0
    while True:
        ahead = text[start : start + _WHOLE + 1]
        size = len(ahead.encode(errors="replace"))
        if size <= _WHOLE:
            yield start, len(text)
            return
        end = start + _cut(ahead[: _PASSAGE * len(ahead) // size])
        yield start, end
        start = end


def _cut(text: str) -> int:
    for marks in _BREAKS:
        at, mark = max((text.rfind(mark, len(text) // 2), mark) for mark in marks)
        if at >= 0:
            return at + len(mark)
    return len(text)
