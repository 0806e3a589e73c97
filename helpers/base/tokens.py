"""Counts tokens as `cl100k_base` does, without ever downloading its vocabulary.

tiktoken takes a tenth of a second to load it, which is a third of a command. So a process that has little to
count looks its words up in the vocabulary's file, and gets the same counts.
"""

import sys
from binascii import b2a_base64
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import regex
import tiktoken_ext

if TYPE_CHECKING:
    from tiktoken import Encoding

_HOSTS = "cl100k_base"
_PACKAGED = "cl100k_base_offline"
# The tokenizer takes quadratic time on a long run without spaces.
_STRIDE = 20_000
# A cut can merge a few tokens differently, and the count must never be too low.
_SEAM = 4
# Looking up more words than this, or longer ones, takes about as long as loading tiktoken.
_MOST_WORDS, _LONGEST_WORD = 3_000, 100
#: No token reaches across these: an ending such as 've, letters, digits, marks, and white space.
_WORD = (
    r"'(?i:s|d|m|t|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s++\Z|\s*[\r\n]|\s+(?!\S)|\s"
)
_NO_TOKEN = 1 << 20


def count(text: str) -> int:
    """Return the number of tokens or, without a vocabulary, the size in bytes, which is never less."""
    # A character that is newer than Python's tables is not printable, and may be a letter to `regex` alone.
    if not _loaded() and len(text) <= _STRIDE and "".join(text.split()).isprintable() and _ranks():
        words = regex.findall(_WORD, text)
        is_little = _count_word.cache_info().currsize + len(set(words)) <= _MOST_WORDS
        if is_little and all(len(word) <= _LONGEST_WORD for word in words):
            return sum(map(_count_word, words))
    if (encoding := load()) is None:
        return len(text.encode(errors="replace"))
    pieces = [text[at : at + _STRIDE] for at in range(0, len(text), _STRIDE)] or [""]
    return sum(len(encoding.encode_ordinary(piece)) + _SEAM for piece in pieces) - _SEAM


def load() -> "Encoding | None":
    """Return the tokenizer, if there is a vocabulary. A process that will count much calls this early."""
    if encoding := _loaded():
        return encoding
    import tiktoken

    if _PACKAGED in tiktoken.list_encoding_names():
        tiktoken.get_encoding(_PACKAGED)
        _ranks.cache_clear()
        _count_word.cache_clear()
    return _loaded()


def _loaded() -> "Encoding | None":
    # The host loads the vocabulary for its own history, so sharing it costs no memory.
    loaded: dict[str, Encoding] = getattr(sys.modules.get("tiktoken.registry"), "ENCODINGS", {})
    return loaded.get(_HOSTS) or loaded.get(_PACKAGED)


@cache
def _ranks() -> dict[bytes, int]:
    """Return each token's rank, by its base64. The file has one token a line, in order."""
    paths = (Path(folder, "data", "cl100k_base.tiktoken") for folder in tiktoken_ext.__path__)
    names = b"".join(path.read_bytes() for path in paths if path.exists()).split()[::2]
    return dict(zip(names, range(len(names)), strict=True))


@cache
def _count_word(word: str) -> int:
    """Return how many parts are left when neighbours are joined, the pair of the lowest rank first."""
    data, known = word.encode(), _ranks()

    def rank(start: int, stop: int) -> int:
        return known.get(b2a_base64(data[start:stop], newline=False), _NO_TOKEN)

    if rank(0, len(data)) != _NO_TOKEN:
        return 1
    cuts = list(range(len(data) + 1))
    ranks = [rank(at, at + 2) for at in cuts[:-2]]
    while ranks and (lowest := min(ranks)) != _NO_TOKEN:
        at = ranks.index(lowest)
        del cuts[at + 1], ranks[at]
        for near in range(max(at - 1, 0), min(at + 1, len(ranks))):
            ranks[near] = rank(cuts[near], cuts[near + 2])
    return len(cuts) - 1
