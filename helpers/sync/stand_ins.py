"""The notes, lessons and handoffs of a machine that keeps no log. Honcho holds only their words."""

import sqlite3
from dataclasses import replace

from ..base.data import with_data
from ..base.model import FROM_HONCHO, HANDOFF, LESSON, NOTE, RULE, USER, Entry
from ..base.text import digest, one_line
from ..entries import editing
from ..entries.statements import lifting
from ..entries.transaction import Transaction
from ..intake import intake
from ..store import dump, entries, forgotten, inventory, outbox, shared
from ..transfer.pull import Pull
from ..work import handoff_text, lesson_rating, lessons
from .channel import Channel


def take(channel: Channel, pull: Pull) -> None:
    """Make an entry of each conclusion that was written by hand, and drop those whose conclusion is gone."""
    found, is_whole = channel.ask(lambda gateway: gateway.list_conclusions(session_id=None, level="explicit"))
    scope, keys = channel.caller.scope, set()
    with channel.store.writing() as db:
        known = {
            person: inventory.wordings(db, person) for item in found if (person := pull.person(item.peer))
        }
        for item in sorted(
            (item for item in found if not item.session), key=lambda item: (item.time, item.id)
        ):
            if not (person := pull.person(item.peer)):
                continue
            caller = channel.run.caller_in(person, scope.project if scope.isolated else "", "")
            words = item.text.replace("<\u200b|", "<|")
            entry = _entry(Entry("", NOTE, intake.clean(caller, words), max(0, item.time), caller.scope))
            keys.add(entry.key)
            is_known = {one_line(words), one_line(entry.text)} & known[person] or forgotten.has(
                db, forgotten.note_mark(words)
            )
            if is_known or not (entry.text and caller.settings.enabled):
                continue
            if entry.kind == LESSON:
                tx = Transaction(channel.store, db, caller, channel.source, entry.time)
                entry = with_data(entry, id=lessons.next_id(tx, entry.scope.project))
            if entries.add(db, entry):
                note_as_taken(db, channel, entry)
                channel.run.tally.added += 1
                channel.run.tally.others += 1
        for key in held(channel, db) - keys if is_whole else ():
            _drop(channel, db, key)


def held(channel: Channel, db: sqlite3.Connection) -> set[str]:
    """The keys of those that stand on a conclusion in this workspace, and on nothing in its log."""
    rows = (
        row for kind in (NOTE, LESSON, HANDOFF) for row in inventory.of_kind(db, kind, f'"{FROM_HONCHO}"')
    )
    return {
        row.key
        for row in outbox.for_keys(db, (row["key"] for row in rows))
        if (row.state, row.destination.place) == (outbox.TAKEN, channel.place)
        and not shared.is_published(db, row.key)
    }


def give_way(channel: Channel, db: sqlite3.Connection, entry: Entry) -> None:
    """The entry itself has come."""
    key = _entry(entry).key
    if key != entry.key and (found := dump.entry(db, key)) and found[0].text == entry.text:
        _drop(channel, db, key)


def note_as_taken(db: sqlite3.Connection, channel: Channel, entry: Entry) -> None:
    peer = replace(channel.caller, scope=entry.scope).peer
    taken = (outbox.ADD_CONCLUSION, entry.key, peer, peer, 0, outbox.TAKEN, 1, 0, "")
    dump.add_delivery(db, outbox.Row(0, channel.destination, "", *taken))


def _drop(channel: Channel, db: sqlite3.Connection, key: str) -> None:
    outbox.remove(db, outbox.for_keys(db, [key]))
    if (row := shared.get(db, key, channel.place)).revision or row.is_sent:
        editing.remove(channel.store, db, [key])
    else:
        # It is not marked as forgotten, as that would take another machine's edit of it along.
        editing.erase(channel.store, db, [key])


def _entry(words: Entry) -> Entry:
    """Its form tells its kind, and its words give its key, so that every machine makes the same."""
    text, scope = words.text, words.scope
    key = digest(FROM_HONCHO, scope.person, scope.project * scope.isolated, one_line(text), length=20)
    entry = replace(words, key=key, kind=NOTE, role=USER, data={FROM_HONCHO: True})
    if "\n" in text and handoff_text.write(handoff_text.parse(text)) == text:
        return replace(entry, key=f"hf-{key[:7]}", kind=HANDOFF)
    if lesson_rating.split(text)[0] and "\n" not in text:
        return replace(entry, kind=LESSON)
    # Nothing says who wrote it, so it commands nothing.
    note_type = lifting.type_of(text)
    return with_data(entry, type="preference" if note_type == RULE else note_type or "fact")
