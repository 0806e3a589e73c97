"""Import, pull and export, as the dashboard and the command line use them.

Every method blocks, so none may run on the host's event loop. `report` is given each fault while the
rest goes on; `watch` is given the progress. What stops the whole work is raised as a Problem.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ..base.errors import BadInput
from ..base.notices import Notices
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import state
from ..store.store import Store
from . import export, importer, sources
from .run import Report, Run, Tally, Watch, callers, unwatched

_IMPORTED = "imported-saved-chats"


class Transfer:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        pull: Callable[[Run, Callable[[float], None]], None],
        notices: Notices,
        clock: Callable[[], float],
        wake: Callable[[], None],
        is_companion: Callable[[str], bool],
    ) -> None:
        self._store = store
        self._source = source
        self._pull = pull
        self._notices = notices
        self._clock = clock
        self._wake = wake
        self._is_companion = is_companion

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
        """Read every workspace from its start, with the messages of other tools."""
        run = self._begin(caller, report, watch)
        self._pull(run, pause)
        return run.tally

    def export(self, path: Path, watch: Watch = unwatched) -> int:
        """Write everything, of every person and project. Returns the number of entries."""
        return export.write(self._store, path, self._clock(), watch)

    def _begin(self, caller: Caller, report: Report, watch: Watch, day_first: bool | None = None) -> Run:
        if not caller.settings.enabled:
            raise BadInput("Nothing was imported: memory is switched off in the settings.")
        if not caller.settings.save_messages:
            raise BadInput("Nothing was imported: save_messages is off in the settings.")
        return Run(
            caller,
            self._clock(),
            report,
            watch,
            callers(self._source, self._notices, self._is_companion),
            day_first,
        )

    def _import(self, run: Run, files: Sequence[sources.Source]) -> Tally:
        try:
            importer.store_all(self._store, run, files)
            if run.tally.added:
                self._store.snapshot("import", self._clock())
        finally:
            self._wake()
        return run.tally
