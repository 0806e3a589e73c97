"""Finds the owner's vaults and syncs them with the store. Every method blocks."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput, Problem
from ..base.files import exclusively
from ..base.notices import Notices
from ..base.text import digest
from ..settings.source import SettingsSource
from ..store import state
from ..store.store import Store
from .folder import Folder
from .rounds import Round, Synced

_LOCK_WAIT = 10.0


@dataclass(eq=False)
class Vaults:
    """Keeps every vault that the settings name in step with the store."""

    store: Store
    source: SettingsSource
    notices: Notices
    clock: Callable[[], float]
    wake: Callable[[], None]

    def __post_init__(self) -> None:
        self._folders: dict[Path, Folder] = {}
        self._lock = threading.Lock()

    def tend(self) -> None:
        """Bring the vaults and the store in step, and tell of conflicts. A fault raises `Problem`."""
        synced = self._sync(recreate=False)
        for conflict in synced.conflicts:
            self.notices.show_once("vault-conflict", conflict, f"Vault: {conflict}")
        if synced.faults:
            more = f" {len(synced.faults) - 1} more: see honcho-memory vault." if synced.faults[1:] else ""
            raise Problem(f"{synced.faults[0]}{more}")

    def sync(self) -> Synced:
        """Sync on request and return the outcome. A vault that has gone missing is made anew."""
        if not self.source.vault_paths():
            raise BadInput("There is no vault. Set vault_path to a folder.")
        return self._sync(recreate=True)

    def _sync(self, *, recreate: bool) -> Synced:
        synced = Synced()
        if not (paths := self.source.vault_paths()):
            return synced
        self.store.fold()
        with self._lock, exclusively(self.store.folder / "vault.lock", _LOCK_WAIT) as held:
            if not held:
                return Synced(faults=["Another process is writing the vault. Try again in a moment."])
            self._folders = {path: self._folders.get(path) or Folder(path) for path in paths}
            # Twice if there are several, as a page that moves between them may carry an edit along.
            for folder in [*self._folders.values()] * min(2, len(self._folders)):
                with synced.reporting(folder.vault):
                    self._open(folder.vault, recreate)
                    Round(self.store, self.source, folder, synced, self.clock()).run()
        synced.faults = list(dict.fromkeys(synced.faults))
        if synced.taken:
            # The words that an edit has replaced leave the files now, also in a process without workers.
            self.store.scrub()
            self.wake()
        return synced

    def _open(self, vault: Path, recreate: bool) -> None:
        if not vault.is_absolute():
            raise BadInput("vault_path must be a full path, such as /a0/usr/vault")
        seen = f"vault-seen:{digest(str(vault))}"
        was_seen = self.store.read(state.get, seen)
        if not vault.is_dir():
            # It may lie on a disk that is not mounted just now.
            if was_seen and not recreate:
                raise BadInput(
                    "the vault is missing. Nothing was deleted; bring it back, or change vault_path"
                )
            vault.mkdir(parents=True)
        if not was_seen:
            self.store.write(state.put, seen, True)
