"""Finds and removes the secrets that were stored before redaction knew them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..base.model import Row
from ..entries import editing
from ..entries.transaction import Transaction
from ..intake import intake
from ..intake.redaction import redact
from ..settings.source import SettingsSource
from ..store import queries, tables
from ..store.store import Store


class StoredSecrets:
    def __init__(self, store: Store, source: SettingsSource, clock: Callable[[], float]) -> None:
        self._store = store
        self._source = source
        self._clock = clock

    def find(self) -> list[str]:
        """The keys of the entries that hold one."""
        return [row.entry.key for row in self._rows() if self._redacted(row) != row]

    def remove(self) -> int:
        """Each entry stays, with its secrets redacted; in Honcho as far as that can delete."""
        keys = self.find()
        with self._store.writing() as db:
            for old in queries.rows(db, queries.EVERYTHING, key=keys, archived=None):
                maker = intake.maker_of(old.entry, self._source)
                tx = Transaction(self._store, db, maker, self._source, self._clock(), is_correction=True)
                tx.rewrite(old, self._redacted(old))
        editing.clear_file(self._store, "The secrets are redacted.")
        return len(keys)

    def _rows(self) -> Iterator[Row]:
        self._store.fold()
        for page in tables.pages(self._store.reading, "entries"):
            yield from map(queries.row_of, page)

    def _redacted(self, row: Row) -> Row:
        entry, settings = row.entry, self._source.get(row.entry.scope.project, row.entry.scope.profile)
        return replace(
            row, entry=replace(entry, text=redact(entry.text, settings.secrets, settings.redact_patterns))
        )
