"""Offers import, pull and export to the dashboard and the command line.

Every method blocks, so none may run on the host's event loop. `report` is given each fault while the
rest goes on; `watch` is given the progress. What stops the whole work is raised as a Problem.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ..base.errors import BadInput
from ..base.model import PAGE
from ..base.notices import Notices
from ..base.progress import Report, Watch, unwatched
from ..entries.transaction import Transactions
from ..intake import intake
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
from .run import Run, Tally, callers

_IMPORTED = "imported-saved-chats"
_MOST_NAMED = 3


@dataclass(eq=False)
class Transfer:
    """Imports, pulls and exports for one store, and undoes imports."""

    store: Store
    source: SettingsSource
    read_workspaces: Callable[[Run, Callable[[float], None]], None]
    notices: Notices
    clock: Callable[[], float]
    wake: Callable[[], None]
    is_companion: Callable[[str], bool]
    is_in_host: bool

    def count_saved_chats(self) -> int:
        """Return how many chats the host has on disk, without opening them."""
        usr = self.source.usr
        return sum(1 for _ in (usr / "chats").glob("*/chat.json")) if usr else 0

    def has_imported_saved_chats(self) -> bool:
        return bool(self.store.read(state.get, _IMPORTED))

    def import_saved_chats(
        self, caller: Caller, report: Report, watch: Watch = unwatched, *, dry_run: bool = False
    ) -> Tally:
        if self.source.usr is None:
            raise BadInput("Nothing was imported: this data folder is not in an Agent Zero. Give a path.")
        paths = sources.saved_chats(self.source.usr / "chats")
        tally = self.import_paths(caller, paths, report, watch, dry_run=dry_run)
        if not dry_run:
            self.store.write(state.put, _IMPORTED, self.clock())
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
        with self._importing(caller, report, watch, dry_run) as run:
            importer.store_builtin(run, indexes)
        return run.tally

    def import_paths(
        self,
        caller: Caller,
        paths: Sequence[Path],
        report: Report,
        watch: Watch = unwatched,
        *,
        names: Mapping[Path, str] = {},
        day_first: bool | None = None,
        dry_run: bool = False,
    ) -> Tally:
        """Import files and folders. `names` says what uploaded files are called.

        Saved chats and exports name their people, and the rest is the caller's.
        """
        with self._importing(caller, report, watch, dry_run) as run:
            run.day_first, run.files = day_first, intake.clean(caller, _listed(paths, names))
            importer.store_paths(run, paths, names)
        return run.tally

    def imports(self) -> list[Import]:
        return self.store.read(listed)

    def learned(self, caller: Caller, number: int) -> list[Known]:
        """Return the current notes that came with an import or were noticed in it, by type."""
        with self.store.reading() as db:
            current = about.current(db, self.store.view(caller.scope))
            # A page that is short enough to be a note tells of anything.
            known = [each for each in current if not each.note.data.get(PAGE)]
            found = [each for each in known if has_any(db, number, [each.note.key, *each.note.sources])]
        return sorted(found, key=lambda each: list(about.HEADINGS).index(each.heading))

    def preview_undo(self, number: int) -> undoing.Preview:
        return undoing.preview(self.store, number)

    def undo(self, number: int, watch: Watch = unwatched) -> str:
        """Take one import back, and return a report."""
        try:
            return undoing.undo(Transactions(self.store, self.source, self.clock, self.wake), number, watch)
        finally:
            self.wake()

    def pull(
        self,
        caller: Caller,
        report: Report,
        watch: Watch = unwatched,
        pause: Callable[[float], None] = time.sleep,
    ) -> Tally:
        """Read every workspace from its start, with the messages of other tools."""
        run = self._begin(caller, report, watch)
        self.read_workspaces(run, pause)
        return run.tally

    def export(self, path: Path, watch: Watch = unwatched) -> int:
        """Write everything, of every person and project, and return the number of entries."""
        return export.write(self.store, path, self.clock(), watch)

    def _indexes(self) -> dict[Path, str]:
        return builtin.indexes(self.source.usr) if self.is_in_host and self.source.usr else {}

    def _begin(self, caller: Caller, report: Report, watch: Watch) -> Run:
        if not caller.settings.enabled:
            raise BadInput("Nothing was imported: memory is switched off in the settings.")
        if not caller.settings.save_messages:
            raise BadInput("Nothing was imported: save_messages is off in the settings.")
        caller_in = callers(self.source, self.notices, self.is_companion)
        return Run(self.store, caller, self.clock(), report, watch, caller_in)

    @contextmanager
    def _importing(self, caller: Caller, report: Report, watch: Watch, dry_run: bool) -> Iterator[Run]:
        """Yield the run for an import, and take a snapshot afterwards if it has added anything."""
        run = self._begin(caller, report, watch)
        run.tally.is_dry, run.is_undoable = dry_run, not dry_run
        run.project_of = cache(partial(Projects(self.store, self.source, self.clock).of, is_dry=dry_run))
        try:
            yield run
            if run.tally.number:
                self.store.snapshot("import", self.clock())
        finally:
            self.wake()


def _listed(paths: Sequence[Path], given: Mapping[Path, str]) -> str:
    """Return what the list of imports calls these files. Agent Zero's chats all have one name."""
    names = list(dict.fromkeys(given.get(path) or path.absolute().name for path in paths))
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
