"""Carries out a person's edits of one entry, which is named by its key."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..base import kinds
from ..base.data import with_data, without_data
from ..base.errors import BadInput
from ..base.model import MESSAGE, NOTE, USER, Entry, Row
from ..base.text import clip, day
from ..entries import editing
from ..entries.transaction import Transaction, Transactions
from ..intake import intake
from ..intake.caller import Caller
from ..store import entries, erasures, queries
from ..store.outbox import Place
from . import days, history, notes, review, wordings
from .about import YOU, subject_of
from .note import AMOUNT, Note
from .noticing import Noticing


@dataclass(frozen=True)
class Editor:
    """Rewords, pins and moves entries for the user, and undoes changes to the notes."""

    _transactions: Transactions
    _noticing: Noticing
    #: Is told the action and the note's key, whenever one of `history.ACTIONS` was taken.
    _acted: Callable[[str, str], object]

    def find(self, caller: Caller, key: str) -> Entry:
        with self._transactions.reading(caller) as tx:
            return _live(tx, key)

    def reword(self, caller: Caller, key: str, text: str, note_type: str = "") -> Entry:
        """Give a note, a chat's note or a message new words. A note then dates from now."""
        with self._transactions.writing(caller, is_correction=True) as tx:
            old = _live(tx, key)
            if kinds.of(old.kind).has_form:
                raise BadInput(f"Nothing was saved: a {old.kind} is edited under its own heading.")
            new = replace(old, text=editing.checked(intake.maker_of(old, tx.source), old, text))
            if old.kind == NOTE:
                new = dated_anew(old, new, tx.now)
            if old.kind == NOTE and note_type:
                new = with_data(new, type=notes.checked_type(note_type))
            new = tx.rewrite(Row(old), Row(new)).entry
            if (new.kind, new.role) == (MESSAGE, USER) and new.key != old.key:
                self._noticing.notice(tx.db, new, wordings.statements(new.text, new.time))
            return new

    def pin(self, caller: Caller, key: str, pinned: bool) -> Entry:
        with self._transactions.writing(caller, is_correction=True) as tx:
            if (note := _live(tx, key)).kind != NOTE:
                raise BadInput("Nothing was changed: only notes and lessons can be pinned.")
            return tx.rewrite(Row(note), Row(with_data(note, pinned=pinned))).entry

    def act(self, caller: Caller, action: str, key: str) -> str:
        """Take one of `history.ACTIONS` on a note, and return a sentence that says what holds now."""
        if action not in history.ACTIONS:
            raise BadInput(f"Nothing was changed: choose one of {', '.join(history.ACTIONS)}.")
        with self._transactions.writing(caller, is_correction=True) as tx:
            said = _act(tx, action, key)
            # Open chats are briefed anew.
            tx.store.new_epoch()
        self._acted(action, key)
        return said

    def changes(self, caller: Caller) -> list[history.NoteChange]:
        with self._transactions.reading(caller) as tx:
            return list(history.changes(tx.db, tx.view))

    def rename(self, caller: Caller, old: str, new: str) -> str:
        """Give a subject another name, which merges it with a subject of that name. Return that name."""
        old = old.strip()
        if old.casefold() == YOU.casefold():
            raise BadInput("Nothing was changed: your own page keeps its name. Move single notes instead.")
        with self._transactions.writing(caller, is_correction=True) as tx:
            every = queries.select(tx.db, tx.view, kind=NOTE, archived=None)
            page = [note for note in every if subject_of(note).casefold() == old.casefold()]
            if not page:
                raise BadInput(f"Nothing was changed: there is no subject “{clip(old, 60)}”.")
            name = _subject_spelling(tx, new, besides=old)
            # Requests that use the old name still find the page.
            former = [subject_of(page[0])] * (name.casefold() != old.casefold())
            for note in page:
                _file_under(tx, note, name, [*former, *Note.of(note).names])
            return name

    def move(self, caller: Caller, key: str, subject: str) -> Entry:
        """File one note under a subject."""
        with self._transactions.writing(caller, is_correction=True) as tx:
            note, name = _live(tx, key), _subject_spelling(tx, subject.strip() or YOU)
            if note.kind == NOTE and name.casefold() != subject_of(note).casefold():
                _file_under(tx, note, name, [])
            return _live(tx, key)

    def waiting(self, caller: Caller) -> list[review.Waiting]:
        """Return the corrections and the rules that wait for the person."""
        self._transactions.store.fold()
        with self._transactions.reading(caller) as tx:
            return review.for_the_user(tx.db, tx.view)

    def forget_conclusion(self, caller: Caller, text: str) -> None:
        """Forget one of Honcho's own conclusions, which is not stored here as an entry."""
        if (destination := caller.destination) is None:
            raise BadInput("Nothing was forgotten: Honcho is not in use.")
        with self._transactions.writing(caller, is_correction=True) as tx:
            erasures.remove_conclusions(tx.db, Place(destination, "", caller.peer), [text])
            editing.erase(tx.store, tx.db)


def dated_anew(old: Entry, note: Entry, now: float) -> Entry:
    """Return a note that a person has edited, dated from now if its words have changed."""
    if note.text == old.text:
        return note
    if days.absolute(old.text, now)[0] == old.text:
        # A "tomorrow" that this edit brings counts from today.
        text, dates = days.absolute(note.text, now, is_rule=notes.is_rule(old))
        note = with_data(replace(note, text=text), **dates) if text != note.text else note
    # An amount without a day of its own stays on the day it was said.
    is_undated = notes.type_of(note) == AMOUNT and not Note.of(note, "on").on
    return replace(with_data(note, on=day(note.time)) if is_undated else note, time=max(now, note.time))


def _act(tx: Transaction, action: str, key: str) -> str:
    if action in (history.ACCEPT, history.REJECT):
        settled = review.settle(tx.db, tx.view, key, accept=action == history.ACCEPT)
        if action == history.ACCEPT and settled.old and settled.note.data.get(notes.ENDS):
            return f"Accepted. This no longer holds: {clip(settled.old.text, 200)}"
        verdict, note = ("Accepted", settled.note) if action == history.ACCEPT else ("Rejected", settled.old)
        return f"{verdict}. The note reads: {clip(note.text, 200)}" if note else "Rejected. It is no rule."
    if back := history.undo(tx, key) if action == history.UNDO else [history.bring_back(tx, key)]:
        return f"This holds again: {' '.join(clip(note.text, 200) for note in back)}"
    return "Undone. The note is in the history, from where it can be brought back."


def _subject_spelling(tx: Transaction, name: str, besides: str = "") -> str:
    """Return a subject's name as it may be kept, in the spelling that other notes have for it."""
    if not (name := Note.from_data({"subject": tx.clean(name)}).subject):
        raise BadInput("Nothing was changed: give the subject a name.")
    known = (YOU, *filter(None, queries.distinct(tx.db, tx.view, "subject", kind=NOTE)))
    return next((each for each in known if each.casefold() == name.casefold() != besides.casefold()), name)


def _file_under(tx: Transaction, note: Entry, subject: str, names: list[str]) -> None:
    named = with_data(note, subject=subject, names=list(dict.fromkeys(names)))
    filed = without_data(note, "subject", "names") if subject == YOU else named
    entries.set_data(tx.db, note.key, filed.data)
    tx.store.new_epoch()


def _live(tx: Transaction, key: str) -> Entry:
    for entry in queries.select(tx.db, tx.view, key=key):
        return entry
    raise BadInput("That entry is no longer in memory.")
