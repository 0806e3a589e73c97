"""Small named values that outlive the process, as JSON."""

import json
import sqlite3
from typing import Any


def get(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else None


def put(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value)))


def drop(db: sqlite3.Connection, prefix: str) -> None:
    db.execute("DELETE FROM state WHERE substr(key, 1, length(:prefix)) = :prefix", {"prefix": prefix})
