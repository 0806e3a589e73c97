"""Import, pull, export and the vault, as the dashboard and the command line use them.

Every method blocks, so none may run on the host's event loop. `report` is given each fault while the
rest goes on; `watch` is given the progress. What stops the whole work is raised as a Problem.
"""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..caller import Caller
from ..companions.roster import Roster
from ..errors import BadInput
from ..knowledge import callers
from ..knowledge.callers import Origin
from ..model import OWNER
from ..notices import Notices
from ..remote.links import Links
from ..settings.source import SettingsSource
from ..store import state
from ..store.store import Store
from . import export, importer, sources
from .pull import Pull
from .run import Report, Run, Synced, Tally, Watch, unwatched

if TYPE_CHECKING:
    from .vault import Vault

_IMPORTED = "imported-saved-chats"


class Transfer:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        links: Links,
        notices: Notices,
        clock: Callable[[], float],
        wake: Callable[[], None],
    ) -> None:
        self._store = store
        self._source = source
        self._links = links
        self._notices = notices
        self._clock = clock
        self._wake = wake

    def count_saved_chats(self) -> int:
        """How many chats the host has on disk; 0 without a host. It opens none of them."""
        usr = self._source.usr
        return sum(1 for _ in (usr / "chats").glob("*/chat.json")) if usr else 0

    def has_imported_saved_chats(self) -> bool:
        with self._store.reading() as db:
            return bool(state.get(db, _IMPORTED))

    def import_saved_chats(self, caller: Caller, report: Report, watch: Watch = unwatched) -> Tally:
        if self._source.usr is None:
            raise BadInput("Nothing was imported: this data folder is not in an Agent Zero. Give a path.")
        tally = self.import_paths(caller, sources.saved_chats(self._source.usr / "chats"), report, watch)
        with self._store.writing() as db:
            state.put(db, _IMPORTED, self._clock())
        return tally

    def import_file(
        self,
        caller: Caller,
        path: Path,
        name: str,
        report: Report,
        watch: Watch = unwatched,
        *,
        day_first: bool | None = None,
    ) -> Tally:
        """An upload that lies at `path`, and that faults call `name`. Its kind is told by its content."""
        run = self._begin(caller, report, watch, day_first)
        return self._import(run, importer.find([path], run, name))

    def import_paths(
        self,
        caller: Caller,
        paths: Sequence[Path],
        report: Report,
        watch: Watch = unwatched,
        *,
        day_first: bool | None = None,
    ) -> Tally:
        """Files and folders. Transcripts become the caller's; the other kinds name their own people."""
        run = self._begin(caller, report, watch, day_first)
        return self._import(run, importer.find(paths, run))

    def pull(
        self,
        caller: Caller,
        report: Report,
        watch: Watch = unwatched,
        pause: Callable[[float], None] = time.sleep,
    ) -> Tally:
        """The caller's workspace and, from outside any project, those of the isolated projects."""
        run = self._begin(caller, report, watch)
        projects = (
            [caller.scope.project]
            if caller.scope.project
            else ["", *sorted(self._source.isolated_projects())]
        )
        readers = [reader for name in projects if (reader := run.caller_in(OWNER, name, "")).destination]
        if not readers:
            raise BadInput("Nothing was pulled: Honcho is not in use. Set HONCHO_URL or HONCHO_API_KEY.")
        self._store.fold()
        try:
            for reader in readers:
                Pull(self._store, self._links, run, reader, pause).carry_out()
        finally:
            self._wake()
        return run.tally

    def export(self, path: Path, watch: Watch = unwatched) -> int:
        """Write everything, of every person and project. Returns the number of entries."""
        return export.write(self._store, path, self._clock(), watch)

    def tend(self) -> None:
        """Bring the vaults and the store in step, and tell the user about faults and conflicts."""
        synced = self._sync_vaults(recreate=False)
        for conflict in synced.conflicts:
            self._notices.trouble("vault-conflict", conflict, f"Vault: {conflict}")
        if synced.faults:
            more = f" {len(synced.faults) - 1} more: see honcho-memory vault." if synced.faults[1:] else ""
            self._notices.trouble("vault", synced.faults[0], f"Vault: {synced.faults[0]}{more}")
        else:
            self._notices.well("vault")

    def sync_vault(self) -> Synced:
        """The same on request, with its outcome. It also makes anew a vault that has gone missing."""
        if not self.vault_paths():
            raise BadInput("There is no vault. Set vault_path to a folder.")
        return self._sync_vaults(recreate=True)

    def vault_paths(self) -> list[Path]:
        """The shared vault and those of projects. Costs no query."""
        usr = self._source.usr
        projects = sorted(path.name for path in (usr / "projects").glob("*") if path.is_dir()) if usr else []
        paths = (self._source.get(project).vault_path for project in ("", *projects))
        return list(dict.fromkeys(Path(os.path.expanduser(path)) for path in paths if path))

    def _sync_vaults(self, *, recreate: bool) -> Synced:
        if not (paths := self.vault_paths()):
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
        from .vault import Vault

        return Vault(self._store, self._source, self._clock)

    def _begin(self, caller: Caller, report: Report, watch: Watch, day_first: bool | None = None) -> Run:
        if not caller.settings.enabled:
            raise BadInput("Nothing was imported: memory is switched off in the settings.")
        if not caller.settings.save_messages:
            raise BadInput("Nothing was imported: save_messages is off in the settings.")
        roster = Roster(self._source.usr)

        @cache
        def caller_in(sender: str, project: str, profile: str) -> Caller:
            origin = Origin(sender, project, profile, companion=profile if roster.get(profile) else "")
            found = callers.identify(origin, self._source, self._notices)
            # The host switches a plugin off for a project or a profile without a setting.
            is_on = found.settings.enabled and self._source.is_switched_on(project, profile)
            return replace(found, settings=replace(found.settings, enabled=is_on))

        return Run(caller, self._clock(), report, watch, caller_in, day_first)

    def _import(self, run: Run, files: Sequence[sources.Source]) -> Tally:
        try:
            importer.store_all(self._store, run, files)
        finally:
            self._wake()
        return run.tally
