"""Keeps the owner's notes, lessons, handoffs and chat notes as Markdown pages, and takes edits back.

Notes stand on their subjects' pages. The page that an earlier release gave a note is kept in step too.
The store is the original. Only forgetting removes an entry: a page that is deleted is written again.
"""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from ..base.errors import BadInput
from ..base.model import NOTE, OWNER, Row
from ..base.paths import signature
from ..base.text import counted, day
from ..entries import mentions
from ..entries.transaction import Transaction
from ..intake import intake
from ..intake.redaction import PatternTooSlow
from ..notes import history
from ..notes.about import YOU, subject_of
from ..recall import agenda
from ..settings.source import SettingsSource
from ..store import forgotten, queries
from ..store.store import Store
from . import front_matter, merging, pages, subjects
from .folder import Changed, File, Folder
from .front_matter import Page
from .pages import CONFLICT, INDEX, KEY, SUBJECT, TEXT

#: A subject's page as it was found, with the lines that must stay as they were typed, by key.
_Read = tuple[File, subjects.Parsed, dict[str, str]]


@dataclass(slots=True)
class Synced:
    """The outcome of a pass over the vaults."""

    written: int = 0
    taken: int = 0
    removed: int = 0
    conflicts: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"Wrote {counted(self.written, 'page')}, took {counted(self.taken, 'edit')} "
            f"and removed {counted(self.removed, 'page')}."
        )

    @contextmanager
    def reporting(self, path: Path) -> Iterator[None]:
        """Record a file that cannot be read or written as a fault, and go on."""
        try:
            yield
        except Changed:
            # The next round reads it again.
            return
        except (BadInput, PatternTooSlow) as problem:
            self.faults.append(f"{path} was left as it is: {str(problem).rstrip('.')}.")
        except OSError as error:
            self.faults.append(f"{path} cannot be written ({error.strerror}). Memory itself is unharmed.")


