"""Turns text in any script into words, and words into the terms of the search index."""

import unicodedata
from collections.abc import Callable
from functools import lru_cache, partial

from ..base import cues
from ..base.memo import Memo
from ..base.patterns import lazy, lazy_regex
from . import stemming
from .stemming import STOP_WORDS, Stem

#: Starts the term for a whole identifier, such as PROJ-12 or retry_count, as against its parts.
WHOLE = "_"

_LONGEST_TERM = 64
# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel signs, soft hyphens and variation selectors.
# In most other scripts a mark is a letter.
_ACCENTS = lazy_regex(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0640\xad\ufe00-\ufe0f]+")
_STROKES = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_HAN = r"\p{Han}"
_KATAKANA = r"\p{Katakana}ー"
_SOUTH_EAST = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Hangul has spaces, but its particles cling to the word.
_DENSE = rf"{_HAN}{_KATAKANA}\p{{Hiragana}}\p{{Hangul}}{_SOUTH_EAST}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_DENSE}]]"
_DENSE_RUN = rf"{_HAN}+|[{_KATAKANA}]+|\p{{Hiragana}}+|\p{{Hangul}}+|[{_SOUTH_EAST}]+"
_WORD = lazy_regex(rf"(?V1)({_DENSE_RUN})|({_LETTER}+)")
_NAME = lazy_regex(rf"(?V1)({_DENSE_RUN})|({_LETTER}+(?:[-_.@]{_LETTER}+){{0,12}})")
_ASCII_RUN = lazy("[a-z0-9]+")
_ASCII_WORD = lazy(r"(?<![a-z0-9])[a-z0-9]{2,20}(?![a-z0-9])")
_SEAM = lazy_regex(r"[-_.@]|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L}{2})(?=\d+$)")
_BETWEEN_DIGITS = lazy_regex(r"(?<=\d)[-_.@](?=\d)")
_IDENTIFIER = lazy_regex(r"[\d_.@]|\p{Ll}\p{Lu}")
_HAN_GRAMMAR = lazy_regex("什么|什麼|怎么|怎麼|多少|哪里|[的了是吗嗎呢吧我你他她它们們这這那哪在和私何]")
_KANA_GRAMMAR = lazy_regex("^[はがをにのでともへ]|(?:です|ます|でした|ました|ください)か?$|[はがをにのか]$")
_HANGUL_GRAMMAR = lazy_regex("(?<=.)(?:입니다|인가요|에서|으로|[은는이가을를의에])$")
_INFLECTED = lazy_regex(r"[\p{Cyrillic}\p{Greek}]{4,}")
_ENDING = lazy_regex("(?<=...)[аеиоуыэюяьіαεηιουωσ]+$")
_ROOT_LENGTH = 6
# In Arabic and Hebrew it clings to the word.
_ARTICLE = lazy_regex("^(?:[وفبك]?ال|لل|ו?ה+)(?=...)")
_WISH_OPENER = lazy(f"[^a-z](?:{'|'.join(cues.lists('words')['wishing'].split())})(?![a-z])")
_IS_HAN = lazy_regex(_HAN)
_IS_SOUTH_EAST = lazy_regex(f"[{_SOUTH_EAST}]")


