"""Finds where the agent repeated something that is now forgotten, corrected or private."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

from ..base.model import ACTIVITY, CHAT_NOTE, MESSAGE, NOTE, OUTDATED_BY, OUTDATED_SPANS, USER, Entry
from ..base.text import clip, sentences
from ..store import entries, erasures, queries
from ..store.scope import View
from ..store.search import Search
from ..store.terms import WEAK, fold, listed, terms
from . import mentions

_SAID = "is where it was said"
_MOST_VALUES = 12
_FEW_VALUES = 3
_OLDEST = 3
# A word that so many passages hold is no value of one statement.
_COMMON = 500
# Without words to point at a sentence, a longer text is a document and not a statement.
_LONGEST_STATEMENT = 500
_CODE = re.compile(r"(?=.*\d).{3,}|.+[@_].+")
_EDGES = ".,;:!?()[]{}<>\"'`*“”„‘’"
_LEAST_SHARED_WITH_ANSWERS = 3
_ABOUT_THE_CHAT = listed("retelling")


@dataclass(frozen=True, slots=True)
class Value:
    """A word or a pair of words that a statement says about its subject."""

    word: str
    terms: frozenset[str]
    #: A code, a name or a pair of words: it tells by itself, unless it was known before.
    is_distinctive: bool

    def is_in(self, text: str) -> bool:
        """Return whether the text holds the value. A pair counts only as a pair."""
        return self.word.casefold() in text.casefold() if " " in self.word else self.terms <= set(terms(text))


@dataclass(frozen=True, slots=True)
class Echo:
    """The pieces of an entry that repeat something, and how. With no pieces, all of it does."""

    entry: Entry
    pieces: tuple[str, ...]
    reason: str


def values_in(text: str, known: str = "") -> list[Value]:
    """Return what the text holds beyond the `known` words, the distinctive first."""
    given, found = WEAK | set(terms(known)), []
    for sentence in sentences(text):
        words = [word.strip(_EDGES) for word in sentence.split()]
        own = [frozenset(terms(word)) if set(terms(word)) - given else frozenset() for word in words]
        for at, word in enumerate(words):
            is_name = at > 0 and word[:1].isupper()
            found += [Value(word, own[at], is_name or bool(_CODE.fullmatch(word)))] if own[at] else []
        pairs = pairwise(zip(words, own, strict=True))
        found += [Value(f"{a} {b}", one | other, True) for (a, one), (b, other) in pairs if one and other]
    ranked = sorted(dict.fromkeys(found), key=lambda value: (" " in value.word, not value.is_distinctive))
    return ranked[:_MOST_VALUES]


def stated(text: str) -> str:
    """Return the statements of a short text. A question states nothing, and a long text is a document."""
    return "\n".join(s for s in sentences(text) if len(text) <= _LONGEST_STATEMENT and not s.endswith("?"))


def find(
    db: sqlite3.Connection, view: View, statement: Entry, said: Sequence[str], words: str = ""
) -> list[Echo]:
    """Return the agent's repeats of `said`, which are pieces of the statement that were found by `words`."""
    text = "\n".join(each for each in said if not each.endswith("?"))[:_LONGEST_STATEMENT]
    values = values_in(text, words) or [value for value in values_in(text) if value.is_distinctive]
    found = list(_repeats(db, view, statement, values, words or text, names_count=True))
    rest = mentions.without(statement.text, said)
    own = mentions.key_terms("\n".join(said)) - mentions.key_terms(rest)
    topic = mentions.Topic(words)

    def repeats(piece: str) -> bool:
        return not own.isdisjoint(terms(piece)) or (topic.touches(piece) and not topic.touches(rest))

    for reply in _replies(db, view, statement):
        if parts := mentions.chosen(reply.text, repeats, by_clause=False):
            # An answer to nothing but the statement is about it throughout.
            found.append(Echo(reply, tuple(parts if rest else ()), "answers it"))
    return found


def origins(db: sqlite3.Connection, view: View, entry: Entry) -> list[Echo]:
    """Return where the person said what a note, a lesson or a handoff holds."""
    found: dict[str, Echo] = {}
    for source in queries.by_keys(db, entry.sources if entry.kind == NOTE else ()):
        # A model may have written the note in other words than those that it quotes.
        quote = str(entry.data.get("quote") or "")
        own = mentions.key_terms(f"{entry.text} {quote if quote in source.text else ''}")
        shares = {each: len(own & mentions.key_terms(each)) for each in mentions.pieces(source.text)}
        if best := max(shares.values(), default=0):
            extra = {each: len(mentions.key_terms(each) - own) for each in shares}
            parts = {each for each, n in shares.items() if n == best or n > max(1, extra[each])}
            found[source.key] = Echo(source, tuple(mentions.chosen(source.text, parts.__contains__)), _SAID)
        elif len(entry.sources) == 1:
            found[source.key] = Echo(source, (), _SAID)
    for echo in _restatements(db, view, entry):
        if entry.kind == NOTE or all(map(mentions.is_order, echo.pieces)):
            found.setdefault(echo.entry.key, echo)
    return list(found.values())


