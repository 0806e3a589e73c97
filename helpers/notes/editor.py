"""A person's edits of one entry, named by its key."""

from dataclasses import replace

from ..base import kinds
from ..base.data import with_data
from ..base.errors import BadInput
from ..base.model import MESSAGE, NOTE, USER, Entry, Row
from ..base.text import clip
from ..entries import editing
from ..entries.transaction import Transaction, Transactions
from ..intake import intake
from ..intake.caller import Caller
from ..store import erasures, queries
from ..store.outbox import Place
from . import history, notes, review, wordings
from .noticing import Noticing


class Editor:
    def __init__(self, transactions: Transactions, noticing: Noticing) -> None:
        self._transactions = transactions
        self._store = transactions.store
        self._noticing = noticing

    def find(self, caller: Caller, key: str) -> Entry:
        with self._transactions.reading(caller) as tx:
            return _live(tx, key)

    def reword(self, caller: Caller, key: str, text: str, note_type: str = "") -> Entry:
        """A note, a chat's note or a message, which keeps its date and its place."""
        with self._transactions.writing(caller, is_correction=True) as tx:
            old = _live(tx, key)
            if kinds.of(old.kind).has_form:
                raise BadInput(f"Nothing was saved: a {old.kind} is edited under its own heading.")
            new = replace(old, text=editing.checked(intake.maker_of(old, tx.source), old, text))
            if old.kind == NOTE and note_type:
                new = with_data(new, type=notes.checked_type(note_type))
            new = tx.rewrite(Row(old), Row(new)).entry
            if (new.kind, new.role) == (MESSAGE, USER) and new.key != old.key:
                self._noticing.notice(tx.db, new, wordings.statements(new.text, new.time))
            return new

    def pin(self, caller: Caller, key: str, pinned: bool) -> Entry:
        with self._transactions.writing(caller, is_correction=True) as tx:
            if (note := _live(tx, key)).kind != NOTE:
                raise BadInput("Only notes and lessons can be pinned.")
            return tx.rewrite(Row(note), Row(with_data(note, pinned=pinned))).entry

    def bring_back(self, caller: Caller, key: str) -> Entry:
        """Make a replaced or ended note current again, in the place of whatever has replaced it."""
        with self._transactions.writing(caller, is_correction=True) as tx:
            self._store.new_epoch()
            return history.bring_back(tx, key)

    def waiting(self, caller: Caller) -> list[review.Correction]:
        """Return the corrections that wait for the person."""
        self._store.fold()
        with self._store.reading() as db:
            return review.waiting(db, self._store.view(caller.scope))

    def settle(self, caller: Caller, key: str, *, accept: bool) -> str:
        """Accept or reject a correction, and return a sentence that says what holds now."""
        with self._store.writing() as db:
            settled = review.settle(db, self._store.view(caller.scope), key, accept=accept)
            # Open chats are briefed anew.
            self._store.new_epoch()
        self._transactions.wake()
        verdict, note = ("Accepted", settled.note) if accept else ("Rejected", settled.old)
        return f"{verdict}. The note reads: {clip(note.text, 200)}"

    def forget_conclusion(self, caller: Caller, text: str) -> None:
        """One of Honcho's own, which is no entry."""
        if (destination := caller.destination) is None:
            raise BadInput("Nothing was forgotten: Honcho is not in use.")
        with self._transactions.writing(caller, is_correction=True) as tx:
            erasures.remove_conclusions(tx.db, Place(destination, "", caller.peer), [text])
            editing.erase(self._store, tx.db)


def _live(tx: Transaction, key: str) -> Entry:
    for entry in queries.select(tx.db, tx.view, key=key):
        return entry
    raise BadInput("That entry is no longer in memory.")
