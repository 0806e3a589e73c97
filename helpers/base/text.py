"""Cleans, shortens, splits and digests text. Everything here is pure."""

import hashlib
import re
from datetime import date

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs|ca|Nr)\.)(?<!\b(?:Mrs|etc|bzw)\.)[ \t]+"
    r"|(?<=[。！？])|\n"
)


def storable(text: str) -> str:
    """Return the text without NUL and lone surrogates, which neither SQLite nor Honcho can hold."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, length: int) -> str:
    """Return the start of the text on one line, in at most `length` characters."""
    line = one_line(text[: length * 8])
    return line if len(line) <= length and len(text) <= length * 8 else line[: length - 1].rstrip() + "…"


def preview(text: str, length: int) -> str:
    """Return the head and the tail of the text on one line, in at most `length` characters."""
    line = one_line(text)
    if len(line) <= length:
        return line
    tail = (length - 3) // 3
    return f"{line[: length - 3 - tail]} … {line[len(line) - tail :]}"


def sentences(text: str) -> list[str]:
    """Return the sentences as they stand in the text. A line's end ends one too."""
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip())]


def digest(*parts: str, length: int = 24) -> str:
    """Return a stable hexadecimal name for some texts."""
    joined = "\0".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.sha256(joined).hexdigest()[:length]


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return the number with its noun, as in "1 note" or "1,200 notes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day(time: float) -> str:
    """Return the local date of a Unix time, such as 2026-03-02."""
    return date.fromtimestamp(time).isoformat()  # noqa: DTZ012


def dollars(amount: float) -> str:
    return f"${max(amount, 0.0001):.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"
