"""Writes the whole store to one file of JSON Lines."""

import json
import re
import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..base.errors import BadInput, Problem
from ..base.files import replacing
from ..base.model import Scope
from ..base.progress import Progress, Watch
from ..store import counts, tables
from ..store.scope import SET_ASIDE
from ..store.store import Store

FORMAT = "honcho-memory"
VERSION = 1

#: For each type of record: its table, and its fields with their types. In the order of the file, where
#: the marks follow the entries: words that were forgotten and later said again are in both.
RECORDS: dict[str, tuple[str, dict[str, type]]] = {
    "entry": (
        "entries",
        {"key": str, "kind": str, "time": float, "person": str, "project": str, "profile": str, "chat": str}
        | {"isolated": bool, "archived": bool, "role": str, "name": str, "session": str, "source_id": str}
        | {"text": str, "data": dict},
    ),
    "forgotten": ("forgotten", {"mark": str}),
    "delivery": (
        "outbox",
        {"url": str, "workspace": str, "project": str, "profile": str, "key_mark": str, "session": str}
        | {"action": str, "key": str, "peer": str, "about": str, "max_length": int, "state": str}
        | {"parts_done": int, "detail": str},
    ),
    "change": (
        "shared",
        {"key": str, "workspace": str, "revision": int, "base": dict, "edited": float}
        | {"corrects": bool, "is_gone": bool},
    ),
    "usage": ("usage", {"day": str, "what": str, "amount": int, "cost": float}),
    "state": ("state", {"key": str, "value": str}),
}
#: The rest of the state is caches, or is about this machine.
KEPT_STATE = ("remains:", "lessons:", "companions:", "chat-notes:", "workspace:")

_ATTEMPTS = 3
_encode = json.JSONEncoder(ensure_ascii=False).encode
_OWN_FILES = ("memory.db", "spill", "config.")
# Characters that are no line break to JSON, but are to many readers of lines.
_BREAKS = re.compile("[\x85\u2028\u2029]")


class _Forgot(Exception):
    """Something was forgotten while the file was being written, and may be in it."""


def write(store: Store, path: Path, now: float, watch: Watch) -> int:
    """Write the export whole or not at all, and return the number of entries."""
    try:
        target = path.expanduser().resolve()
        if target.exists() and not target.is_file():
            raise BadInput(f"Nothing was exported: {path} is not an ordinary file. Name a file.")
        if target.parent == store.folder.resolve() and target.name.startswith(_OWN_FILES):
            raise BadInput(f"Nothing was exported: {path} is one of the plugin's own files.")
        for _ in range(_ATTEMPTS):
            with suppress(_Forgot):
                return _write_once(store, target, now, watch)
    except OSError as error:
        raise Problem(f"Nothing was exported: {path} cannot be written ({error.strerror}).") from None
    raise Problem("Nothing was exported: entries kept being forgotten meanwhile. Try again.")


def _write_once(store: Store, target: Path, now: float, watch: Watch) -> int:
    store.fold()
    epoch = store.epoch()
    total, entries, count = store.read(counts.total), 0, 0
    isolated = store.view(Scope()).isolated_projects
    with replacing(target) as file:

        def put(record: dict[str, object]) -> None:
            line = _BREAKS.sub(lambda found: json.dumps(found[0])[1:-1], _encode(record))
            file.write(line.encode(errors="replace") + b"\n")

        put({"format": FORMAT, "version": VERSION, "exported": datetime.fromtimestamp(now, UTC).isoformat()})
        for name, (table, fields) in RECORDS.items():
            for rows in tables.pages(store.reading, table):
                for row in rows:
                    if _is_exported(name, row):
                        record = {key: _value(kind, row[key]) for key, kind in fields.items()}
                        # The settings stay behind, so an entry from before the isolation must say it itself.
                        if name == "entry" and row["project"] in isolated:
                            record["isolated"] = True
                        put({"type": name} | record)
                        count += 1
                        entries += name == "entry"
                watch(Progress(entries, max(entries, total)))
        put({"type": "end", "records": count})
        if store.epoch() != epoch:
            raise _Forgot
    return entries


def _is_exported(name: str, row: sqlite3.Row) -> bool:
    if name == "entry":
        return bool(row["archived"] < SET_ASIDE)
    if name == "change":
        return bool(row["is_due"] and (row["revision"] or row["is_gone"]))
    return name != "state" or bool(row["key"].startswith(KEPT_STATE))


def _value(kind: type, stored: Any) -> object:
    return json.loads(stored or "{}") if kind is dict else kind(stored)
