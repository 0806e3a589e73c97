"""Tells whether a tool's output holds an error that is known by one line. Everything here is pure.

No tool's format is known here. Two lines are the same error if they have the same words in the same order,
apart from places in files, folders, numbers, ids, times and what a shell or a logger puts in front.
"""

import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from http import HTTPStatus
from string import ascii_letters
from typing import NamedTuple

from . import data
from .model import Entry
from .patterns import lazy

# An error stands near an end of the output, so its size beyond these costs nothing.
_HEAD, _TAIL = 6_000, 18_000
_LONGEST_LINE = 400
_MOST_VARYING = 3
# A line of fewer words says so little that whatever stands beside them may make it another error.
_TELLING = 4

_COLOUR = lazy(r"(?:\x1b|\\u001b)\[[0-9;?]{0,20}[A-Za-z]")
# As in JSON, but not as in C:\new.
_ESCAPED_LINE_END = lazy(r"\\n(?![a-z]+[\\._])")
_LETTERS = bytes(ord(chr(n).lower()) if chr(n) in ascii_letters else ord(" ") for n in range(256))
_NAME = r"(?<![^\s\"'(\[<])[^\s\"'(\[<]{1,200}?"
_PLACE = lazy(
    rf"{_NAME}(?:\.\w{{1,6}}(?::\d+|\(\d+,\d+\)|:\(\S+|::\S+|\"?,? (?:on )?line \d+)"
    r"|>?:\d+[:)]|: (?:line )?\d+:)"
    r"|\b(?:line|port|pid|column|position) \d+|\b[a-z]:(?=[/\\])"
)
_WORD = lazy(r"\w+://[^\s'\"`<>)]+|[^\s'\"`‘’“”«»„「」()（）\[\]{}<>,，;:：=|*!?。]+")
_PATH = lazy(
    r"(?:~|\.{0,2})[/\\]\w|\.\w*/|.*[/\\].*\.\w{1,6}$|.+\.(?:[chom]|[ch]pp|cc|cs|go|java|kt|swift|php"
    r"|p[lmy]|r[bs]|[cm]?[jt]sx?|vue|sh|ps1|sql|tf|jsonl?|ya?ml|toml|xml|ini|conf|cfg|csv|txt|md|log|html|css"
    r"|pdf|png|jpe?g|mp[34]|xlsx|zip|t?gz|tar|jar|db|pem|crt|so[.\d]*)$"
)
_ID = lazy(
    r"(?<![a-z0-9])(?:(?=[a-f]*\d)[0-9a-f]{7}|(?=\w{5})[a-z]*\d+[a-z]+\d|(?=[a-z]*\d)[a-z0-9]{12}|tmp\w{6})[\w-]*"
)
_NUMBER = lazy(
    r"[-+#$@]?v?\d.*|localhost|ms|[ap]m|utc|gmt|mon|tue|wed|thu|fri|sat|sun"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)
_NAME_OF_DIGITS = lazy(r"\d[a-z]\w{0,2}")
_CODE = lazy(r"(?:code|status|error|exit|signal)\W{1,3}(\d{1,3})\b")
_STATUSES = {str(status.value) for status in HTTPStatus if status >= HTTPStatus.BAD_REQUEST}
_MISSING = lazy(
    r"no such|no \w+ named|no rule|not ?found|not exist|missing|enoent|(?:not|n t|to) (?:find|locate|resolve)"
)
_WHERE = ("in", "from", "at", "by")
_LEVEL = lazy(r"e|error|fatal|failed|critical|panic|uncaught|caused|by|stderr|output")
_SPEAKER = lazy(r"/?(?:ba|z|da)?sh|[\w.#]+(?:error|exception)")
# The words of an error also stand in the code that raises it, and in a warning.
_NO_ERROR = (
    r"\b(?:raise|throw|print\w*|echo|log\w*\.\w+|console\.\w+|errorf)\b[^\"']{0,40}[\"']",
    r"^\W*warn",
)
# A program names itself or the error's level, where a person would write a sentence.
_PRINTED = lazy(
    r"(?m)(?:(?<![\w.])[\w.]{0,80}(?i:error|exception|fatal|panic)(?:\[\w+\])?:|\bnpm (?:error|ERR!)"
    r"|(?<![\w./-])[\w./-]{1,80}(?::\d+:|: line \d+:)|^[a-z./][\w./+-]{1,80}:(?= .{0,200}: | \()"
    r"|^[a-z./][\w./+-]{1,80}:(?= (?i:cannot|could not|unable|failed|invalid|no such|\*\*\*)))"
    r" [^\n?`]{1,300}|^.{1,300} at \S{1,200} line \d+"
)
_ANY = "\0"


