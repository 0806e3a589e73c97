"""Finds what goes with something that is forgotten: where it was said, its echoes, what was made of it.

It also names the chats in Agent Zero that still show it, which a forget does not reach.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..base import coerce
from ..base.model import HANDOFF, LESSON, MESSAGE, NOTE, PAGE, REPLACED_BY, USER, Entry, Scope, cues_in
from ..base.text import clip, sentences
from ..entries import cutting, echoes, mentions
from ..entries.echoes import Echo
from ..entries.mentions import Topic
from ..notes.note import Note
from ..store import queries, tables
from ..store.scope import View
from ..store.store import Store

_MOST_STATEMENTS = 50
_MOST_NAMED = 10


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
        if parts and entry.kind in (MESSAGE, NOTE, PAGE, HANDOFF) and cutting.rest_of(entry, every):
            self.cuts[entry.key] = every


def topics_of(words: str) -> list[Topic]:
    return [Topic(sentence) for sentence in sentences(words)]


def scan(store: Store, topics: Sequence[Topic]) -> tuple[list[str], list[str]]:
    """Return the keys of anybody's entries that may be on a topic: by their text, and by their cues."""
    said, filed = [], []
    for rows in tables.pages(store.reading, "wordings"):
        for _, key, text, data in rows:
            # JSON without an escape holds its words as they are.
            cues = cues_in(json.loads(data)) if "\\" in data else data
            for topic in topics:
                if topic.may_be_in(text):
                    said.append(key)
                if cues and topic.may_be_in(cues):
                    filed.append(key)
    return said, filed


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
            # No clause can be cut from a message that put it in other words, so its note goes whole.
            quote = Note.of(entry).quote if entry.kind == NOTE else ""
            is_whole = quote and not is_on(topics, quote)
            matches.append(Echo(entry, () if is_whole else tuple(parts), "holds these words"))
    for match in matches:
        selection.add(match)
    for match in [each for each in matches if each.entry.role == USER][-_MOST_STATEMENTS:]:
        entry, view = match.entry, view_of(match.entry.scope)
        # A model may have reworded it, so that its message does not hold the words.
        is_reworded = entry.kind == NOTE and entry.key not in selection.cuts
        origins = echoes.origins(db, view, entry) if is_reworded else []
        for each in [match, *(said for said in origins if said.entry.key not in selection.reasons)]:
            _add_with_echoes(selection, db, view, each, words)
    return selection


def add_filed_under(selection: Selection, found: Iterable[Entry], topics: Sequence[Topic]) -> None:
    """Select, whole, the notes whose subject, other name or label is on the topic. Others lose such cues."""
    for entry in sorted(found, key=lambda each: each.kind != NOTE):
        if entry.kind == NOTE:
            note = Note.of(entry)
            if any(is_on(topics, name) for name in (note.subject, *note.names, *note.labels)):
                selection.add(Echo(entry, (), "is filed under these words"))
            for topic in (each for each in topics if each.may_be_in(" ".join(note.cues))):
                if cues := tuple(filter(topic.touches, note.cues)):
                    selection.add(Echo(entry, cues, "is a hidden search word of that note, whose text stays"))
        elif entry.kind == LESSON and is_on(topics, entry.cues):
            selection.add(Echo(entry, (), "has these words in its error or its hidden search words"))


def is_on(topics: Sequence[Topic], piece: str, *, is_message: bool = False) -> bool:
    return any(topic.is_in(piece, is_message=is_message) for topic in topics)


def by_entry(db: sqlite3.Connection, view: View, entry: Entry) -> Selection:
    """Select the entry, where it was said, and the repeats of both."""
    selection = Selection({entry.key: ""})
    for old in queries.select(db, view, kind=LESSON, link=(REPLACED_BY, entry.key), archived=True):
        selection.add(Echo(old, (), "is an earlier wording of it"))
    is_said = entry.kind in (NOTE, LESSON, HANDOFF) and not entry.drawn
    said = echoes.origins(db, view, entry) if is_said else []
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


def chats_still_showing(usr: Path | None, going: Iterable[Entry]) -> str:
    """Return a sentence with the titles of the saved chats that these messages are in, if any."""
    names = dict.fromkeys(entry.scope.chat for entry in going if entry.kind == MESSAGE)
    paths = [
        usr / "chats" / name / "chat.json" for name in names if usr and re.fullmatch(r"[\w-]{1,64}", name)
    ]
    if not (paths := [path for path in paths if path.is_file()]):
        return ""
    titles = ", ".join(f"“{_title(path)}”" for path in paths[:_MOST_NAMED])
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return f"These chats in Agent Zero still show it until you clear or delete them: {titles}{more}."


def _title(path: Path) -> str:
    try:
        title = coerce.to_text(coerce.to_dict(json.loads(path.read_bytes())).get("name"))
    except (OSError, ValueError):
        title = ""
    return clip(title, 60) or f"Chat {path.parent.name}"
