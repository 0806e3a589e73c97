"""Reads a workspace's log to its end, and applies to the store what other machines have changed."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..base import kinds
from ..base.data import get_text, with_data
from ..base.errors import BadInput, Problem
from ..base.model import LESSON, MESSAGE, NOTE, NOTICED, REPLACED_BY, Entry, Row
from ..base.text import clip, storable
from ..entries import editing
from ..entries.transaction import Transaction
from ..intake import intake
from ..notes import notes
from ..remote import addresses, log, wire
from ..remote.log import Gone, News, Revision
from ..store import cursors, entries, erasures, forgotten, outbox, queries, shared, state
from ..store.cursors import Cursor
from ..store.shared import Shared
from ..transfer import builtin_copies, export_file
from ..work import lessons
from . import first_release, merging
from .merging import Form
from .workspace import Workspace

_AT_ONCE = 200


@dataclass(slots=True)
class Changes:
    """All that a workspace's log says beyond this machine's cursor."""

    cursor: Cursor
    #: This machine has not read the log before.
    is_first: bool
    #: The revisions that this machine sent, and that count.
    own: dict[str, Revision] = field(default_factory=dict)
    #: The latest revision of each entry, with the id of its message.
    theirs: dict[str, tuple[Revision, str]] = field(default_factory=dict)
    gone: dict[str, None] = field(default_factory=dict)
    #: For each session with new messages: the key of the last, or "" if another machine wrote any.
    news: dict[str, str] = field(default_factory=dict)
    #: These three are as in `status.Record`.
    write_ups: dict[str, str] = field(default_factory=dict)
    machines: dict[str, tuple[str, float]] = field(default_factory=dict)
    aside: dict[str, str] = field(default_factory=dict)


def read_log(space: Workspace) -> Changes:
    """Return what the log says beyond this machine's cursor."""
    store, own_origin = space.store, space.store.identity(space.clock()).origin
    cursor = store.read(cursors.get, space.place, space.log)
    found = Changes(cursor or Cursor(), is_first=cursor is None)
    heads: dict[str, shared.Shared] = {}
    for page in space.pages(space.log, found.cursor):
        if page.start < found.cursor.position:
            with store.writing() as db:
                # The workspace may have been made anew.
                state.put(db, addresses.IDENTITY + space.place, 0.0)
                shared.start_over(db, space.place)
                cursors.advance(db, space.place, space.log, Cursor())
        with store.reading() as db:
            for message in page.messages:
                if origin := clip(storable(message.metadata.get(wire.ORIGIN, "")), 40):
                    name = clip(storable(message.metadata.get(log.MACHINE, "")), 60)
                    found.machines[origin] = (name, message.time)
                    found.write_ups[origin] = clip(storable(message.metadata.get(log.WRITE_UPS, "")), 40)
                try:
                    change = log.read(message)
                except BadInput as fault:
                    found.aside[message.id] = str(fault)
                    continue
                if isinstance(change, Revision) and change.key not in heads:
                    heads[change.key] = shared.get(db, change.key, space.place)
                _keep_latest(found, heads, change, message.id, is_own=origin == own_origin)
        last = page.messages[-1].id if page.messages else found.cursor.last
        found.cursor = Cursor(page.start + len(page.messages), last)
        space.run.advance(0)
    return found


def read_again(space: Workspace) -> Changes:
    """Return the latest revision of each entry that a restore has changed back, and that was edited since.

    The edit is merged with it, or it would overwrite what the restore took away on this machine alone.
    """
    found = Changes(Cursor(), is_first=False)
    edited = space.store.read(shared.edited_after_restore, space.place, wire.BATCH_SIZE)
    latest = {row.key: row.revision for row in edited}
    for message in space.ask(lambda api: api.messages(space.log, list(latest), log.ENTRY)) if latest else ():
        with suppress(BadInput):
            change = log.read(message)
            if isinstance(change, Revision) and change.revision == latest.get(change.key):
                found.theirs.setdefault(change.key, (change, message.id))
    return found


def _keep_latest(
    found: Changes, heads: dict[str, shared.Shared], change: log.Change, message_id: str, *, is_own: bool
) -> None:
    match change:
        case Revision() if change.revision > (head := heads[change.key]).revision:
            heads[change.key] = replace(head, revision=change.revision, is_sent=False)
            if is_own and head.is_sent and change.revision == head.revision + 1:
                found.own[change.key] = change
            elif change.key in found.theirs and found.theirs[change.key][0].corrects:
                found.theirs[change.key] = (replace(change, corrects=True), message_id)
            else:
                found.theirs[change.key] = (change, message_id)
        case Revision() if change.key in found.gone:
            found.theirs[change.key] = (change, message_id)
        case Gone():
            for key in change.gone:
                found.theirs.pop(key, None)
                found.gone[key] = None
        case News():
            for session, key in change.sessions.items():
                is_mine = is_own and found.news.get(session, key)
                found.news[session] = key if is_mine or found.is_first else ""


