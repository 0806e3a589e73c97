"""The one way to change or withdraw an entry."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence

from ..base.model import Entry
from ..store import forgotten, outbox
from ..store.outbox import Place


def withdraw(
    db: sqlite3.Connection,
    doomed: Sequence[Entry],
    *,
    replaced: bool = False,
    known: set[Place] | None = None,
) -> set[Place]:
    """Take entries out of the outbox, and queue their erasure wherever they may have arrived."""
    texts = {entry.key: entry.text for entry in doomed}
    rows = outbox.for_keys(db, texts)
    outbox.remove(db, rows)
    by_place: dict[Place, list[outbox.Row]] = defaultdict(list)
    for row in rows:
        if row.may_have_arrived:
            by_place[row.place].append(row)
    for place, arrived in by_place.items():
        # Not before the server has finished with a request that may still be under way.
        due = max(row.due for row in arrived)
        if not place.session:
            marks = [forgotten.note_mark(texts[row.key]) for row in arrived]
            forgotten.add(db, marks)
            outbox.queue_order(db, place, outbox.ERASE, {"notes": marks, "replaced": replaced}, due)
        elif due or place not in (known or ()):
            forgotten.add(db, [forgotten.session_mark(place.destination, place.session)])
            outbox.queue_order(db, place, outbox.ERASE, {"session": place.session}, due)
    return set(by_place)