@dataclass(frozen=True, slots=True)
class Round:
    """One pass over one vault."""

    store: Store
    source: SettingsSource
    folder: Folder
    synced: Synced
    now: float

    def run(self) -> None:
        files, errors = self.folder.scan()
        self.synced.faults += [f"{error.filename}: cannot be read ({error.strerror})." for error in errors]
        files = self._without_forgotten(files)
        rows = self._rows()
        places = {(row.entry.scope.project, row.entry.scope.isolated) for row in rows}
        wanted = {place for place in places if self._belongs_here(*place)}
        switched_on = {project for project, _ in places if self._is_on(project)}
        # A round follows every message, and holds up the host's threads. Most have nothing to do.
        seen = (rows, files, wanted, switched_on, day(self.now))
        if errors or seen != self.folder.last_unchanged:
            faults, writes = len(self.synced.faults), self.folder.writes
            unread = {Path(error.filename).stem.rpartition(" ")[2] for error in errors}
            self._compare(rows, files, wanted, switched_on, unread)
            is_quiet = not errors and (faults, writes) == (len(self.synced.faults), self.folder.writes)
            self.folder.last_unchanged = seen if is_quiet else None

    def _rows(self) -> list[Row]:
        """Return the entries that may have pages. They are read again only if one has changed."""
        where: queries.Filter = {"person": OWNER, "kind": pages.KINDS, "archived": None}
        with self.store.reading() as db:
            if (mark := queries.fingerprint(db, queries.EVERYONE, **where)) != self.folder.rows[0]:
                self.folder.rows = mark, queries.rows(db, queries.EVERYONE, **where)
        return self.folder.rows[1]

    def _compare(
        self,
        rows: Sequence[Row],
        files: Sequence[File],
        wanted: set[tuple[str, bool]],
        switched_on: set[str],
        unread: set[str],
    ) -> None:
        by_key = _pages(files, rows)
        conflicts = [self._conflict(file) for file in files if file.marker[0] == CONFLICT]
        taken, listed = self.synced.taken, []
        read = self._take_lines(files, rows, switched_on, conflicts)
        if self.synced.taken != taken:
            rows, taken = self._rows(), self.synced.taken
        for row in rows:
            scope, file = row.entry.scope, by_key.get(row.entry.key)
            is_wanted, path = (scope.project, scope.isolated) in wanted, file.path if file else None
            is_on = scope.project in switched_on
            if pages.suffix_of(row.entry.key) not in unread:
                with self.synced.reporting(path or self.folder.root):
                    # While memory is off no edit is taken and no page is added, but forgotten words go.
                    if file and (is_on or not pages.edits_in(file.page, row.entry.kind)):
                        row, path = self._update(row, file, conflicts, is_wanted)
                    elif is_on and is_wanted and row.entry.kind != NOTE:
                        path = self._create(row)
            if path and is_wanted:
                listed.append((row, self.folder.relative(path)))
        shown = {line.key for _, parsed, _ in read for line in parsed.lines}
        notes = [
            row
            for row in (rows if self.synced.taken == taken else self._rows())
            if row.entry.kind == NOTE and (not row.archived or history.is_history(row.entry))
            if (row.entry.scope.project, row.entry.scope.isolated) in wanted
            if row.entry.scope.project in switched_on or row.entry.key in shown
        ]
        first = {
            "Conflicts": [pages.link(path.rpartition("/")[2], path) for path in sorted(conflicts)],
            **self._agenda(notes),
            subjects.FOLDER: self._write_subjects(read, notes, unread),
        }
        self._write_index(files, pages.index_page(listed, first))

    def _take_lines(
        self, files: Sequence[File], rows: Sequence[Row], switched_on: set[str], conflicts: list[str]
    ) -> list[_Read]:
        """Take in the edits on the subjects' pages."""
        notes, read = {row.entry.key: row for row in rows if row.entry.kind == NOTE}, []
        names = {subjects.name_of(name): name for name in {subject_of(row.entry) for row in notes.values()}}
        for file in sorted(files, key=lambda file: len(str(file.path))):
            is_named = (
                not file.marker[0] and file.path.parent.name == subjects.FOLDER and file.path.stem in names
            )
            if not (is_named or file.marker[0] == SUBJECT):
                continue
            parsed, kept = file.subject_page, {}
            # A page that was emptied or has lost its front matter is still ours. Another of its name is not.
            if is_named and file.text.strip() and not parsed.lines:
                continue
            gone = self.store.read(forgotten.among, [line.key for line in parsed.lines])
            lines = [line for line in parsed.lines if line.key not in gone]
            if file.fault and lines != parsed.lines:
                with self.synced.reporting(file.path):
                    self.folder.remove(file)
                continue
            for line in () if file.fault else lines:
                kept[line.key] = line.raw
                row = notes.get(line.key)
                if row and (row.entry.scope.project in switched_on or not line.is_edited):
                    with self.synced.reporting(file.path):
                        if line.is_edited:
                            self._take(row, line.page, file, conflicts)
                        del kept[line.key]
            read.append((file, parsed, kept))
        return read

    def _write_subjects(self, read: Sequence[_Read], notes: Sequence[Row], unread: set[str]) -> list[str]:
        """Write the subjects' pages, remove those that have nothing left, and return the index's links."""
        rows: dict[str, list[Row]] = defaultdict(list)
        for row in notes:
            rows[subjects.id_of(subject_of(row.entry))].append(row)
        names = {marker: subject_of(own[0].entry) for marker, own in rows.items()}
        by_stem = {subjects.name_of(name): marker for marker, name in names.items()}
        found = [(each[0].marker[1] or by_stem.get(each[0].path.stem, ""), *each) for each in read]
        paths = {marker: file.path for marker, file, _, _ in reversed(found)}
        for marker in sorted(names.keys() - paths.keys()):
            if (name := subjects.name_of(names[marker])).rpartition(" ")[2] not in unread:
                with self.synced.reporting(self.folder.root):
                    paths[marker] = self.folder.create(subjects.FOLDER, name, "")
                    found.append((marker, self.folder.file(str(paths[marker])), subjects.Parsed(), {}))
        for marker, file, parsed, kept in found:
            own = rows.get(marker, [])
            said = "\n".join(row.entry.text for row in own)
            named = (other for other, name in names.items() if name != YOU and name in said)
            links = {
                names[each]: Path(os.path.relpath(paths[each], file.path.parent)).as_posix()
                for each in named
                if each in paths and each != marker
            }
            if self.folder.in_step.get(file.path) == (
                made_from := (file, marker, own, kept, [*links.items()])
            ):
                continue
            with self.synced.reporting(file.path):
                if file.fault:
                    raise BadInput(file.fault)
                if not (text := subjects.text_of(marker, own, parsed, kept, links)):
                    self.folder.remove(file)
                    self.synced.removed += 1
                elif text != file.text:
                    self.folder.rewrite(file, text)
                    self.synced.written += 1
                else:
                    self.folder.in_step[file.path] = made_from
        listed = sorted(
            (name != YOU, name.casefold(), marker) for marker, name in names.items() if marker in paths
        )
        return [pages.link(names[marker], self.folder.relative(paths[marker])) for *_, marker in listed]

    def _agenda(self, notes: Sequence[Row]) -> dict[str, list[str]]:
        if not notes:
            return {}
        view = self.store.view(intake.maker_of(notes[0].entry, self.source).scope)
        keys = {row.entry.key for row in notes}
        found = self.store.read(agenda.of, view, date.fromisoformat(day(self.now)), keys)
        return {heading: list(map(pages.line, lines)) for heading, lines in found.sections().items()}

    def _conflict(self, file: File) -> str:
        """Return a conflict page's path for the index, and escape its text if it is from before 0.3.0."""
        with self.synced.reporting(file.path):
            if (page := pages.escaped(file.page)) != file.page:
                self.folder.rewrite(file, str(page))
        return self.folder.relative(file.path)

    def _belongs_here(self, project: str, isolated: bool) -> bool:
        """Return whether a project has pages in this vault. An isolated one needs a vault of its own."""
        settings = self.source.get(project)
        is_shared, is_own = (
            bool(path) and Path(os.path.expanduser(path)) == self.folder.vault
            for path in (self.source.get().vault_path, settings.vault_path)
        )
        return is_own and not (is_shared and project and (isolated or settings.isolated))

    def _is_on(self, project: str) -> bool:
        return self.source.get(project).enabled and self.source.is_switched_on(project)

    def _without_forgotten(self, files: Sequence[File]) -> list[File]:
        """Take what was forgotten out of the vault, and return the pages that are left."""
        with self.store.reading() as db:
            keys = forgotten.among(db, [file.marker[1] for file in files if file.marker[1]])
            rests = [(file, "" if file.marker[1] in keys else _cut_conflict(db, file)) for file in files]
        left = [file for file, rest in rests if rest is None]
        for file, rest in (pair for pair in rests if pair[1] is not None):
            with self.synced.reporting(file.path):
                if rest:
                    self.folder.rewrite(file, rest)
                    left.append(self.folder.file(str(file.path)))
                else:
                    file.path.unlink(missing_ok=True)
                    self.synced.removed += 1
        return left

    def _create(self, row: Row) -> Path:
        folder, name = pages.folder_of(row.entry), pages.name_of(row.entry)
        path = self.folder.create(folder, name, str(pages.page_of(row)))
        self.synced.written += 1
        return path

    def _take(self, row: Row, page: Page, file: File, conflicts: list[str]) -> Row:
        """Store a page's or a line's edits, and keep in a conflict page those that cannot be taken."""
        if not pages.edits_in(page, row.entry.kind):
            return row
        merged = self._merge(row, page)
        self.synced.taken += merged.row != row
        if merged.conflicts:
            entry = merged.row.entry
            kept = pages.conflict_page(entry.key, merged.conflicts)
            # The name has none of the entry's words, which may be forgotten or corrected later.
            name = f"Your version {pages.suffix_of(entry.key)} conflict"
            copy = self.folder.create(pages.folder_of(entry), name, str(kept))
            conflicts.append(self.folder.relative(copy))
            self.synced.conflicts.append(
                f"{file.path.name} was changed both in the vault and in memory. The page now shows "
                f"memory's version, and yours is kept in {copy}."
            )
        return merged.row

    def _update(self, row: Row, file: File, conflicts: list[str], is_wanted: bool) -> tuple[Row, Path]:
        if is_wanted and self.folder.in_step.get(file.path) == (file, row):
            return row, file.path
        edits, row = pages.edits_in(file.page, row.entry.kind), self._take(row, file.page, file, conflicts)
        if not is_wanted:
            self.folder.remove(file)
            self.synced.removed += 1
        elif (page := pages.page_of(row, file.page)) != file.page:
            self.folder.rewrite(file, str(page))
            self.synced.written += 1
            # Words that were corrected away cannot be forgotten later. A page being typed in must stay put.
            if TEXT not in edits and pages.is_outdated_name(
                file.path.stem, pages.text_of(file.page), row.entry
            ):
                return row, self.folder.rename(file.path, pages.name_of(row.entry))
        else:
            self.folder.in_step[file.path] = (file, row)
        return row, file.path

    def _merge(self, row: Row, page: Page) -> merging.Merge:
        caller = intake.maker_of(row.entry, self.source)
        with self.store.writing() as db:
            # As it stands under the lock: a chat may have changed it, or had it forgotten, a moment ago.
            if not (current := queries.get(db, row.entry.key)):
                raise Changed
            tx = Transaction(self.store, db, caller, self.source, self.now, is_correction=True)
            return merging.merge(tx, current, page)

    def _write_index(self, files: Sequence[File], text: str) -> None:
        indexes = [file for file in files if file.marker[0] == INDEX]
        if not indexes:
            self.folder.create("", "Index", text)
        for index in indexes:
            if index.text != text:
                self.folder.rewrite(index, text)