def outdate(db: sqlite3.Connection, view: View, old: Entry, new: Entry) -> None:
    """Mark what repeats a corrected value, so that it is no longer recalled as true."""
    lost = "\n".join(each for each in mentions.pieces(old.text) if each not in new.text)
    if not lost or (len(lost) > _LONGEST_STATEMENT and old.kind != NOTE):
        return
    values = values_in(lost[:_LONGEST_STATEMENT], new.text[: _LONGEST_STATEMENT * 20])
    found = list(_repeats(db, view, old, values, lost, names_count=False))
    if values and old.kind == NOTE:
        for said in origins(db, view, replace(old, text=lost)):
            found += [said, *_repeats(db, view, said.entry, values, lost, names_count=False)]
    parts: dict[str, list[str]] = defaultdict(list)
    for echo in found:
        parts[echo.entry.key] += echo.pieces or [echo.entry.text]
    for entry in queries.by_keys(db, parts.keys() - {new.key, *new.sources}):
        data = {**entry.data, OUTDATED_BY: new.key, OUTDATED_SPANS: _spans(entry, parts[entry.key])}
        # The log carries no empty mark, so storing one would leave the machines different.
        entries.set_data(db, entry.key, {name: value for name, value in data.items() if value is not None})
        erasures.withhold(db, [entry.key] if entry.kind == MESSAGE else [])


def _spans(entry: Entry, stale: Sequence[str]) -> list[list[int]] | None:
    """Return where the stale sentences stand in a message of the person's that says other things too."""
    held = [each for each in sentences(entry.text) if any(part in each or each in part for part in stale)]
    earlier = entry.data.get(OUTDATED_SPANS, None if OUTDATED_BY in entry.data else [])
    if (entry.kind, entry.role) != (MESSAGE, USER) or not isinstance(earlier, list):
        return None
    spans = [list(found.span()) for each in held for found in re.finditer(re.escape(each), entry.text)]
    return earlier + spans if mentions.without(entry.text, held) else None


def outdated_by(db: sqlite3.Connection, key: str, person: str = "") -> list[str]:
    """Return the keys of the entries that a correction has wholly outdated; with a person, only theirs."""
    where: queries.Filter = {"link": (OUTDATED_BY, key), "partly_outdated": False, "archived": None}
    where |= {"person": person} if person else {}
    return queries.keys(db, queries.EVERYTHING, **where)


def _restatements(db: sqlite3.Connection, view: View, entry: Entry) -> Iterator[Echo]:
    """Yield the person's messages, in the entry's project, that say what one of its sentences says."""
    search = Search(db, view, kinds=(MESSAGE,))
    aside = [each for each in queries.set_aside(db, view) if (each.kind, each.role) == (MESSAGE, USER)]
    for sentence in sentences(entry.text)[:_MOST_VALUES]:
        own, is_same = mentions.key_terms(sentence), partial(mentions.restates, sentence)
        indexed = [passage.entry for passage in search.passages(search.holding(own, _COMMON))] if own else []
        for other in [*indexed, *_holding(aside, own)]:
            is_here = entry.scope.project in ("", other.scope.project)
            if other.role == USER and is_here and (parts := mentions.chosen(other.text, is_same)):
                yield Echo(other, tuple(parts), _SAID)


