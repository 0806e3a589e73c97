"""Reads a person's current notes, each with the message that it came from and the notes that it replaced."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..base.data import get_text
from ..base.model import FROM, NOTE, NOTICED, REPLACED_BY, RULE, USER, Entry, Row
from ..base.text import clip, day
from ..store import queries
from ..store.scope import View
from ..store.terms import holding
from . import history, notes
from .note import AMOUNT, EVENT, QUOTE, TASK, Note, field_of

#: The subject of the notes that name none.
YOU = "You"
#: The headings of a page by type, in their order. Any other type is among the facts.
HEADINGS = {
    "identity": "Who you are",
    RULE: "Your rules for the agent",
    "preference": "Preferences",
    "goal": "Goals",
    "decision": "Decisions",
    "fact": "Facts",
    TASK: "Tasks",
    EVENT: "Dates",
    AMOUNT: "Amounts",
}
_WORDS_SHOWN = 300


@dataclass(frozen=True, slots=True)
class Known:
    """A current note, with its history and its source, as the user is shown it."""

    note: Entry
    #: What it replaced, the latest first.
    replaced: tuple[Entry, ...] = ()
    #: The notes that would replace it and wait for the user, the latest first.
    corrections: tuple[Entry, ...] = ()
    #: The first message that it stands on, if that was asked for and is still stored.
    source: Entry | None = None

    @property
    def subject(self) -> str:
        return subject_of(self.note)

    @property
    def heading(self) -> str:
        """Return the key of its heading in HEADINGS."""
        kind = notes.type_of(self.note)
        is_fact = notes.is_guess(self.note) or (kind == RULE and not notes.is_rule(self.note))
        return kind if kind in HEADINGS and not is_fact else "fact"

    @property
    def is_pinned(self) -> bool:
        return notes.is_pinned(self.note)

    @property
    def is_guess(self) -> bool:
        return notes.is_guess(self.note)

    @property
    def times_said(self) -> int:
        return max(1, len(self.note.sources)) if self.note.author == NOTICED else 1

    @property
    def author(self) -> str:
        return author_of(self.note)

    @property
    def words(self) -> str:
        """Return the part of its message that it came from."""
        text = field_of(self.note, QUOTE) or (self.source.text if self.source else "")
        start = max(0, text.find(self.note.text) - _WORDS_SHOWN // 4) if len(text) > _WORDS_SHOWN else 0
        return ("…" if start else "") + clip(text[start:], _WORDS_SHOWN)

    def __str__(self) -> str:
        note, words, latest = self.note, self.words, self.replaced[:3]
        marks = [day(note.time), self.author, *(["pinned"] if self.is_pinned else [])]
        marks += [f"said {self.times_said} times"] if self.times_said > 1 else []
        marks += ["unconfirmed, so not in the briefing"] if notes.is_guess(note) else []
        marks += [f"project {note.scope.project}"] if note.scope.project else []
        parts = [f"{clip(note.text, 400)} ({', '.join(marks)}; {note.key})"]
        parts += [f"From: “{words}”"] if words.strip(".") not in ("", note.text.strip(".")) else []
        parts += [
            f"A correction waits for you: “{clip(new.text, 400)}” ({author_of(new)}; {new.key})"
            for new in self.corrections
        ]
        parts += [f"Replaced: “{clip(old.text, 120)}” ({day(old.time)}; {old.key})" for old in latest]
        return " ".join(parts)


def subject_of(note: Entry) -> str:
    return field_of(note, "subject") or YOU


def author_of(note: Entry) -> str:
    """Return who made the note, in words for the user."""
    if origin := get_text(note, FROM):
        return f"imported from {origin}"
    return "saved by the agent" if note.data.get(notes.BY_AGENT) else note.author


def current(db: sqlite3.Connection, view: View, limit: int = -1) -> list[Known]:
    """Return up to `limit` notes, the weightiest first. A correction that waits comes with the old note."""
    return _known(view, queries.rows(db, view, kind=NOTE, archived=None, order="pinned_first", limit=limit))


def page(db: sqlite3.Connection, view: View, keys: Collection[str]) -> list[Known]:
    """Return the current notes with these keys by heading. Only those without a quote get a source."""
    waiting = queries.select(db, view, kind=NOTE, link=(notes.CORRECTS, None))
    wanted = {*keys, *(key for new in waiting for key in (new.key, get_text(new, notes.CORRECTS)))}
    latest = set(keys)
    while latest := set(queries.keys(db, view, link=(REPLACED_BY, latest), archived=True)) - wanted:
        wanted |= latest
    rows, own = queries.rows(db, view, kind=NOTE, key=wanted, archived=None, order="pinned_first"), set(keys)
    return _with_sources(db, view, [each for each in _known(view, rows) if each.note.key in own], False)


def _known(view: View, rows: Sequence[Row]) -> list[Known]:
    every = [(row.entry, row.archived) for row in rows]
    live = {note.key: note for note, is_archived in every if not is_archived}
    before: dict[str, list[Entry]] = defaultdict(list)
    beside: dict[str, list[Entry]] = defaultdict(list)
    for note, is_archived in every:
        if is_archived:
            before[get_text(note, REPLACED_BY)] += [note] * history.is_history(note)
        elif (old := get_text(note, notes.CORRECTS)) in live:
            beside[old].append(note)
    # What the user said is never listed only as a correction.
    moved = {new.key for found in beside.values() for new in found if notes.is_agents(new)}

    def earlier(note: Entry) -> Iterator[Entry]:
        waiting = [note]
        while waiting:
            older = before.pop(waiting.pop(0).key, [])
            yield from older
            waiting += older

    found = [
        Known(note, tuple(earlier(note)), tuple(beside.get(key, ())))
        for key, note in live.items()
        if key not in moved
    ]

    def rank(each: Known) -> tuple[bool, bool, bool, int]:
        is_foreign = each.note.scope.project not in ("", view.scope.project)
        return not each.is_pinned, notes.is_agents(each.note), is_foreign, -min(each.times_said, 3)

    return sorted(found, key=rank)


def by_subject(db: sqlite3.Connection, view: View, all_sources: bool = True) -> dict[str, list[Known]]:
    """Return every current note: the user's own page first, then the subjects by name."""
    pages: dict[str, list[Known]] = defaultdict(list)
    for each in _with_sources(db, view, current(db, view), all_sources):
        pages[each.subject.casefold()].append(each)
    return {page[0].subject: page for _, page in sorted(pages.items(), key=lambda p: (p[0] != "you", p[0]))}