def fold(text: str) -> str:
    """Return the text without accents and letter case."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    # This is many times faster than `translate`.
    for letter, plain in _STROKES.items():
        bare = bare.replace(letter, plain)
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """Return the folded content words, in order. A script without spaces gives overlapping pieces."""
    if text.isascii():
        return [word for word in every_word(text) if word not in STOP_WORDS]
    found: list[str] = []
    for run, word in _WORD.findall(fold(text)):
        if run:
            found += _pieces(run)
        elif word not in STOP_WORDS:
            found.append(word)
    return found


def every_word(text: str) -> list[str]:
    """Return the folded words, none dropped. A run in a script without spaces counts as one."""
    if text.isascii():
        return _ASCII_RUN.findall(text.lower())
    return [run or word for run, word in _WORD.findall(fold(text))]


def holding(text: str) -> Callable[[str], bool]:
    """Return a test for other texts that hold every word of this one. Without words, it passes none."""
    found = set(_WORD.findall(fold(text)))
    needles = [run or word for run, word in found]
    # Only words in scripts with spaces have edges.
    edged = {word for _, word in found if word}

    def holds(other: str) -> bool:
        other = fold(other)
        return bool(found) and all(n in other for n in needles) and edged.issubset(every_word(other))

    return holds


def terms(text: str) -> list[str]:
    """Return the terms that the index holds for a text: stems, and identifiers both whole and in parts."""
    return " ".join(map(_terms_by_chunk(stemming.stem).__getitem__, text.split())).split()


def rough_terms(text: str) -> list[str]:
    """Return the distinct terms of plain words only, several times faster, for the bulk of a huge paste."""
    if text.isascii():
        plain, runs = _ASCII_WORD.findall(text.lower()), []
    else:
        found = _WORD.findall(fold(text))
        plain, runs = [word for _, word in found if 1 < len(word) <= 20], [run for run, _ in found if run]
    roots = [
        _root(word, stemming.stem) if word.isalpha() else word
        for word in dict.fromkeys(plain)
        if word not in STOP_WORDS
    ]
    pieces = (piece for run in runs for piece in _grams(run, 3 if _IS_SOUTH_EAST.match(run) else 2))
    return list(dict.fromkeys([*roots, *pieces]))


def tells_a_wish(text: str) -> bool:
    """Return whether the writer says what they like, need or want to be done."""
    may_tell = _WISH_OPENER.search(f" {text.lower()}")
    return bool(may_tell) and (cues.has("likes", text) or cues.has("wishes", text))


def is_piece(term: str) -> bool:
    """Return whether the term was cut from a script without spaces, and so may be no word at all."""
    return not term.isascii() and bool((match := _WORD.match(term)) and match[1])


@lru_cache(maxsize=1)
def _terms_by_chunk(stem: Stem) -> Memo:
    return Memo(partial(chunk_terms, stem))


def chunk_terms(stem: Stem, chunk: str) -> str:
    """Return the terms of a text without spaces, with a space between each two."""
    word = chunk.strip('.,:;!?()"*')
    if word.isascii() and word.isalpha() and (word.islower() or word.istitle()):
        word = word.lower()[:_LONGEST_TERM]
        return "" if word in STOP_WORDS else stem(word)
    if chunk.lower().startswith(("won't", "won’t")):
        return ""
    found: list[str] = []
    for run, name in _NAME.findall(unicodedata.normalize("NFKC", chunk).replace("\xad", "")):
        if run:
            found += _pieces(run)
            continue
        name = name[: 4 * _LONGEST_TERM]
        parts = _SEAM.split(name)
        found += (_root(word[:_LONGEST_TERM], stem) for part in parts for word in words(part))
        if len(parts) > 1:
            whole = "".join(every_word(_BETWEEN_DIGITS.sub("x", name)))[:_LONGEST_TERM]
            if _IDENTIFIER.search(name):
                found.append(WHOLE + whole)
            # GitHub is also written github, and e-mail email.
            if whole.isalpha() and not any(joint in name for joint in "_.@"):
                found.append(stem(whole))
    return " ".join(found)


@lru_cache(maxsize=20_000)
def _root(word: str, stem: Stem) -> str:
    # These languages inflect at the end of nearly every word; the start alone serves well as a stem.
    # Snowball's rules for them need the accents and the й that folding has removed.
    if _INFLECTED.fullmatch(word):
        return _ENDING.sub("", word)[:_ROOT_LENGTH]
    return stem(_ARTICLE.sub("", word))


def _pieces(run: str) -> list[str]:
    if _IS_HAN.match(run):
        return [piece for part in _HAN_GRAMMAR.split(run) for piece in (*part, *_grams(part, 2))]
    if "\u3041" <= run[0] <= "\u309f":
        return _grams(_KANA_GRAMMAR.sub("", run), 2)
    run = _HANGUL_GRAMMAR.sub("", run)
    return _grams(run, 3 if _IS_SOUTH_EAST.match(run) else 2) or [run]


def _grams(run: str, size: int) -> list[str]:
    return [run[at : at + size] for at in range(len(run) - size + 1)]


def listed(*names: str) -> set[str]:
    """Return the terms of some of the languages' lists of words. `load_stemmer` keeps the set up to date."""
    found = _LISTED.setdefault(names, set())
    found.update(*(terms(cues.lists("words")[name]) for name in names))
    return found


def load_stemmer() -> None:
    """Take up the stemmer if it has been installed since the start."""
    if not stemming.is_loaded() and stemming.load():
        for names in list(_LISTED):
            listed(*names)


_LISTED: dict[tuple[str, ...], set[str]] = {}
WEAK = listed("weak")
