"""Finds what goes with something that is forgotten: where it was said, its echoes, what was made of it."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from ..base.model import HANDOFF, LESSON, MESSAGE, NOTE, PAGE, TITLE, USER, Entry, Scope
from ..base.text import sentences
from ..entries import echoes, mentions
from ..entries.echoes import Echo
from ..entries.mentions import Topic
from ..notes.note import Note
from ..store import queries
from ..store.scope import View

_MOST_STATEMENTS = 50
_MADE = "was made from one of these"


@dataclass
class Selection:
    """The entries that go, in the order of finding, each with the reason."""

    reasons: dict[str, str] = field(default_factory=dict)
    cuts: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def add(self, echo: Echo) -> None:
        entry, parts = echo.entry, echo.pieces
        if entry.key in self.reasons and entry.key not in self.cuts:
            return
        self.reasons.setdefault(entry.key, echo.reason)
        every = tuple(dict.fromkeys([*self.cuts.pop(entry.key, ()), *parts]))
        if entry.kind == HANDOFF:
            title, *lines = entry.text.split("\n")
            every = tuple(line for line in lines if any(each in line for each in every))
            parts = () if any(each in title for each in parts) else parts
        if parts and entry.kind in (MESSAGE, NOTE, PAGE, HANDOFF) and rest_of(entry, every):
            self.cuts[entry.key] = every


def rest_of(entry: Entry, gone: Collection[str]) -> str:
    if entry.kind == HANDOFF:
        return "\n".join(line for line in entry.text.split("\n") if line not in gone)
    return mentions.without(entry.text, gone)


def topics_of(words: str) -> list[Topic]:
    return [Topic(sentence) for sentence in sentences(words)]


def by_words(
    db: sqlite3.Connection, view_of: Callable[[Scope], View], words: str, found: Iterable[Entry]
) -> Selection:
    """Select what the `found` entries say on the topic, and the repeats of that."""
    selection, topics = Selection(), topics_of(words)
    is_one_clause = len(mentions.pieces(words)) == len(topics)
    matches = []
    for entry in found:
        test = partial(is_on, topics, is_message=entry.kind == MESSAGE)
        by_clause = is_one_clause and (entry.role == USER or entry.kind == NOTE)
        if parts := mentions.chosen(entry.text, test, by_clause=by_clause):
            matches.append(Echo(entry, tuple(parts), "holds these words"))
    for match in matches:
        selection.add(match)
    for match in [each for each in matches if each.entry.role == USER][-_MOST_STATEMENTS:]:
        entry, view = match.entry, view_of(match.entry.scope)
        # A model may have reworded it, so that its message does not hold the words.
        is_reworded = entry.kind == NOTE and entry.key not in selection.cuts
        said = (
            [o for o in echoes.origins(db, view, entry) if o.entry.key not in selection.reasons]
            if is_reworded
            else []
        )
        for each in [match, *said]:
            _add_with_echoes(selection, db, view, each, words)
    return selection


def add_filed_under(
    selection: Selection, db: sqlite3.Connection, view: View, topics: Sequence[Topic]
) -> None:
    """Select, whole, the notes whose subject, other name or label is on the topic, whatever their text."""
    for entry in queries.select(db, view, kind=NOTE, archived=None):
        note = Note.of(entry)
        if any(is_on(topics, name) for name in (note.subject, *note.names, *note.labels)):
            selection.add(Echo(entry, (), "is filed under these words"))


def is_on(topics: Sequence[Topic], piece: str, *, is_message: bool = False) -> bool:
    return any(topic.is_in(piece, is_message=is_message) for topic in topics)


def by_entry(db: sqlite3.Connection, view: View, entry: Entry) -> Selection:
    """Select the entry, where it was said, and the repeats of both."""
    selection = Selection({entry.key: ""})
    said = echoes.origins(db, view, entry) if entry.kind in (NOTE, LESSON, HANDOFF) else []
    if entry.kind == NOTE or (entry.kind, entry.role) == (MESSAGE, USER):
        said.append(Echo(entry, (), ""))
    for each in said:
        _add_with_echoes(selection, db, view, each)
    return selection


def _add_with_echoes(
    selection: Selection, db: sqlite3.Connection, view: View, said: Echo, words: str = ""
) -> None:
    selection.add(said)
    parts = said.pieces or mentions.pieces(said.entry.text)
    for echo in echoes.find(db, view, said.entry, parts, words) if said.entry.role == USER else ():
        selection.add(echo)


def made_from(
    db: sqlite3.Connection,
    keys: Sequence[str],
    cuts: Mapping[str, tuple[str, ...]],
    spared: Collection[str] = (),
) -> tuple[dict[str, str], list[Entry]]:
    """Return what goes because it was made from these, and what was made from them and stays."""
    going, lost, staying = set(keys), {}, []
    for entry in queries.derived_from(db, keys):
        if going.isdisjoint(entry.sources):
            continue
        if entry.key in spared or _stands(db, entry, going, cuts):
            staying.append(entry)
        else:
            going.add(entry.key)
            lost[entry.key] = _MADE
    return lost, staying


def _stands(
    db: sqlite3.Connection, entry: Entry, going: set[str], cuts: Mapping[str, tuple[str, ...]]
) -> bool:
    """Return whether what remains of a note's or a title's sources still says all that it took from them."""
    if entry.kind not in (NOTE, TITLE) or all(key in going and key not in cuts for key in entry.sources):
        return False
    own = mentions.telling(entry.text)
    before: set[str] = set()
    after: set[str] = set()
    for source in queries.by_keys(db, entry.sources):
        before |= mentions.telling(source.text)
        if source.key in cuts or source.key not in going:
            after |= mentions.telling(rest_of(source, cuts.get(source.key, ())))
    return bool(own & after) and own & before <= after
