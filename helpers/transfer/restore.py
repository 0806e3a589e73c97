"""Restores an export. It adds what the store lacks, and retires the notes that this has overtaken."""

import sqlite3
from dataclasses import replace
from typing import Any

from ..base.data import get_text, with_data, with_sources
from ..base.model import MESSAGE, NOTE, REPLACED_BY, Entry, Row
from ..base.text import counted, digest
from ..notes import noticing
from ..store import counts, entries, forgotten, imports, outbox, queries, shared, state, usage
from . import admission, export_file, records
from .admission import Duplicates, is_live
from .run import Run
from .sources import Source

_UNDER_WAY = "It was on its way to Honcho when it was exported."


def restore(run: Run, source: Source) -> None:
    stream = records.read(source, run.reached)
    restoring = _Restoring(run, export_file.exported_at(next(stream, None)))
    items = export_file.items(run, source, stream)
    for batch in admission.batches(items, lambda item: item.entry.text if isinstance(item, Row) else ""):
        with run.writing() as db:
            last_row = counts.last_row(db)
            restoring.put_entries(db, [item for item in batch if isinstance(item, Row)])
            for item in (each for each in batch if not isinstance(each, Row)):
                restoring.put_other(db, item)
            # The export brings the notes of its messages, as its user has left them.
            noticing.skip(db, last_row)
    restoring.retire_overtaken()
    if restoring.unsent:
        unsent = counted(restoring.unsent, "entry", "entries")
        run.tally.remarks.append(f"{unsent} had not reached Honcho. Uploading the backlog sends them.")


class _Restoring:
    def __init__(self, run: Run, exported: str) -> None:
        self._run = run
        self._exported = exported
        self._chats = run.store.read(queries.distinct, queries.EVERYTHING, "chat", archived=None)
        #: The export's keys in those chats, so far.
        self._arriving: set[str] = set()
        self._copies: dict[tuple[str, bool], Duplicates] = {}
        #: For a message that this store holds under another key: that key.
        self._keys_here: dict[str, str] = {}
        #: The entries other than messages that this restore has added.
        self._added: set[str] = set()
        #: The notes that the store holds, and that the export has as history.
        self._overtaken: list[Entry] = []
        self._has_news = False
        self.unsent = 0

    def put_entries(self, db: sqlite3.Connection, rows: list[Row]) -> None:
        arriving = [row.entry for row in rows]
        self._arriving.update(entry.key for entry in arriving if entry.scope.chat in self._chats)
        known = queries.known_keys(db, (entry.key for entry in arriving), set_aside=False)
        new = [entry for entry in arriving if not (entry.key in known or self._has_duplicate(db, entry))]
        self._run.tally.known += len(arriving) - len(new)
        archived = {row.entry.key for row in rows if row.archived}
        new = [with_sources(entry, self._keys_here) for entry in new]
        added = admission.Gate(db, self._run).admit(new, archived)
        self._added.update(entry.key for entry in added if entry.kind != MESSAGE)
        self._has_news |= bool(added)
        self._overtaken += (e for e in arriving if e.kind == NOTE and e.key in known and e.key in archived)

    def retire_overtaken(self) -> None:
        """Archive the notes that were replaced or ended since an earlier export brought them."""
        # An export with nothing new is older than the store, where the user may have restored a note.
        with self._run.writing() as db:
            for theirs in self._overtaken if self._has_news else ():
                fate = {name: value for name in (REPLACED_BY, "ended") if (value := get_text(theirs, name))}
                for own in queries.select(db, queries.EVERYONE, key=theirs.key, text=theirs.text):
                    if REPLACED_BY not in fate or fate[REPLACED_BY] in self._added:
                        entries.update(db, Row(own), Row(with_data(own, **fate), archived=True))
                        imports.add(db, self._run.number(db), [own.key], is_retired=True)

    def put_other(self, db: sqlite3.Connection, item: outbox.Row | dict[str, Any]) -> None:
        if isinstance(item, outbox.Row):
            self._put_delivery(db, replace(item, key=self._keys_here.get(item.key, item.key)))
        elif item["type"] == "forgotten":
            forgotten.adopt(db, [item["mark"]])
        elif item["type"] == "change":
            self._put_change(db, item)
        elif item["type"] == "usage":
            usage.restore(db, item["day"], item["what"], item["amount"], item["cost"])
        else:
            _put_state(db, item["key"], item["value"])

    def _has_duplicate(self, db: sqlite3.Connection, entry: Entry) -> bool:
        """Return whether a message was captured live in one store, and imported in the other."""
        chat, was_live = entry.scope.chat, is_live(entry.key)
        if entry.kind != MESSAGE or chat not in self._chats:
            return False
        if (chat, was_live) not in self._copies:
            stored = (each for each in admission.messages_in(db, chat) if is_live(each.key) != was_live)
            self._copies[chat, was_live] = Duplicates(self._run.caller, stored, self._arriving)
        copy = self._copies[chat, was_live].take(entry.role, entry.text, entry.time - admission.SLACK)
        if copy and (key := admission.adopt(db, copy, entry.key)) != entry.key:
            self._keys_here[entry.key] = key
        return copy is not None

    def _put_change(self, db: sqlite3.Connection, record: dict[str, Any]) -> None:
        """Queue an edit or a forget again, so that the log's older revision does not undo it."""
        key, place, base = record["key"], record["workspace"], record["base"]
        is_owed = forgotten.has(db, key) if record["is_gone"] else key in self._added
        is_outline = isinstance(base.get("text", []), list) and isinstance(base.get("data", {}), dict)
        if is_owed and is_outline and shared.get(db, key, place) == shared.Shared(key, place):
            fields = {name: record[name] for name in ("revision", "base", "edited", "corrects", "is_gone")}
            shared.put(db, shared.Shared(key, place, is_due=True, wipes=record["is_gone"], **fields))

    def _put_delivery(self, db: sqlite3.Connection, row: outbox.Row) -> None:
        if not row.key:
            # A deletion that Honcho is still owed, which must not be ordered anew by every import.
            once = "restored:" + digest(self._exported, repr(row))
            if not state.get(db, once):
                state.put(db, once, True)
                outbox.add_delivery(db, replace(row, state=outbox.QUEUED))
        elif not queries.known_keys(db, [row.key]):
            return
        elif row.state in (outbox.SENT, outbox.REJECTED, outbox.TAKEN):
            outbox.add_delivery(db, row)
        elif row.may_have_arrived:
            # Set aside: a retry first asks Honcho what it has, and forgetting knows to look there.
            outbox.add_delivery(db, replace(row, state=outbox.REJECTED, detail=_UNDER_WAY))
        else:
            self.unsent += not outbox.for_keys(db, [row.key])


def _put_state(db: sqlite3.Connection, key: str, value: object) -> None:
    held = state.get(db, key)
    # The higher lesson number stands, as chats of either store may cite the numbers below it.
    if held is None or (key.startswith("lessons:") and isinstance(value, int) and value > held):
        state.put(db, key, value)
