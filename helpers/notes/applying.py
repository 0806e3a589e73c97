"""Applies a write-up's checked changes to the store, within the caller's transaction."""

import sqlite3
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..base.data import with_data
from ..base.model import (
    ASSISTANT,
    CHAT_NOTE,
    COMPANION,
    DRAWN,
    FROM,
    NOTE,
    NOTICED,
    PAGE,
    SAVED,
    SOURCES,
    USER,
    Entry,
)
from ..base.prompts import phrase
from ..base.text import day, digest, one_line
from ..entries import editing
from ..intake import intake
from ..settings.source import SettingsSource
from ..store import entries, outbox, queries, written
from ..store.scope import View
from ..store.store import add
from ..store.terms import every_word
from . import notes, wordings
from .batches import Stretch
from .changes import ADD, CONFIRM, END, REPLACE, Change, Citation
from .note import AMOUNT, ENDED, Note

#: What a change did that waits for the user, beside a note that they saved or pinned.
PROPOSE = "propose"
KEY_LENGTH = 20


@dataclass(frozen=True, slots=True)
class Applied:
    """One thing that a write-up did: ADD, REPLACE, END, CONFIRM or PROPOSE."""

    did: str
    #: The user's words that it did it for.
    source: Citation
    new: Entry | None = None
    old: Entry | None = None


