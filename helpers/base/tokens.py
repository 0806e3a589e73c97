"""Counts tokens as `cl100k_base` does, without ever downloading its vocabulary."""

import tiktoken
from tiktoken import registry

_HOSTS = "cl100k_base"
_PACKAGED = "cl100k_base_offline"
# The tokenizer takes quadratic time on a long run without spaces.
_STRIDE = 20_000
# A cut can merge a few tokens differently, and the count must never be too low.
_SEAM = 4


def count(text: str) -> int:
    """Return the number of tokens or, without a vocabulary, the size in bytes, which is never less."""
    encoding = _encoding()
    if encoding is None:
        return len(text.encode(errors="replace"))
    pieces = [text[at : at + _STRIDE] for at in range(0, len(text), _STRIDE)] or [""]
    return sum(len(encoding.encode_ordinary(piece)) + _SEAM for piece in pieces) - _SEAM


def _encoding() -> tiktoken.Encoding | None:
    # The host loads the vocabulary for its own history, so sharing it costs no memory.
    if loaded := registry.ENCODINGS.get(_HOSTS) or registry.ENCODINGS.get(_PACKAGED):
        return loaded
    return tiktoken.get_encoding(_PACKAGED) if _PACKAGED in tiktoken.list_encoding_names() else None