class _Shape(NamedTuple):
    """What is left of a line without the parts that vary. A path is its last name, after a slash."""

    words: list[str]
    #: The numbers that say which error it is.
    codes: set[str]
    #: Those of `_NO_ERROR` that it has.
    signs: set[str]


class Output:
    """The ends of a tool's output, made ready once for any number of known errors."""

    def __init__(self, text: str) -> None:
        ends = text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}"
        ends = _COLOUR.sub("", ends) if "\x1b" in ends or "\\u001b" in ends else ends
        self.text = _ESCAPED_LINE_END.sub("\n", ends)
        self.runs = _runs(self.text)
        self.shape = cache(_shape)

    @cached_property
    def lines(self) -> list[tuple[str, set[bytes]]]:
        return [(line, _runs(line)) for line in dict.fromkeys(self.text.splitlines())]


class KnownError:
    """An error, known by its line. `varies` has the parts of it that the same error may have otherwise."""

    def __init__(self, line: str, varies: Sequence[str] = ()) -> None:
        # The last word of a line that was cut may be half a word.
        line = _COLOUR.sub("", re.sub(r"\S*…$", "", line[:_LONGEST_LINE]))
        words, self._codes, self._signs = _shape(line.replace("[redacted]", f" {_ANY} ", _MOST_VARYING))
        for part in varies[:_MOST_VARYING]:
            words = _loosened(words, _fixed(_shape(part[:_LONGEST_LINE]).words))
        self._words = _unframed(words)
        self._runs = _runs(" ".join(word for word in _fixed(self._words) if "#" not in word)) - {b"error"}

    def may_be_in(self, output: Output) -> bool:
        """Return False for nearly every output that lacks the error, at next to no cost."""
        return self._runs <= output.runs and bool(_fixed(self._words))

    def is_in(self, output: Output | str) -> bool:
        output = Output(output) if isinstance(output, str) else output
        return self.may_be_in(output) and any(
            self._is(line, output.shape(line)) for line, runs in output.lines if self._runs <= runs
        )

    def _is(self, line: str, shape: _Shape) -> bool:
        words, codes, signs = shape
        if signs - self._signs:
            return False
        if codes - self._codes and self._codes - codes:
            return False
        fixed = _fixed(self._words)
        is_whole = len(fixed) < _TELLING - 1 and not _SPEAKER.fullmatch(fixed[0])
        words = _unframed(words) if is_whole else words
        # All ways to match advance together. One pattern with many gaps would take exponential time.
        reached = {0} if is_whole else set(range(len(words)))
        for part in self._parts:
            if isinstance(part, int):
                reached = {at + n for at in reached for n in range(part + 1) if at + n <= len(words)}
            else:
                reached = {at + 1 for at in reached if at < len(words) and part.fullmatch(words[at])}
        return len(words) in reached if len(fixed) < _TELLING else bool(reached)

    @cached_property
    def _parts(self) -> list[re.Pattern[str] | int]:
        """Return for each word what must stand in its place, or up to how many words of any kind."""
        words, is_short = self._words, len(_fixed(self._words)) < _TELLING
        paths = [at for at, word in enumerate(words) if word[0] == "/" and words[at - 1] not in _WHERE]
        missing = None
        # The file that is missing is the first one after the words that say so, or else the last before.
        if paths and (said := _MISSING.search(text := " ".join(words))):
            start = text.count(" ", 0, said.start())
            missing = next((at for at in paths if at > start), paths[-1])
            # Far before them, at the line's start, it is the program that speaks.
            missing = missing if missing or start < _TELLING or ".so" in words[0] else None

        def part(at: int, word: str) -> re.Pattern[str] | int:
            if word == _ANY:
                return 3
            if word[0] != "/" or at == missing:
                return re.compile(re.escape(word))
            if is_short:
                return re.compile(rf"/.*\.{re.escape(word.rpartition('.')[2])}" if "." in word else "/[^.]*")
            return 2 if 0 < at < len(words) - 1 else 0

        return [part(*each) for each in enumerate(words)]


