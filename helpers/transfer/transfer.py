"""Import, pull and export, as the dashboard and the command line use them.

Every method blocks, so none may run on the host's event loop. `report` is given each fault while the
rest goes on; `watch` is given the progress. What stops the whole work is raised as a Problem.
"""

import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from ..base.errors import BadInput
from ..base.model import PAGE
from ..base.notices import Notices
from ..base.text import counted
from ..intake.caller import Caller
from ..notes import about
from ..notes.about import Known
from ..settings.source import SettingsSource
from ..store import state
from ..store.imports import Import, has_any, listed
from ..store.store import Store
from ..work.projects import Projects
from . import export, importer, sources, undoing
from .formats import builtin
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
        is_in_host: bool,
    ) -> None:
        self._is_in_host = is_in_host
        self._store = store
        self._source = source
        self._pull = pull
        self._notices = notices
        self._clock = clock
        self._wake = wake
        self._is_companion = is_companion

    def count_saved_chats(self) -> int:
        """Return how many chats the host has on disk, without opening them."""
        usr = self._source.usr
        return sum(1 for _ in (usr / "chats").glob("*/chat.json")) if usr else 0

    def has_imported_saved_chats(self) -> bool:
        with self._store.reading() as db:
            return bool(state.get(db, _IMPORTED))

    def import_saved_chats(
        self, caller: Caller, report: Report, watch: Watch = unwatched, *, dry_run: bool = False
    ) -> Tally:
        if self._source.usr is None:
            raise BadInput("Nothing was imported: this data folder is not in an Agent Zero. Give a path.")
        paths = sources.saved_chats(self._source.usr / "chats")
        tally = self.import_paths(caller, paths, report, watch, dry_run=dry_run)
        if not dry_run:
            with self._store.writing() as db:
                state.put(db, _IMPORTED, self._clock())
        return tally

    def has_builtin_memory(self) -> bool:
        return bool(self._indexes())

    def import_builtin_memory(
        self, caller: Caller, report: Report, watch: Watch = unwatched, *, dry_run: bool = False
    ) -> Tally:
        if not (indexes := self._indexes()):
            raise BadInput(
                "Nothing was imported: no built-in memory was found. It is read inside Agent Zero only."
            )
        run = self._begin(caller, report, watch, None, dry_run)
        return self._import(run, partial(importer.store_builtin, self._store, run, indexes))

    def import_file(
        self,
        caller: Caller,
        path: Path,
        name: str,
        report: Report,
        watch: Watch = unwatched,
        *,
        day_first: bool | None = None,
        dry_run: bool = False,
    ) -> Tally:
        """Import an upload that lies at `path`, and that faults call `name`."""
        return self.import_paths(
            caller, [path], report, watch, name=name, day_first=day_first, dry_run=dry_run
        )

    def import_paths(
        self,
        caller: Caller,
        paths: Sequence[Path],
        report: Report,
        watch: Watch = unwatched,
        *,
        name: str = "",
        day_first: bool | None = None,
        dry_run: bool = False,
    ) -> Tally:
        """Import files and folders. Saved chats and exports name their people; the rest is the caller's."""
        run = self._begin(caller, report, watch, day_first, dry_run)
        return self._import(
            run, partial(importer.store_all, self._store, run, importer.find(paths, run, name))
        )

    def imports(self) -> list[Import]:
        with self._store.reading() as db:
            return listed(db)

    def learned(self, caller: Caller, number: int) -> list[Known]:
        """Return the current notes that came with an import or were noticed in it, by subject."""
        with self._store.reading() as db:
            # A page that is short enough to be a note tells of anything.
            known = [
                each
                for each in about.current(db, self._store.view(caller.scope))
                if not each.note.data.get(PAGE)
            ]
            found = [each for each in known if has_any(db, number, [each.note.key, *each.note.sources])]
        return sorted(found, key=lambda each: list(about.SUBJECTS).index(each.subject))

    def preview_undo(self, number: int) -> undoing.Preview:
        return undoing.preview(self._store, number)

    def undo(self, number: int, watch: Watch = unwatched) -> str:
        """Take one import back. Returns what came of it."""
        try:
            count, for_good = undoing.undo(self._store, number, watch)
        finally:
            self._wake()
        sent = (
            f" Of those, {for_good:,} had gone to Honcho: they are forgotten, and cannot be imported again."
        )
        return f"Removed {counted(count, 'entry', 'entries')}.{sent * bool(for_good)}"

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

    def _indexes(self) -> dict[Path, str]:
        return builtin.indexes(self._source.usr) if self._is_in_host and self._source.usr else {}

    def _begin(
        self,
        caller: Caller,
        report: Report,
        watch: Watch,
        day_first: bool | None = None,
        dry_run: bool = False,
    ) -> Run:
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
            Tally(is_dry=dry_run),
            project_of=cache(partial(Projects(self._store, self._source, self._clock).of, is_dry=dry_run)),
        )

    def _import(self, run: Run, work: Callable[[], None]) -> Tally:
        run.is_undoable = not run.tally.is_dry
        try:
            work()
            if run.tally.number:
                self._store.snapshot("import", self._clock())
        finally:
            self._wake()
        return run.tally