@dataclass(frozen=True)
class Applier:
    """Applies the changes of one write-up to the notes."""

    _db: sqlite3.Connection
    _view: View
    _source: SettingsSource
    #: The note that this write-up has put in the place of each older one.
    _successors: dict[str, Entry] = field(default_factory=dict)
    _seen: Counter[str] = field(default_factory=Counter)

    def drop_unchecked(self, keys: set[str], shown: Container[str]) -> None:
        """Archive what was only noticed or guessed in these messages, unless the model was shown it."""
        for note in queries.select(self._db, self._view, kind=NOTE, link=(SOURCES, keys)):
            if notes.is_unchecked(note) and note.key not in shown:
                editing.archive(self._db, note)

    def apply(self, change: Change) -> list[Applied]:
        applied = self._apply(change)
        # The user's own words have now said what the agent's correction of these notes proposed.
        settled = [each.old.key for each in applied if each.old]
        for note in queries.select(self._db, self._view, kind=NOTE, link=(notes.CORRECTS, settled)):
            if notes.is_agents(note):
                editing.archive(self._db, note)
        return applied

    def _apply(self, change: Change) -> list[Applied]:
        source, message = change.source, change.source.message
        olds = [live for old in change.olds if (live := self._live(old, message))]
        if change.do == CONFIRM:
            for old in olds:
                if notes.is_unchecked(old):
                    # With a quote and its earlier time, it would mark its earlier messages as read.
                    dated = replace(old, time=max(old.time, message.time))
                    editing.update(self._db, old, with_data(dated, quote=source.quote))
                notes.confirm(self._db, old, with_data(old, sources=[message.key]))
            return [Applied(CONFIRM, source, old) for old in olds]
        # What the user has said since stands, when an older chat is read late.
        later = [old for old in olds if self._is_later(old, message)]
        if change.do == END:
            self._keep_history(change.outdates, Note(ended=day(message.time)))
            return [done for old in olds if old not in later and (done := self._end(old, source))]
        if later:
            self._keep_history([source, *change.outdates], Note(replaced_by=later[0].key))
            return []
        return [] if self._was_undone(change) else self._put(change, olds)

    def add_chat_note(self, stretch: Stretch, fields: Mapping[str, str], *, is_noted: bool) -> None:
        first, last = stretch.messages[0], stretch.messages[-1]
        rest = (f"{phrase(f'written.{name}')}: {text}" for name, text in fields.items() if name != "about")
        text = "\n\n".join([fields["about"], *rest])
        data: dict[str, object] = {**fields, **({written.SINCE: first.time} if is_noted else {})}
        data[SOURCES] = [each.key for each in (*stretch.messages, *stretch.earlier)]
        key = digest(CHAT_NOTE, first.key, last.key, str(is_noted), length=KEY_LENGTH)
        # It takes the place of a weak model's note, or of 0.2.0's, that ends with these messages.
        for old in queries.select(self._db, self._view, kind=CHAT_NOTE, link=(SOURCES, last.key)):
            if is_noted and written.SINCE not in old.data and old.time <= last.time:
                editing.archive(self._db, old)
        scope = intake.maker_of(last, self._source).scope
        chat_note = Entry(key, CHAT_NOTE, text, last.time, scope, ASSISTANT, session=last.session, data=data)
        entries.add(self._db, chat_note)

    def _put(self, change: Change, olds: Sequence[Entry]) -> list[Applied]:
        source, note = change.source, change.note
        guarded = [old for old in olds if _is_users(old)]
        kin = (each for each in map(Note.of, olds) if each.subject.casefold() == note.subject.casefold())
        names = dict.fromkeys([*note.names, *(name for each in kin for name in each.names)])
        doubted = [*(old.key for old in guarded), *(Note.of(old).corrects for old in olds)]
        note = replace(note, names=tuple(names), corrects=next(filter(None, doubted), ""))
        new = self._entry(source, change.text, note)
        new = with_data(new, **{wordings.LOCAL: change.is_local}) if new.scope.project else new
        twin = notes.twin_of(self._db, self._view, new)
        # A replacement in the same words may change where the note holds, and how it is briefed.
        if twin and twin in olds and twin not in guarded and _reach(twin) != _reach(new):
            twin = None
        if twin:
            notes.confirm(self._db, twin, new)
        elif not self._add(new):
            return []
        kept = twin or new
        replaced = [old for old in olds if old not in guarded and old.key != kept.key]
        for old in replaced:
            editing.supersede(self._db, self._view, old, kept)
            self._successors[old.key] = kept
        self._keep_history(change.outdates, Note(replaced_by=kept.key))
        if taken_over := [key for old in replaced for key in old.sources]:
            notes.confirm(self._db, kept, with_data(kept, sources=[*new.sources, *taken_over]))
        done = [Applied(REPLACE, source, kept, old) for old in replaced]
        done += [Applied(PROPOSE, source, kept, guarded[0])] if guarded and not twin else []
        return done or [Applied(CONFIRM if twin else ADD, source, kept)]

    def _end(self, old: Entry, source: Citation) -> Applied | None:
        if not _is_users(old):
            editing.archive(self._db, old, ended=day(source.message.time))
            return Applied(END, source, None, old)
        note = Note(subject=Note.of(old).subject, quote=source.quote, corrects=old.key)
        new = with_data(self._entry(source, one_line(source.quote), note), **{notes.ENDS: True})
        return Applied(PROPOSE, source, new, old) if self._add(new) else None

    def _keep_history(self, said: Sequence[Citation], fate: Note) -> None:
        """Keep words that were overtaken before they became a note as an archived one."""
        for source in said:
            old = self._entry(source, one_line(source.quote), replace(fate, quote=source.quote))
            if entries.add(self._db, old):
                editing.archive(self._db, old)

    def _entry(self, source: Citation, text: str, note: Note) -> Entry:
        """Return a note whose key follows from its message and its words, so every machine makes the same."""
        message = source.message
        name = digest(DRAWN, message.key, notes.wording(text), note.on)
        # One message may report the same amount twice.
        self._seen[name] += note.type == AMOUNT
        data = {**note.data, "author": DRAWN, SOURCES: [message.key]}
        data |= {COMPANION: message.companion} if message.companion else {}
        if message.kind == PAGE:
            data |= {notes.BY_AGENT: True, FROM: message.data.get(FROM)}
            message = replace(message, source_id="")
        key = digest(name, str(self._seen[name]), length=KEY_LENGTH)
        scope = intake.maker_of(message, self._source).scope
        return Entry(key, NOTE, text, message.time, scope, USER, "", message.session, message.source_id, data)

    def _add(self, note: Entry) -> bool:
        if notes.was_taken_back(self._db, self._view, note):
            return False
        # What is drawn from the backlog stays with it.
        is_sent = bool(outbox.for_keys(self._db, note.sources))
        return add(self._db, note, intake.maker_of(note, self._source).route(USER) if is_sent else None)

    def _live(self, old: Entry, message: Entry) -> Entry | None:
        """Return the note as it is now or, if an earlier message of the batch replaced it, its successor."""
        while (successor := self._successors.get(old.key)) and successor.sources[:1] != [message.key]:
            old = successor
        return next(iter(queries.select(self._db, self._view, key=old.key)), None)

    def _is_later(self, note: Entry, message: Entry) -> bool:
        """Return whether the note was last said after the message, and not by the agent in answer to it."""
        if notes.is_agents(note) and note.scope.chat == message.scope.chat != "":
            return False
        return any(each.time > message.time for each in (note, *queries.by_keys(self._db, note.sources)))

    def _was_undone(self, change: Change) -> bool:
        """Return whether the user has undone a note that was noticed in the words that the change quotes."""
        message, quoted = change.source.message, set(every_word(change.source.quote))
        return any(
            2 * len(own & quoted) > len(quoted) or (own <= quoted and notes.type_of(old) == change.note.type)
            for old in queries.select(self._db, self._view, link=(SOURCES, message.key), archived=True)
            if old.author == NOTICED and old.data.get(ENDED) and (own := set(every_word(old.text)))
        )


def _reach(note: Entry) -> tuple[object, ...]:
    return notes.type_of(note), bool(note.data.get("always")), bool(note.data.get(wordings.LOCAL))


def _is_users(note: Entry) -> bool:
    """Return whether the user saved or pinned the note, so that only they can hide it."""
    return notes.is_pinned(note) or (note.author == SAVED and not notes.is_agents(note))