def _with_sources(
    db: sqlite3.Connection, view: View, known: Sequence[Known], all_sources: bool
) -> list[Known]:
    """Return the notes by heading, each with its source. One with a quote gets it only with `all_sources`."""
    traced = (each.note for each in known if all_sources or not field_of(each.note, QUOTE))
    cited = queries.by_keys(db, (key for note in traced for key in note.sources[:3]))
    said = {message.key: message for message in cited if message.role == USER and view.allows(message.scope)}
    return [
        replace(each, source=source) if source else each
        for each in sorted(known, key=lambda each: list(HEADINGS).index(each.heading))
        for source in [next(filter(None, map(said.get, each.note.sources)), None)]
    ]


def names_of(page: Iterable[Known]) -> list[str]:
    """Return the other names of a page's subject."""
    return list(dict.fromkeys(name for each in page for name in Note.of(each.note, "names").names))


def matching(pages: Mapping[str, Sequence[Known]], words: str) -> dict[str, Sequence[Known]]:
    """Return the page of the subject that has this name, or else the notes that hold the words."""
    name, holds = words.strip().casefold(), holding(words)
    named = {subject: page for subject, page in pages.items() if name == subject.casefold()}
    found = {
        subject: [
            each
            for each in page
            if name in map(str.casefold, names)
            or holds(" ".join([subject, each.heading, *(n.text for n in (each.note, *each.corrections))]))
        ]
        for subject, page in ({} if named else pages).items()
        for names in [names_of(page)]
    }
    return named or {subject: page for subject, page in found.items() if page}


def under_headings(page: Iterable[Known]) -> dict[str, list[Known]]:
    found = defaultdict(list)
    for each in page:
        found[HEADINGS[each.heading]].append(each)
    return dict(found)
