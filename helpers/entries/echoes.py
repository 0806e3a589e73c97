"""An agent repeats what it is told. This finds the repeats of what is forgotten, corrected or private."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..base.data import with_data
from ..base.model import MESSAGE, NOTE, NOTICED, OUTDATED_BY, USER, Entry, Scope
from ..base.text import clip, sentences
from ..store import entries
from ..store.scope import View
from ..store.search import Search
from ..store.terms import WEAK, holding, listed, terms

_MOST_STATEMENTS = 50
_MOST_VALUES = 12
# A word that so many passages hold is no value of one statement.
_COMMON = 500
# Without words to point at a sentence, a longer text is a document and not a statement.
_LONGEST_STATEMENT = 500
_CODE = re.compile(r"(?=.*\d).{3,}|.+[@_].+")
_EDGES = ".,;:!?()[]{}<>\"'`*“”„‘’"
_TELLING_FROM_ANSWERS = 3
_ABOUT_THE_CHAT = listed("retelling")


@dataclass(frozen=True, slots=True)
class Value:
    """Something that a statement says about its subject."""

    word: str
    terms: frozenset[str]
    #: A code, a name or a pair of words: it tells by itself, unless it was known before.
    is_distinctive: bool


def values_in(text: str, known: str = "") -> list[Value]:
    """What the text holds beyond the `known` words, the distinctive first."""
    given, found = WEAK | set(terms(known)), []
    for sentence in sentences(text):
        words = [word.strip(_EDGES) for word in sentence.split()]
        own = [frozenset(terms(word)) if set(terms(word)) - given else frozenset() for word in words]
        for at, word in enumerate(words):
            is_name = at > 0 and word[:1].isupper()
            found += [Value(word, own[at], is_name or bool(_CODE.fullmatch(word)))] if own[at] else []
        pairs = pairwise(zip(words, own, strict=True))
        found += [Value(f"{a} {b}", one | other, True) for (a, one), (b, other) in pairs if one and other]
    return sorted(dict.fromkeys(found), key=lambda value: (" " in value.word, not value.is_distinctive))[
        :_MOST_VALUES
    ]


def stated(text: str, words: str) -> str:
    """The sentences that hold the words, or all of a short text. A question states nothing."""
    holds = holding(words) if words else lambda _: len(text) <= _LONGEST_STATEMENT
    return "\n".join(each for each in sentences(text) if holds(each) and not each.endswith("?"))[
        :_LONGEST_STATEMENT
    ]


def find(
    db: sqlite3.Connection, view_of: Callable[[Scope], View], statements: Sequence[Entry], words: str = ""
) -> dict[str, str]:
    """The keys of the later entries that repeat what these say about `words`, each with the reason."""
    found: dict[str, str] = {}
    for statement in [each for each in statements if each.role == USER][-_MOST_STATEMENTS:]:
        text = stated(statement.text, words)
        found |= dict(
            _repeats(db, view_of(statement.scope), statement, values_in(text, words), words or text)
        )
    return found


def outdate(db: sqlite3.Connection, view: View, old: Entry, new: Entry) -> None:
    """After a correction: what repeats a value that it took away is no longer recalled."""
    lost = "\n".join(each for each in sentences(old.text) if each not in new.text)
    lost = lost if len(lost) <= _LONGEST_STATEMENT or old.kind == NOTE else ""
    keys = dict(
        _repeats(
            db, view, old, values_in(lost[:_LONGEST_STATEMENT], new.text[: _LONGEST_STATEMENT * 20]), lost
        )
    )
    said_in = old.sources if old.author == NOTICED and lost else []
    for key in {*keys, *said_in} - {new.key, *new.sources}:
        for echo in entries.select(db, view, "e.key = :key", key=key):
            entries.set_data(db, key, with_data(echo, **{OUTDATED_BY: new.key}).data)


def outdated_by(db: sqlite3.Connection, key: str, person: str = "") -> list[str]:
    rows = db.execute(
        "SELECT key FROM entries WHERE instr(data, :mark) AND :person IN ('', person) ORDER BY id",
        {"mark": json.dumps({OUTDATED_BY: key})[1:-1], "person": person},
    )
    return [key for (key,) in rows]


def _repeats(
    db: sqlite3.Connection, view: View, statement: Entry, values: Sequence[Value], subject: str
) -> Iterator[tuple[str, str]]:
    search, seen = Search(db, view), {statement.key}
    reply = _neighbour(db, view, statement, ">")
    for value in values:
        topic = set(terms(subject)) - WEAK - value.terms
        if len(ids := search.holding(value.terms, _COMMON)) == _COMMON:
            continue
        held = {each.entry.key: each for each in search.passages(ids)}
        is_written = _written(value)
        passages = [each for each in held.values() if is_written(each.text)]
        is_new = all(each.entry.time >= statement.time for each in passages)
        for passage in passages:
            entry = passage.entry
            if entry.key in seen or entry.time < statement.time:
                continue
            is_typed = (entry.kind, entry.role) == (MESSAGE, USER)
            request = None if is_typed else _neighbour(db, view, entry, "<")
            shared = topic & {*passage.terms.split(), *terms(request.text[:2_000] if request else "")}
            is_on_topic = len(shared) >= (min(len(topic), 2) or 1)
            is_reply = reply is not None and entry.key == reply.key and not is_typed
            is_telling = value.is_distinctive and is_new and not is_typed
            if is_reply or is_on_topic or (is_telling and not _was_given(db, view, entry, statement, value)):
                seen.add(entry.key)
                yield entry.key, f"repeats “{clip(value.word, 40)}”"


def _written(value: Value) -> Callable[[str], bool]:
    """A pair counts only as a pair."""
    if " " not in value.word:
        return lambda text: True
    return lambda text: value.word.casefold() in text.casefold()


def _was_given(db: sqlite3.Connection, view: View, answer: Entry, statement: Entry, value: Value) -> bool:
    """Whether the person brought the value up anew in the answer's chat, where it means something else."""
    condition = "e.chat = :chat AND +e.kind = :kind AND e.role = :role AND e.key != :key AND e.time <= :time"
    said = entries.select(
        db,
        view,
        condition,
        chat=answer.scope.chat,
        kind=MESSAGE,
        role=USER,
        key=statement.key,
        time=answer.time,
    )
    holds = holding(value.word)
    return any(holds(each.text) for each in said)


