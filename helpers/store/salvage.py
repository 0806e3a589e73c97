"""Rebuilds a damaged store from what can still be read of it. The damaged file is kept."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from . import entries, index
from .database import transaction

DAMAGED_FILES = "damaged-*"
_TABLES = ("entries", "destinations", "outbox", "forgotten", "usage", "state")
_MOST_SKIPPED = 2**24


def is_sound(path: Path) -> bool:
    with transaction(path, write=False) as db:
        return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")


def rebuild(path: Path) -> tuple[Path, int]:
    """Returns where the damaged file now is, and the number of entries that were saved."""
    fresh = path.with_name("rebuilding.db")
    for leftover in path.parent.glob("rebuilding.db*"):
        leftover.unlink()
    with closing(sqlite3.connect(path)) as old, transaction(fresh, write=True) as db:
        old.row_factory = sqlite3.Row
        old.text_factory = lambda data: data.decode(errors="replace")
        # Lets SQLite read a file that is shorter than its header says.
        old.execute("PRAGMA writable_schema = ON")
        for table in _TABLES:
            for row in _readable_rows(old, table):
                _copy(db, table, row)
        db.execute("DELETE FROM outbox WHERE destination NOT IN (SELECT id FROM destinations)")
        saved = int(db.execute("SELECT count(*) FROM entries").fetchone()[0])
    aside = path.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09d}.db")
    for suffix in ("-journal", "-wal", "-shm", ""):
        if (part := path.with_name(path.name + suffix)).exists():
            part.rename(aside.with_name(aside.name + suffix))
    fresh.rename(path)
    return aside, saved


def _copy(db: sqlite3.Connection, table: str, row: sqlite3.Row) -> None:
    values = dict(row)
    del values["position"]
    try:
        entry = entries.from_row(row) if table == "entries" else None
        inserted = db.execute(
            f"INSERT OR IGNORE INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})",
            tuple(values.values()),
        )
    except (ValueError, TypeError, sqlite3.IntegrityError):
        return
    if entry and inserted.rowcount and not row["archived"]:
        index.add(db, row["id"], entry)


def _readable_rows(old: sqlite3.Connection, table: str) -> Iterator[sqlite3.Row]:
    """Every row that can be reached, stepping over damaged pages."""
    query = f"SELECT rowid AS position, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    position, skipped = 0, 0
    while skipped < _MOST_SKIPPED:
        try:
            row = old.execute(query, (position + skipped,)).fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR):
                raise
            skipped += 1 + skipped // 64
            continue
        if row is None:
            return
        position, skipped = max(row["position"], position + skipped + 1), 0
        yield row
