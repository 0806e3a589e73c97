"""Brings back a note that was replaced or ended."""

from dataclasses import replace

from ..base.errors import BadInput
from ..base.model import NOTE, OUTDATED_BY, OUTDATED_SPANS, REPLACED_BY, USER, Entry, Row
from ..entries import editing
from ..entries.transaction import Transaction
from ..intake import intake
from ..store import entries, queries
from .note import ENDED, Note


def bring_back(tx: Transaction, key: str) -> Entry:
    """Make an archived note current again, and return it. The note that holds its place is replaced by it."""
    found = queries.select(tx.db, tx.view, kind=NOTE, key=key, archived=True)
    if not found:
        raise BadInput("Nothing was changed: no replaced or ended note has that id.")
    old, back = found[0], _without(found[0], REPLACED_BY, ENDED)
    editing.change(tx.db, Row(old, archived=True), Row(back), intake.maker_of(back, tx.source).route(USER))
    seen, successor = {key}, Note.of(old).replaced_by
    # Its old words are true again, also where messages hold them.
    for message in queries.select(tx.db, tx.view, link=(OUTDATED_BY, successor)):
        entries.set_data(tx.db, message.key, _without(message, OUTDATED_BY, OUTDATED_SPANS).data)
    while successor not in seen and (later := queries.select(tx.db, tx.view, key=successor, archived=None)):
        seen.add(successor)
        if queries.select(tx.db, tx.view, key=successor):
            editing.supersede(tx.db, tx.view, later[0], back)
        successor = Note.of(later[0]).replaced_by
    return back


def _without(entry: Entry, *names: str) -> Entry:
    return replace(entry, data={name: value for name, value in entry.data.items() if name not in names})
