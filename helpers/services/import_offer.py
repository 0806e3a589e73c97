"""The offer to import the host's saved chats. It is made on the first run, and then never again."""

import shutil
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..base.notices import Notices
from ..base.paths import signature
from ..base.worker import spawn
from ..intake.caller import Caller
from ..notes.steps import Steps
from ..notes.write_ups import Estimate, Models, WriteUps
from ..settings.source import SettingsSource
from ..store import queries, state
from ..store.errors import StoreError
from ..store.store import Store
from ..transfer import sources, steps
from ..transfer.transfer import Transfer

_KEY = "welcome"
_OFFERED_FOR = 14 * 86_400
_SOON = 0.3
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
        unknown = sum(
            not queries.exists(db, queries.EVERYTHING, chat=path.parent.name, archived=None)
            for path in usr.glob("chats/*/chat.json")
        )
    if until is None:
        # Later chats are remembered as they happen, so an empty start needs no offer later on.
        with store.writing() as db:
            state.put(db, _KEY, now + _OFFERED_FOR if unknown else 0)
    return unknown


class Cost:
    """Works out on a thread what it takes to write up the saved chats, once for the same files."""

    def __init__(self, transfer: Transfer) -> None:
        self._transfer = transfer
        self._lock = threading.Lock()
        self._basis: object = None
        self._saved: Future[Estimate] | None = None

    def estimate(self, caller: Caller, models: Models, *, is_polled: bool) -> Estimate | None:
        """Return the cost, or None while it is being worked out. A poll takes the outcome that it awaited."""
        source, writer = self._transfer.source, models(caller.scope)
        paths = sources.saved_chats(source.usr / "chats") if source.usr else []
        files = [(path, signature(path)) for path in paths]
        basis = (files, caller.settings, writer and (writer.name, writer.window))
        with self._lock:
            saved = self._saved
            is_stale = saved and saved.done() and (basis != self._basis or saved.exception())
            if saved is None or (is_stale and not is_polled):
                saved = spawn("estimate", lambda: self._of_saved_chats(caller, models))
                self._basis, self._saved = basis, saved
        if not wait([saved], _SOON).done:
            return None
        # The same click has whatever else is unread written up.
        stored = _write_ups(self._transfer.store, source).estimate(models)
        return Estimate(*map(sum, zip(astuple(saved.result()), astuple(stored), strict=True)))

    def _of_saved_chats(self, caller: Caller, models: Models) -> Estimate:
        transfer, source = self._transfer, self._transfer.source
        with TemporaryDirectory(prefix=_SCRATCH, dir=transfer.store.folder) as folder:
            store = Store(Path(folder), Notices(lambda notice: None), source.isolated_projects)
            replace(transfer, store=store).import_saved_chats(caller, lambda fault: None)
            return _write_ups(store, source).estimate(models)


def remove_leftovers(store: Store) -> None:
    """Delete the temporary store of a process that ended while it worked out the cost."""
    for folder in store.folder.glob(f"{_SCRATCH}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(folder)


def decline(store: Store) -> None:
    with store.writing() as db:
        state.put(db, _KEY, 0)


def _write_ups(store: Store, source: SettingsSource) -> WriteUps:
    return WriteUps(store, source, Steps(store, source, steps.read))
