"""Finds the statements of a message that the table in wordings.yaml makes unmistakable."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ..base.cues import APOSTROPHES
from ..base.model import RULE
from ..base.patterns import lazy
from ..base.prompts import read_table
from ..base.text import sentences
from . import days

#: In a note's data: it holds only in its own project.
LOCAL = "local"
#: The most characters of one statement.
LONGEST = 320
# A longer message is a task's brief or a paste.
_LONGEST_MESSAGE = 500
_TYPES = (RULE, "identity", "preference")
_SET_OFF = lazy(
    r"""```.*?(?:```|\Z) | \"{3}.*?(?:\"{3}|\Z) | <(\w+)>.*?</\1>
      | ^(?:[ \t]*>|[ ]{4}|\t|\#|//|LESSON\b|HANDOFF\b)[^\n]*""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_BLOCK = lazy(r"```.*?```|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
# A quotation of up to three words is a name within the user's own sentence.
_QUOTED = lazy(r"""["“„«](?:[^"“”«»\s]+\s+){3}[^"“”«»]*["”“»]|(?<!\w)'(?:\S+ ){3}.*?'(?!\w)""")
_NOT_PROSE = lazy(r"[\0{}\[\]=|]|§§")
_LABEL = lazy(r"^\W*\[|:(?:\s|$)")
_JOINT = lazy(
    r"(?i)(?:[,;]|\s[-–—])\s*(?=also\b|oh and\b|btw\b|and i\b|(?:can|could) you\b|(?:what|how|where|which"
    r"|was|wie|wo)\b[^,]*\?$|(?:find|suggest|recommend|give|help) me\b)|, (?=and i\b)"
    r"|, (?=(?:i['’]?m|i am) (?:\w+ )?allergic\b|(?:i|we) (?:now )?live in\b)"
)


@dataclass(frozen=True, slots=True)
class Statement:
    """A clause in the user's words, with relative days made absolute, and its note's data."""

    text: str
    data: dict[str, object]


def has(name: str, text: str) -> bool:
    """Return whether the text holds a wording of that entry of the table."""
    return _pattern(name).search(text.translate(APOSTROPHES)) is not None


def may_state(message: str) -> bool:
    """Return whether the message holds a word without which there is no statement. This is a quick test."""
    return len(message) < 20 * _LONGEST_MESSAGE and _telling().search(f" {message.lower()}") is not None


def statements(message: str, time: float) -> list[Statement]:
    """Return the notes to make of a message that was sent at `time`."""
    text = _SET_OFF.sub("", message).strip() if may_state(message) else ""
    if len(text) > _LONGEST_MESSAGE or not may_state(text):
        return []

    def found_in(said: Iterable[str]) -> Iterator[Statement]:
        clauses = (clause for sentence in said for clause in _JOINT.split(sentence))
        return filter(None, (_statement(clause, text, time) for clause in clauses))

    # What follows the first line may be pasted.
    first = text.partition("\n")[0]
    # Few messages hold a statement, and asking whose words they are takes several times as long.
    if not any(found_in(sentences(first))) or has("automated", text) or _hand_over(text) < len(text):
        return []
    return list({statement.text: statement for statement in found_in(own_sentences(first))}.values())


def type_of(text: str) -> str:
    """Return the type that a note's wording has in the table, or an empty string."""
    plain = _pattern("here").sub("", days.without(text[:LONGEST].translate(APOSTROPHES))).strip(" ,")
    return next((name for name in _TYPES if _pattern(name).match(plain)), "")


def is_typed(quote: str, message: str) -> bool:
    """Return whether the words stand in the message outside its code blocks and quoted lines."""
    return quote in _BLOCK.sub("\0", message) or not _BLOCK.search(message)


def own_sentences(message: str) -> Iterator[str]:
    """Yield the sentences that come before any material or role, without quotations and code."""
    text = _QUOTED.sub("\0", _SET_OFF.sub("\n", message[: 12 * _LONGEST_MESSAGE]))
    end = _hand_over(text)
    own = sentences(text) if end == len(text) else sentences(text[:end] + "\0")
    return (sentence for sentence in own if not _NOT_PROSE.search(sentence))


def is_played(earlier: Sequence[str], text: str) -> bool:
    """Return whether a message is said in a role, or is material, that the `earlier` ones have announced."""
    for message in (text, *reversed(earlier)):
        ends, begins = _turns_role(message[:_LONGEST_MESSAGE])
        if ends:
            break
        if message is not text and begins:
            return True
    return bool(earlier) and len(earlier[-1]) < 200 and earlier[-1].rstrip().endswith(":")


def is_announced(earlier: Sequence[str]) -> bool:
    """Return whether the last message asks about a text that it does not hold, which may come next."""
    last = earlier[-1].strip() if earlier else ""
    return len(last) < 120 and "\n" not in last and ": " not in last and has("material", last)


@lru_cache(maxsize=64)
def _turns_role(message: str) -> tuple[bool, bool]:
    """Return whether a message ends a role, and whether it begins one. Each later message asks again."""
    return has("unplayed", message), has("played", message)


def _hand_over(text: str) -> int:
    """Return where the text turns to material or to a role, or else its length."""
    plain = text.translate(APOSTROPHES)
    starts = [found.start() for name in ("material", "played") if (found := _pattern(name).search(plain))]
    for label in _LABEL.finditer(plain):
        before = sentences(plain[max(0, label.end() - 40) : label.end()])[-1]
        if not (has("remember", before) or _pattern("lead_in").fullmatch(before[:-1])):
            return min([*starts, label.start()])
    return min(starts, default=len(text))


def _statement(clause: str, message: str, time: float) -> Statement | None:
    while lead := _pattern("lead_in").match(clause):
        clause = clause[lead.end() :].lstrip(" ,:!.-–—")
    asked = _pattern("remember").match(clause)
    clause = clause[asked.end() if asked else 0 :].strip(" ,;")
    kind = type_of(clause) or ("fact" if asked else "")
    if not kind or clause.endswith("?") or len(clause.split()) < 2 or len(clause) > LONGEST:
        return None
    text, data = days.absolute(clause, time, is_rule=kind == RULE)
    is_passing = has("passing", _pattern("here").sub("", message.replace(clause, days.without(clause))))
    if is_passing or has("unclear", _pattern("here").sub("", days.without(clause))):
        return None
    if kind == RULE:
        rest = message.replace(clause, "")
        is_of_task = has("task", rest) and not has("henceforth", clause)
        if is_of_task or has("risky", message) or days.without(rest) != rest:
            return None
    elif data and not asked:
        return None
    return Statement(text, {"type": kind, **data, **({LOCAL: True} if has("here", message) else {})})


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?<!\w)|(?!\w)){_expression(name)}(?:(?!\w)|(?<!\w))", re.IGNORECASE)


def _expression(name: str) -> str:
    lines = "|".join(_table()[name].splitlines())
    return "(?:" + re.sub(r"<([a-z_]+)>", lambda part: _expression(part[1]), lines) + ")"


@cache
def _telling() -> re.Pattern[str]:
    return re.compile(f"[^a-zäöüß](?:{'|'.join(_table()['telling'].split())})(?![a-zäöüß])")


@cache
def _table() -> dict[str, str]:
    return read_table(Path(__file__).with_name("wordings.yaml"))