class Incoming:
    """Applies one reading of the log to the store."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._store = space.store
        self._tally = space.run.tally
        self._has_lost_words = self._has_unpublished = False
        #: One of each person's and project's lessons that came.
        self._lessons: dict[tuple[str, str], Entry] = {}

    def apply(self, changes: Changes) -> None:
        """Apply the changes, safely also twice. Forgets come last, as a note may have left its sources."""
        if not (changes.own or changes.theirs or changes.gone):
            return
        self._store.fold()
        with self._store.writing() as db:
            for revision in changes.own.values():
                self._confirm_own(db, revision)
            known = queries.known_keys(db, changes.theirs)
            self._has_unpublished = shared.has_unpublished(db, NOTE)
        # New entries first, as a change may name one.
        arriving = sorted(changes.theirs.values(), key=lambda pair: pair[0].key in known)
        for start in range(0, len(arriving), _AT_ONCE):
            with self._store.writing() as db:
                for revision, name in arriving[start : start + _AT_ONCE]:
                    try:
                        self._merge_theirs(db, revision, is_gone=revision.key in changes.gone)
                    except BadInput as fault:
                        changes.aside[name] = str(fault)
                self._finish(db)
        with self._store.writing() as db:
            self._forget(db, list(changes.gone))
            for lesson in self._lessons.values():
                lessons.renumber(self._transaction(db, lesson))
            self._finish(db)

    def _finish(self, db: sqlite3.Connection) -> None:
        if self._has_lost_words:
            editing.erase(self._store, db)
        self._has_lost_words = False

    def _confirm_own(self, db: sqlite3.Connection, revision: Revision) -> None:
        """Note that the log holds a revision of this machine's."""
        if found := queries.get(db, revision.key):
            row, base = shared.get(db, revision.key, self._space.place), merging.outline(revision.entry)
            is_changed = merging.outline(merging.form(found)) != base
            if is_changed or (row.corrects and not revision.corrects):
                row = replace(row, is_due=True)
            else:
                row = replace(row, is_due=False, edited=0, corrects=False)
            wipes = row.wipes or revision.corrects
            row = replace(row, is_sent=False, is_restored=False, wipes=wipes)
            shared.put(db, replace(row, revision=revision.revision, base=base))

    def _merge_theirs(self, db: sqlite3.Connection, revision: Revision, *, is_gone: bool) -> None:
        """Merge another machine's revision with what this machine has changed."""
        row, kind = shared.get(db, revision.key, self._space.place), revision.entry.get("kind")
        is_message = kind == MESSAGE
        if is_gone or forgotten.has(db, row.key):
            # A message may merely have expired here, which is no reason for others to forget it.
            if is_gone or row.is_gone or not is_message:
                shared.put(db, Shared(row.key, row.place, is_due=True, is_gone=True, wipes=True))
            return
        if revision.revision <= row.revision - row.is_restored:
            return
        old = queries.get(db, row.key)
        is_same_person = is_message or (old and old.entry.scope.person == revision.entry.get("person"))
        if old and not (old.entry.kind == kind and is_same_person):
            raise BadInput("its key is another entry's")
        arrived = None if is_message else self._checked(revision.entry)
        if arrived is None and not is_message:
            self._tally.left_out += 1
            return
        theirs = merging.form(arrived) if arrived else merging.marks(row.key, revision.entry.get("data"))
        edited = max(row.edited, shared.get(db, row.key, "").edited)
        shared.remove(db, Shared(row.key, ""))
        # Without a revision in common, only an edit made here is known to be news.
        merged, lost = theirs, ""
        if old and (row.base or edited):
            mine = merging.form(old)
            merged, lost = merging.merge(row.base, mine, theirs, is_mine_later=edited > revision.edited)
        # A revision of this machine's that lost may hold the corrected words.
        corrects = row.corrects or (row.is_sent and revision.corrects)
        is_due = merged != theirs or corrects
        settled = replace(
            row, revision=revision.revision, base=merging.outline(theirs), is_sent=False, is_restored=False
        )
        if arrived:
            first_release.drop_copy(self._space, db, arrived.entry)
        if old:
            self._change(db, old, _row(old, merged), theirs)
            if revision.corrects:
                entries.mark_erased(db, row.key)
                self._has_lost_words = True
        elif arrived:
            self._add(db, arrived)
        shared.put(db, replace(settled, edited=edited * is_due, is_due=is_due, corrects=corrects))
        if old and arrived:
            if lost and kind in (NOTE, LESSON):
                editing.keep_history(db, replace(_row(old, merged).entry, text=lost), row.place)
            self._keep_later_replacement(db, old, arrived)
        elif arrived and self._has_unpublished and arrived.entry.kind == NOTE and not arrived.archived:
            view = self._store.view(arrived.entry.scope)
            notes.reconcile_synced(
                db, view, arrived.entry, lambda other: not shared.is_published(db, other.key)
            )
        if arrived and arrived.entry.kind == LESSON:
            self._lessons[arrived.entry.scope.person, arrived.entry.scope.project] = arrived.entry

    def _checked(self, fields: Form) -> Row | None:
        scope = self._space.caller.scope
        # An isolated project's workspace holds nothing else.
        fields = {**fields, "project": scope.project, "isolated": True} if scope.isolated else fields
        if fields.get("kind") not in kinds.where(lambda kind: kind.is_shared):
            raise BadInput("this version does not know its kind of entry")
        try:
            return export_file.entry(fields, self._space.run)
        except Problem as fault:
            raise BadInput(str(fault)) from None

    def _add(self, db: sqlite3.Connection, new: Row) -> None:
        entries.add(db, new.entry)
        shared.remove(db, Shared(new.entry.key, ""))
        if new.archived:
            entries.archive(db, new.entry.key)
        self._note_as_taken(db, new)
        self._tally.count([new.entry], self._space.run.now)

    def _change(self, db: sqlite3.Connection, old: Row, new: Row, theirs: Form) -> None:
        if old == new:
            return
        self._tally.changed += 1
        is_reworded = (old.entry.text, old.archived) != (new.entry.text, new.archived)
        if is_reworded and (new.entry.text, new.archived) != (theirs["text"], theirs["archived"]):
            self._transaction(db, new.entry).rewrite(old, new)
            return
        if is_reworded:
            # The other machine sees to the copy among Honcho's conclusions, unless this one has written one.
            rows = outbox.for_keys(db, [old.entry.key])
            outbox.remove(db, (row for row in rows if row.state == outbox.TAKEN))
            forgotten.add(db, [forgotten.note_mark(old.entry.text)])
            if old.entry.kind == NOTE and old.entry.text != new.entry.text:
                forgotten.add(db, [forgotten.statement_mark(old.entry)])
                erasures.withhold(db, old.entry.sources)
        editing.change(db, old, new, None)
        self._note_as_taken(db, new)

    def _note_as_taken(self, db: sqlite3.Connection, row: Row) -> None:
        """Keep it out of the backlog, as the other machine has written its conclusion."""
        is_uploaded = kinds.of(row.entry.kind).upload == outbox.ADD_CONCLUSION and row.entry.author != NOTICED
        if is_uploaded and not row.archived:
            peer = replace(self._space.caller, scope=row.entry.scope).peer
            outbox.note_taken(db, self._space.destination, row.entry.key, peer)

    def _keep_later_replacement(self, db: sqlite3.Connection, mine: Row, theirs: Row) -> None:
        """Keep the later note current where two machines have each replaced one note by their own."""
        keys = {get_text(row.entry, REPLACED_BY) for row in (mine, theirs) if row.archived}
        rivals = queries.select(db, queries.EVERYTHING, key=keys)
        if len(rivals) == 2:
            earlier, later = sorted(rivals, key=lambda note: (note.time, note.key))
            editing.supersede(db, self._store.view(later.scope), earlier, later)

    def _forget(self, db: sqlite3.Connection, gone: list[str]) -> None:
        if not (gone := [key for key in gone if not forgotten.has(db, key)]):
            return
        derived, named = [entry.key for entry in queries.derived_from(db, gone)], set(gone)
        # The machine that forgot them deletes them from Honcho. This one checks that it has.
        erasures.queue_checks(db, rows := outbox.for_keys(db, gone))
        outbox.remove(db, (row for row in rows if row.session))
        # A note that went while its messages stay must not be made of them again.
        for note in (doomed := queries.by_keys(db, gone)):
            if note.kind == NOTE and note.sources and named.isdisjoint(note.sources):
                forgotten.add(db, [forgotten.statement_mark(note)])
        builtin_copies.queue_retellings(
            db, self._space.source.usr, self._store.view(self._space.caller.scope), doomed
        )
        self._tally.forgotten += editing.remove(self._store, db, gone, everywhere=False)[0]
        self._tally.forgotten += editing.remove(self._store, db, derived)[0]
        forgotten.add(db, gone)
        self._has_lost_words = True

    def _transaction(self, db: sqlite3.Connection, entry: Entry) -> Transaction:
        source = self._space.source
        return Transaction(self._store, db, intake.maker_of(entry, source), source, self._space.clock())


def _row(old: Row, merged: Form) -> Row:
    """Return the stored entry with those of the merged fields that an edit can change."""
    entry = old.entry
    if entry.kind == MESSAGE:
        kept = {name: value for name, value in entry.data.items() if name not in shared.MARKS}
        return replace(old, entry=with_data(replace(entry, data=kept), **merged["data"]))
    changes = {name: merged[name] for name in ("text", "time", "role", "data")}
    scope = replace(entry.scope, project=merged["project"], chat=merged["chat"])
    return Row(replace(entry, scope=scope, **changes), merged["archived"])
