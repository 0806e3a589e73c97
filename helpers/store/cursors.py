"""Records how far each session in Honcho has been read, and which have news for other machines."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

READ = "read"
WANTED = "wanted"
#: It was there before this machine came, and waits for the user's word.
EARLIER = "earlier"

_NEW = (
    "INSERT INTO cursors (place, session, {0}) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET {0} = excluded.{0}"
)


@dataclass(frozen=True, slots=True)
class Cursor:
    """How far a session in Honcho has been read."""

    #: How many messages were read, and Honcho's id of the last.
    position: int = 0
    last: str = ""


def get(db: sqlite3.Connection, place: str, session: str) -> Cursor | None:
    query = "SELECT position, last FROM cursors WHERE place = ? AND session = ?"
    return Cursor(*row) if (row := db.execute(query, (place, session)).fetchone()) else None


def advance(db: sqlite3.Connection, place: str, session: str, cursor: Cursor) -> None:
    db.execute(_NEW.format("position"), (place, session, cursor.position))
    db.execute(_NEW.format("last"), (place, session, cursor.last))


def mark(db: sqlite3.Connection, place: str, states: Mapping[str, str]) -> None:
    """Give each of these sessions its state."""
    db.executemany(_NEW.format("state"), ((place, *pair) for pair in states.items()))


def change_state(db: sqlite3.Connection, place: str, old: str, new: str) -> None:
    db.execute("UPDATE cursors SET state = ? WHERE place = ? AND state = ?", (new, place, old))


def rewind(db: sqlite3.Connection, place: str) -> None:
    """Have the next round read everything again."""
    db.execute("DELETE FROM cursors WHERE place = ? AND untold = ''", (place,))
    db.execute("UPDATE cursors SET position = 0, state = ? WHERE place = ?", (WANTED, place))


def first(db: sqlite3.Connection, place: str, state: str, limit: int = 1) -> list[str]:
    query = "SELECT session FROM cursors WHERE place = ? AND state = ? ORDER BY rowid LIMIT ?"
    return [session for (session,) in db.execute(query, (place, state, limit))]


def count(db: sqlite3.Connection, place: str, state: str) -> int:
    query = "SELECT count(*) FROM cursors WHERE place = ? AND state = ?"
    return int(db.execute(query, (place, state)).fetchone()[0])


def note_upload(db: sqlite3.Connection, place: str, session: str, key: str) -> None:
    db.execute(_NEW.format("untold"), (place, session, key))


def unannounced(db: sqlite3.Connection, place: str, limit: int) -> dict[str, str]:
    """Return the key of the last upload of each session whose growth the log does not show yet."""
    query = "SELECT session, untold FROM cursors INDEXED BY cursors_untold WHERE place = ? AND untold != ''"
    return dict(db.execute(f"{query} LIMIT ?", (place, limit)).fetchall())


def mark_announced(db: sqlite3.Connection, place: str, sessions: Mapping[str, str]) -> None:
    db.executemany(
        "UPDATE cursors SET untold = '' WHERE place = ? AND session = ? AND untold = ?",
        ((place, *pair) for pair in sessions.items()),
    )


def has_any(db: sqlite3.Connection, place: str) -> bool:
    return db.execute("SELECT 1 FROM cursors WHERE place = ?", (place,)).fetchone() is not None


def samples(db: sqlite3.Connection, place: str, limit: int) -> dict[str, Cursor]:
    """Return the cursors of the sessions that were read furthest."""
    query = "SELECT session, position, last FROM cursors WHERE place = ? AND position ORDER BY 2 DESC LIMIT ?"
    return {session: Cursor(*rest) for session, *rest in db.execute(query, (place, limit))}


def copy(db: sqlite3.Connection, old: str, new: str) -> None:
    """Copy the cursors to another name of the same workspace. Those that it already has stand."""
    db.execute(
        "INSERT INTO cursors (place, session, state, position, last, untold)"
        " SELECT ?, session, state, position, last, untold FROM cursors WHERE place = ? ORDER BY rowid"
        " ON CONFLICT DO UPDATE SET untold = iif(untold = '', excluded.untold, untold)",
        (new, old),
    )


def drop(db: sqlite3.Connection, place: str) -> None:
    db.execute("DELETE FROM cursors WHERE place = ?", (place,))