def known(lesson: Entry) -> KnownError:
    """Return the error that a lesson solves. Without one, it is in no output."""
    return _known(data.get_text(lesson, "error"), tuple(data.get_texts(lesson, "varies")))


_known = lru_cache(maxsize=20_000)(KnownError)


def quoted_in(request: str) -> list[str]:
    """Return the passages of a person's request that a program has printed about an error."""
    return [found[0] for found in _PRINTED.finditer(request[:_HEAD])]


def _shape(line: str) -> _Shape:
    line = _PLACE.sub(" ", line.lower())
    words, numbers = [], set()
    for found in _WORD.findall(line):
        if _PATH.match(word := found.rstrip("./")) and any(map(str.isalpha, word)):
            words.append("/" + _masked(re.split(r"[/\\]", word.partition("?")[0])[-1]))
        elif _NUMBER.fullmatch(word) and not (_NAME_OF_DIGITS.fullmatch(word) and _MISSING.search(line)):
            numbers.add(word)
        elif any(map(str.isalpha, word := _masked(word))) or word == _ANY:
            words.append("error" if word == "err" else word)
    signs = {sign for sign in _NO_ERROR if re.search(sign, line)}
    if "assert" in line or len(words) < _TELLING - 1:
        return _Shape(words, {number for number in numbers if len(number) < 4}, signs)
    return _Shape(words, numbers & _STATUSES | set(_CODE.findall(line)), signs)


def _masked(word: str) -> str:
    return re.sub(r"\d[\d._-]*(?<=\d)", "#", _ID.sub("0", word))


def _loosened(words: list[str], name: list[str]) -> list[str]:
    """Return the words with any name in the place of this one, unless it is what identifies the error."""
    text, part, missing = _joined(words) + " ", re.escape(_joined(name)) + "(?= )", _MISSING.pattern
    if not name or re.search(rf"(?:{missing})(?: \S+)?{part}|{part}(?: \S+)? (?:{missing})", text):
        return words
    looser = re.sub(part, f" {_ANY}", text, count=2).split()
    # Without its name, "KeyError: 'region'" would be any KeyError.
    return looser if sum(not _SPEAKER.fullmatch(word) for word in _fixed(_unframed(looser))) > 1 else words


def _unframed(words: list[str]) -> list[str]:
    """Return the words without the level, the shell or the exception's class that they open with."""
    for at, word in enumerate(words):
        rest = len(words) - at - 1
        if not ((rest and _LEVEL.fullmatch(word)) or (rest >= _TELLING - 1 and _SPEAKER.fullmatch(word))):
            return words[at:]
    return words


def _fixed(words: list[str]) -> list[str]:
    return [word for word in words if word[0] not in ("/", _ANY)]


def _joined(words: list[str]) -> str:
    return "".join(f" {word}" for word in words)


def _runs(text: str) -> set[bytes]:
    """Return the runs of ASCII letters, in lower case."""
    return set(text.encode("ascii", "replace").translate(_LETTERS).split())