def _repeats(
    db: sqlite3.Connection,
    view: View,
    statement: Entry,
    values: Sequence[Value],
    subject: str,
    *,
    names_count: bool,
) -> Iterator[Echo]:
    """Yield what the agent wrote later with one of the values. Names and commands need `names_count`."""
    search, aside = Search(db, view), queries.set_aside(db, view) if values else []
    aside += queries.select(db, view, kind=ACTIVITY, archived=None) if names_count else []
    replies = {reply.key for reply in _replies(db, view, statement)}
    chats = {each.scope.chat for each in (statement, *aside)}
    with_term = cache(lambda term: search.holding([term], _COMMON))
    for value in values:
        topic = set(terms(subject)) - WEAK - value.terms
        if len(ids := search.holding(value.terms, _COMMON)) == _COMMON:
            continue
        unindexed = [each for each in _holding(aside, value.terms) if value.is_in(each.text)]
        holders = partial(_holders, search, value, unindexed)
        # The oldest few nearly always show that a value was known before, so the rest need not be read.
        is_new = all(each.time >= statement.time for some in (ids[-_OLDEST:], ids) for each in holders(some))
        near = ids
        # A known value counts only beside the topic, and so only in a chat that has a word of it.
        if not is_new and all(len(with_term(term)) < _COMMON for term in topic):
            near = search.in_chats(ids, chats, [each for term in topic for each in with_term(term)])
        is_unique = value.is_distinctive and is_new and (names_count or bool(_CODE.fullmatch(value.word)))
        is_telling = names_count and is_new and len(values) <= _FEW_VALUES
        by_agent = (each for each in holders(near) if not _is_by_person(each))
        later = [each for each in by_agent if each.key != statement.key and each.time >= statement.time]
        # Nearly all holders of a value are off the topic, and then this is never needed.
        typed = holders(search.typed(ids, _COMMON) if later else [])
        other_uses = cache(partial(_other_uses, statement, subject, value, typed))
        for entry in later:
            request = queries.neighbour(db, view, entry, after=False)
            asked = set(terms(request.text[:2_000] if request else ""))
            # In its own chat, any new word of a short statement points back at it.
            tells = is_unique or (is_telling and entry.scope.chat == statement.scope.chat)
            if not (tells or entry.key in replies or topic & asked.union(terms(entry.text))):
                continue
            is_given = any(r.scope.chat == entry.scope.chat and r.time <= entry.time for r, _ in other_uses())
            parts = []
            for sentence in filter(value.is_in, mentions.pieces(entry.text, by_clause=False)):
                around = asked.union(terms(sentence))
                is_on_topic = len(topic & around) >= max(min(len(topic), 2), 1)
                is_other_use = any(
                    around & own and len(around & own) >= len(around & lacking)
                    for _, (own, lacking) in other_uses()
                )
                if entry.key in replies or (not is_other_use and (is_on_topic or (tells and not is_given))):
                    parts.append(sentence)
            if parts:
                yield Echo(entry, tuple(parts), f"repeats “{clip(value.word, 40)}”")


def _holders(search: Search, value: Value, unindexed: Sequence[Entry], ids: Sequence[int]) -> Iterator[Entry]:
    """Yield the entries of the passages that hold the value, and then the unindexed ones."""
    yield from {p.entry.key: p.entry for p in search.passages(ids) if value.is_in(p.text)}.values()
    yield from unindexed


def _holding(among: Iterable[Entry], wanted: Set[str]) -> Iterator[Entry]:
    """Yield the entries that hold all these terms. Looking for their starts first saves stemming."""
    for entry in among if wanted else ():
        text = fold(entry.text)
        if all(term[:3] in text for term in wanted) and wanted <= set(terms(text)):
            yield entry


def _other_uses(
    statement: Entry, subject: str, value: Value, held: Iterable[Entry]
) -> list[tuple[Entry, tuple[set[str], set[str]]]]:
    """Return the person's other uses of the value, each with the terms that it adds and that it lacks."""
    own = mentions.key_terms(subject) | value.terms
    return [
        (entry, (other - own, own - other))
        for entry in filter(_is_by_person, held)
        for piece in filter(value.is_in, mentions.pieces(entry.text))
        if not own <= (other := mentions.key_terms(piece))
        and (entry.key != statement.key or piece not in subject)
    ]


def _is_by_person(entry: Entry) -> bool:
    """Return whether the person typed it, or it is a note of theirs. Neither is ever an echo."""
    return entry.role == USER and entry.kind != CHAT_NOTE and not entry.data.get("by_agent")


def _replies(db: sqlite3.Connection, view: View, entry: Entry) -> Iterator[Entry]:
    """Yield the answers that follow a message, up to the person's next one."""
    while (
        entry.kind == MESSAGE
        and (after := queries.neighbour(db, view, entry, after=True))
        and after.role != USER
    ):
        yield (entry := after)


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
        """Return why a later text of the agent's may not be stored, or nothing if it may."""
        if not self.is_whole:
            return "Memory cannot tell whether it repeats this chat's private part, which is no longer shown."
        own = set(terms(text)) - WEAK - set(terms("\n".join(self.public)))
        from_answers = own.intersection(terms("\n".join(self.answered)))
        repeats_answers = len(from_answers) >= _LEAST_SHARED_WITH_ANSWERS or any(
            map(_CODE.fullmatch, from_answers)
        )
        if repeats_answers or not own.isdisjoint(terms("\n".join(self.said))):
            return "It shares words with what was said in private."
        if self.said and self.public and not _ABOUT_THE_CHAT.isdisjoint(terms(self.public[-1][:1_000])):
            return "It tells of this chat, and may retell its private part in other words."
        return ""
