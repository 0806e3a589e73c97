"""Clears what deleted rows leave behind in an SQLite file.

`secure_delete` overwrites a row where it stands. But when SQLite moves rows between pages it leaves old
copies in the gap between a page's cell pointers and its cells. VACUUM clears those by rewriting the whole
file. Here the file is only read, and zeros are written over the gaps that hold anything. SQLite never reads a
gap, so readers go on, and a write that is torn by a crash changes nothing that counts.
"""

import os
import sqlite3
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from .database import connection

#: The length of a b-tree page's header, by its first byte. Any other page opens with a page number, whose
#: first byte is 0 in a file of up to this many pages.
_HEADERS = {2: 12, 5: 12, 10: 8, 13: 8}
_MOST_PAGES = 2**24
_FILE_HEADER = 100
_CELLS = struct.Struct(">HH")
# Few, so that other threads get the interpreter often, and writers the lock.
_PAGES_READ = 128
_PAGES_LOCKED = 4_096


def clear(path: Path) -> None:
    """Call it once the deleting transaction is committed."""
    with connection(path) as db:
        if (pages := _pragma(db, "page_count")) > _MOST_PAGES or _pragma(db, "freelist_count") > pages / 2:
            db.execute("VACUUM")
            return
        with path.open("r+b", buffering=0) as file:
            for first in range(0, pages, _PAGES_LOCKED):
                db.execute("BEGIN IMMEDIATE")
                _zero_gaps(file, first, _pragma(db, "page_size"))
                db.execute("ROLLBACK")
            os.fsync(file.fileno())
            # Closing a file drops all of a process's locks on it, so no other thread may hold one just then.
            db.execute("BEGIN EXCLUSIVE")


def _zero_gaps(file: BinaryIO, first: int, size: int) -> None:
    for offset in range(first * size, (first + _PAGES_LOCKED) * size, _PAGES_READ * size):
        file.seek(offset)
        if not (data := file.read(_PAGES_READ * size)):
            return
        for start, end in _gaps(data, size, is_first=not offset):
            if not data.startswith(zeros := bytes(end - start), start):
                file.seek(offset + start)
                file.write(zeros)


def _gaps(data: bytes, size: int, *, is_first: bool) -> Iterator[tuple[int, int]]:
    for page in range(0, len(data) - size + 1, size):
        head = page + _FILE_HEADER * (is_first and not page)
        if length := _HEADERS.get(data[head]):
            count, content = _CELLS.unpack_from(data, head + 3)
            if (start := head + length + 2 * count) < (end := page + content) <= page + size:
                yield start, end


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])