def _pages(files: Sequence[File], rows: Sequence[Row]) -> Mapping[str, File]:
    """Return each entry's page, even if it was renamed, moved or lost its front matter, and not a copy."""
    by_suffix = {pages.suffix_of(row.entry.key): row.entry.key for row in rows}
    found: dict[str, list[tuple[bool, bool, int, File]]] = defaultdict(list)
    for file in files:
        name, key = file.marker
        named = by_suffix.get(file.path.stem.rpartition(" ")[2], "")
        if name == KEY or (named and not name):
            found[key or named].append((not name, named != (key or named), len(str(file.path)), file))
    return {key: min(choices, key=lambda choice: choice[:3])[3] for key, choices in found.items()}


def _cut_conflict(db: sqlite3.Connection, file: File) -> str | None:
    """Return a conflict page without the sentences that were forgotten since, or None if it has none."""
    name, key = file.marker
    if name != CONFLICT or not ((seen := signature(file.path)) and queries.known_keys(db, [key])):
        return None
    words_filter = forgotten.words_filter(db, forgotten.speaker(OWNER))

    def is_forgotten(text: str) -> bool:
        return words_filter(text, seen[0] / 1e9)

    front, body = front_matter.split(file.text)
    gone: list[str] = []
    for line in filter(is_forgotten, body.split("\n")):
        gone += mentions.chosen(line, is_forgotten, by_clause=False) or mentions.pieces(line)
    if not gone:
        return None
    return f"{front}{rest}\n" if not file.fault and (rest := mentions.without(body, gone)) else ""
