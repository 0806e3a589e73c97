"""Finds the owner's vaults and syncs them with the store. Every method but `paths` blocks."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import BadInput, Problem
from ..base.notices import Notices
from ..settings.source import SettingsSource
from ..store.store import Store
from .outcome import Synced

if TYPE_CHECKING:
    from .rounds import Vault


class Vaults:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        notices: Notices,
        clock: Callable[[], float],
        wake: Callable[[], None],
    ) -> None:
        self._store = store
        self._source = source
        self._notices = notices
        self._clock = clock
        self._wake = wake

    def tend(self) -> None:
        """Bring the vaults and the store in step, and tell of conflicts. A fault raises `Problem`."""
        synced = self._sync(recreate=False)
        for conflict in synced.conflicts:
            self._notices.trouble("vault-conflict", conflict, f"Vault: {conflict}")
        if synced.faults:
            more = f" {len(synced.faults) - 1} more: see honcho-memory vault." if synced.faults[1:] else ""
            raise Problem(f"{synced.faults[0]}{more}")

    def sync(self) -> Synced:
        """Sync on request and return the outcome. A vault that has gone missing is made anew."""
        if not self.paths():
            raise BadInput("There is no vault. Set vault_path to a folder.")
        return self._sync(recreate=True)

    def paths(self) -> list[Path]:
        """Return the shared vault and those of projects, without reading the store."""
        paths = (self._source.get(project).vault_path for project in ("", *self._source.projects()))
        return list(dict.fromkeys(Path(os.path.expanduser(path)) for path in paths if path))

    def _sync(self, *, recreate: bool) -> Synced:
        if not (paths := self.paths()):
            return Synced()
        try:
            synced = self._vault.sync(paths, recreate=recreate)
        except ImportError as error:
            return Synced(faults=[f"It waits for the package {error.name} to be installed."])
        if synced.taken:
            self._wake()
        return synced

    @cached_property
    def _vault(self) -> "Vault":
        # Imported late: the embedded store must work while packages are still being installed.
        from .rounds import Vault

        return Vault(self._store, self._source, self._clock)
