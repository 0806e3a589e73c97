"""Recognises a key of Honcho's cloud that does not look like one."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from ..intake.caller import key_mark
from ..settings.resolve import CLOUD_URL
from ..store import database, outbox
from ..store.errors import StoreError


def cloud_has_accepted(data_dir: Path, api_key: str) -> bool:
    """Return whether this installation has delivered to Honcho's cloud with the key.

    A yes is kept in a file, because forgetting removes the outbox's rows.
    """
    mark = key_mark(api_key)
    proof = data_dir / f"cloud-key-{mark}"
    if proof.exists():
        return True
    accepted = False
    with suppress(StoreError, sqlite3.OperationalError), database.connection(data_dir / "memory.db") as db:
        if accepted := outbox.has_accepted(db, CLOUD_URL, mark):
            proof.touch()
    return accepted
