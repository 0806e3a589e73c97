"""Reads the sessions in OpenCode's database, which may be in use, without changing it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..base.errors import BadInput

SIGNATURE = b"SQLite format 3\0"
_SESSIONS = "SELECT id, parent_id, directory, title FROM session ORDER BY time_created"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


def sessions(path: Path | None) -> Iterator[dict[str, object]]:
    """Yield each session in the form that `opencode export` prints."""
    if path is None:
        # Its latest changes lie in a second file beside it.
        raise BadInput(
            "is a database. Give the command line OpenCode's where it lies, or run opencode export"
        )
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
            for name, parent, folder, title in db.execute(_SESSIONS).fetchall():
                messages = [
                    {
                        "info": json.loads(data) | {"id": message},
                        "parts": [json.loads(part) for (part,) in db.execute(_PARTS, (message,))],
                    }
                    for message, data in db.execute(_MESSAGES, (name,)).fetchall()
                ]
                info = {"id": name, "parentID": parent, "directory": folder, "title": title}
                yield {"info": info, "messages": messages}
    except (sqlite3.Error, ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"is a database, but not one of OpenCode's that can be read ({error})") from None
