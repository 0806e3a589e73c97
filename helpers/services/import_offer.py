"""Offers to import the host's saved chats. The offer is made on the first run, and never again."""

import shutil
import sqlite3
import time
from contextlib import suppress
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..base.model import DAY
from ..base.notices import Notices
from ..base.paths import signature
from ..intake.caller import Caller
from ..notes.steps import Steps
from ..notes.write_ups import Estimate, Models, WriteUps
from ..settings.source import SettingsSource
from ..store import queries, state
from ..store.errors import StoreError
from ..store.store import Store
from ..transfer import steps
from ..transfer.transfer import Transfer

_KEY = "welcome"
_OFFERED_FOR = 14 * DAY
_SCRATCH = "estimating-"
_ABANDONED_AFTER = 3_600


def offer(store: Store, transfer: Transfer, usr: Path | None, now: float) -> int:
    """Return how many saved chats memory knows nothing of, or 0 when there is nothing to offer."""
    if usr is None or transfer.has_imported_saved_chats():
        return 0
    # What is stored can still be read, and the worker reports the fault.
    with suppress(StoreError):
        store.fold(0.4)
    with store.reading() as db:
        until = state.get(db, _KEY)
        if until is not None and now >= until:
            return 0
        unknown = len(_unknown(db, usr))
    if until is None:
        # Later chats are remembered as they happen, so an empty start needs no offer later on.
        store.write(state.put, _KEY, now + _OFFERED_FOR if unknown else 0)
    return unknown


def cost(transfer: Transfer, caller: Caller, models: Models) -> Estimate:
    """Return what it takes to write up the saved chats, with whatever else is unread. It imports a copy."""
    source = transfer.source
    with TemporaryDirectory(prefix=_SCRATCH, dir=transfer.store.folder) as folder:
        copy = Store(Path(folder), Notices(lambda notice: None), source.isolated_projects)
        replace(transfer, store=copy).import_saved_chats(caller, lambda fault: None)
        both = [astuple(_write_ups(store, source).estimate(models)) for store in (copy, transfer.store)]
    return Estimate(*map(sum, zip(*both, strict=True)))


def basis(store: Store, usr: Path | None) -> object:
    """Return a value that changes with the saved chats on offer, but not with those that memory follows."""
    return [(path, signature(path)) for path in store.read(_unknown, usr)] if usr else []


def remove_leftovers(store: Store) -> None:
    """Delete the temporary store of a process that ended while it worked out the cost."""
    for folder in store.folder.glob(f"{_SCRATCH}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(folder)


def decline(store: Store) -> None:
    store.write(state.put, _KEY, 0)


def _unknown(db: sqlite3.Connection, usr: Path) -> list[Path]:
    is_known = partial(queries.exists, db, queries.EVERYTHING, archived=None)
    return [path for path in sorted(usr.glob("chats/*/chat.json")) if not is_known(chat=path.parent.name)]


def _write_ups(store: Store, source: SettingsSource) -> WriteUps:
    return WriteUps(store, source, Steps(store, source, steps.read))