def _neighbour(db: sqlite3.Connection, view: View, entry: Entry, side: str) -> Entry | None:
    """The message just before or after it in its chat."""
    condition = (
        f"e.chat = :chat AND +e.kind = :kind AND e.id {side} (SELECT id FROM entries WHERE key = :key)"
    )
    order = "e.id" if side == ">" else "e.id DESC"
    found = entries.select(db, view, condition, order, 1, chat=entry.scope.chat, kind=MESSAGE, key=entry.key)
    return next(found, None) if entry.scope.chat else None


@dataclass(frozen=True, slots=True)
class PrivatePart:
    """The private part of a chat, as the host still shows it."""

    said: Sequence[str]
    #: What the agent and its tools answered meanwhile.
    answered: Sequence[str]
    #: What the person said in the open, the latest last.
    public: Sequence[str]
    is_whole: bool

    def objection(self, text: str) -> str:
        """Why a later text of the agent's may not be stored; empty if it may."""
        if not self.is_whole:
            return "Memory cannot tell whether it repeats this chat's private part, which is no longer shown."
        own = set(terms(text)) - WEAK - set(terms("\n".join(self.public)))
        from_answers = own.intersection(terms("\n".join(self.answered)))
        is_telling = len(from_answers) >= _TELLING_FROM_ANSWERS or any(map(_CODE.fullmatch, from_answers))
        if is_telling or not own.isdisjoint(terms("\n".join(self.said))):
            return "It shares words with what was said in private."
        if self.said and self.public and not _ABOUT_THE_CHAT.isdisjoint(terms(self.public[-1][:1_000])):
            return "It tells of this chat, and may retell its private part in other words."
        return ""
