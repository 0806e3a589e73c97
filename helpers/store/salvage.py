"""Rebuilds a damaged store from what can still be read of it, and from its best snapshot."""

import json
import shutil
import sqlite3
import struct
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..base.paths import signature
from ..base.text import counted
from . import index, queries, snapshots
from .database import columns, kept_tables, transaction
from .errors import CORRUPT, StoreError

#: A file that has not changed for so many seconds is not being restored.
QUIET = 2.0
_UNUSED = ("damaged-*", "memory.db.backup.*")
_MOST_SKIPPED = 2**24
# As SQLite writes it for a store, with no count of pages, so that the file's size counts.
_HEADER = struct.pack(">16sH6B20xI8xI40x", b"SQLite format 3", 4096, 1, 1, 0, 64, 32, 32, 4, 1)


def unused_stores(folder: Path) -> list[Path]:
    """Return the stores that are out of use: damaged ones, and those that the host's restore has kept."""
    return sorted(path for pattern in _UNUSED for path in folder.glob(pattern))


def is_sound(path: Path) -> bool:
    try:
        with transaction(path, write=False) as db:
            return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    except StoreError as fault:
        if fault.kind != CORRUPT:
            raise
        return False


def mend(path: Path, copies: Sequence[Path], *, is_torn: bool) -> str | None:
    """Rebuild the store unless it is sound, and return the notice. It waits for a write that is under way."""
    while True:
        seen = signature(path)
        if is_sound(path) and not is_torn:
            return None
        time.sleep(QUIET)
        if signature(path) == seen and not _is_being_written(path) and (done := _rebuild(path, copies, seen)):
            return done


def _is_being_written(path: Path) -> bool:
    """Return whether the host is restoring the file, which SQLite never opens write-only. Linux only."""
    for link in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):
            if link.samefile(path) and not link.lstat().st_mode & 0o400:
                return True
    return False


def _rebuild(path: Path, copies: Sequence[Path], seen: tuple[int, int, int] | None) -> str | None:
    for leftover in path.parent.glob("rebuilding-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    snapshot = next(filter(snapshots.is_sound, copies), None)
    with tempfile.TemporaryDirectory(prefix="rebuilding-", dir=path.parent) as folder:
        with transaction(fresh := Path(folder, path.name), write=True) as db:
            read = _take(db, _readable(path, Path(folder, "headed.db"))) if seen and seen[1] else 0
            if snapshot:
                _take(db, snapshot)
            _finish(db)
            (kept,) = db.execute("SELECT count(*) FROM entries").fetchone()
        if signature(path) != seen:
            return None
        aside = path.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09d}.db")
        for suffix in ("-journal", "-wal", "-shm", ""):
            if (part := path.with_name(path.name + suffix)).exists() and part.stat().st_size:
                part.rename(aside.with_name(aside.name + suffix))
        fresh.replace(path)
    return _notice(aside, snapshot, min(read, kept), max(0, kept - read))


def _notice(aside: Path, snapshot: Path | None, read: int, from_snapshot: int) -> str:
    """Return what the user is told. `aside` is where the damaged file now is, if anything was left of it."""
    was, advice = "empty or missing", "To start afresh, delete the whole data folder."
    if aside.exists():
        was, advice = "damaged", f"The damaged file is kept as {aside}."
    missing = "There was no sound snapshot, so whatever could not be read is missing."
    if snapshot:
        until = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(snapshot.stat().st_mtime))
        missing = f"What was stored after {until} may be missing."
    return (
        f"The memory store was {was}, and has been rebuilt. {counted(read, 'entry', 'entries')} could be read"
        f" from it, and {from_snapshot:,} more came from a snapshot. {missing} {advice}"
    )


def _readable(path: Path, spare: Path) -> Path:
    """Return the file or, if SQLite will not open it and so holds no lock, a copy with a sound header."""
    try:
        with closing(sqlite3.connect(path)) as old:
            old.execute("PRAGMA writable_schema = ON")
            old.execute("SELECT 1 FROM entries LIMIT 0")
            return path
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise
    shutil.copy(path, spare)
    with spare.open("r+b") as file:
        file.write(_HEADER)
    return spare


def _take(db: sqlite3.Connection, source: Path) -> int:
    """Add the rows that are not there yet. Return how many entries there are then."""
    with closing(sqlite3.connect(source)) as old:
        old.row_factory = sqlite3.Row
        old.text_factory = lambda data: data.decode(errors="replace")
        # Lets SQLite read a file that is shorter than its header says.
        old.execute("PRAGMA writable_schema = ON")
        for table in kept_tables(db):
            names = columns(db, table)
            for row in _readable_rows(old, table):
                _copy(db, table, {name: value for name, value in dict(row).items() if name in names})
    return int(db.execute("SELECT count(*) FROM entries").fetchone()[0])


def _copy(db: sqlite3.Connection, table: str, values: dict[str, Any]) -> None:
    # No stored text holds a NUL. SQLite reads the missing part of a page as that.
    if any(isinstance(value, str) and "\0" in value for value in values.values()):
        return
    # Another entry has its row if the two sources have different pasts.
    if table == "entries" and db.execute("SELECT 1 FROM entries WHERE id = :id", values).fetchone():
        values["id"] = None
    with suppress(ValueError, TypeError, sqlite3.IntegrityError):
        if table == "entries":
            json.loads(values["data"] or "{}")
        db.execute(
            f"INSERT OR IGNORE INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)})", values
        )


def _finish(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM entries WHERE key IN (SELECT mark FROM forgotten)")
    db.execute("DELETE FROM outbox WHERE destination NOT IN (SELECT id FROM destinations)")
    # The cursors are not copied, so what is lost is taken from Honcho again.
    db.execute("DELETE FROM shared WHERE NOT is_gone AND key NOT IN (SELECT key FROM entries)")
    # It may have been sent since, so Honcho is asked first.
    db.execute("UPDATE outbox SET state = 'flight' WHERE state = 'queued' AND key != ''")
    # The last rows may be lost, and their numbers given out again.
    db.execute("DELETE FROM state WHERE key LIKE 'noticed:%'")
    index.mark_fresh(db)
    for row in db.execute(f"SELECT {queries.COLUMNS} FROM entries AS e WHERE NOT archived ORDER BY id"):
        index.add(db, row["id"], queries.from_row(row))


def _readable_rows(old: sqlite3.Connection, table: str) -> Iterator[sqlite3.Row]:
    """Yield every row that can be reached, stepping over damaged pages."""
    query = f"SELECT rowid AS position, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    position, skipped = 0, 0
    while skipped < _MOST_SKIPPED:
        try:
            row = old.execute(query, (position + skipped,)).fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_NOTADB):
                return
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR):
                raise
            skipped += 1 + skipped // 64
            continue
        if row is None:
            return
        position, skipped = max(row["position"], position + skipped + 1), 0
        yield row
