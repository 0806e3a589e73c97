"""All that the dashboard reads and changes, beside lessons, handoffs and transfers.

It serves the owner, who may look at any person or project, one view at a time. Only `preview` with
`ask_honcho` and `refresh` wait for Honcho.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, replace

from ..base import kinds
from ..base.model import OWNER, Entry
from ..base.text import one_line
from ..entries import outlines
from ..intake.caller import Caller
from ..notes.editor import Editor
from ..recall.recaller import Recaller
from ..remote.backlog import Backlog
from ..remote.profiles import Profile, Profiles
from ..services.reading import PATIENCE, Reader
from ..settings.source import SettingsSource
from ..store import entries, figures, forgotten, inventory, listing
from ..store.errors import StoreError
from ..store.listing import Cursor, Filters, Listed, Page
from ..store.store import Store
from . import import_offer, preview
from .backlog_upload import Upload
from .jobs import Jobs, in_words
from .reach import Reach

PAGE = 25
KINDS = kinds.where(lambda kind: kind.label)
_CHART_DAYS = 30
_WAIT = 0.4


@dataclass(frozen=True, slots=True)
class Places:
    """What there is to pick from."""

    people: list[str]
    projects: list[str]
    isolated: frozenset[str]


@dataclass(frozen=True, slots=True)
class Totals:
    kinds: dict[str, int]
    days: list[figures.Day]


class Dashboard:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        profiles: Profiles,
        reader: Reader,
        recaller: Recaller,
        edits: Editor,
        backlog: Backlog,
        clock: Callable[[], float],
        wake: Callable[[], None],
    ) -> None:
        self._store = store
        self._source = source
        self._profiles = profiles
        self._reader = reader
        self._recaller = recaller
        self._clock = clock
        self.folder = store.folder
        self.edits = edits
        self.jobs = Jobs()
        self.reach = Reach()
        self.upload = Upload(store, source, backlog, wake)

    def places(self) -> Places:
        self._catch_up()
        with self._store.reading() as db:
            scopes = [shelf.scope for shelf in listing.shelves(db)]
        projects = {scope.project for scope in scopes}
        if usr := self._source.usr:
            projects |= {meta.parent.name for meta in usr.glob("projects/*/.a0proj")}
        return Places(
            [OWNER, *sorted({scope.person for scope in scopes} - {OWNER})],
            sorted(projects - {""}, key=str.casefold),
            self._source.isolated_projects() | {scope.project for scope in scopes if scope.isolated},
        )

    def totals(self) -> Totals:
        people, now = self.places().people, self._clock()
        with self._store.reading() as db:
            return Totals(
                {kind: figures.count(db, people, kind) for kind in KINDS},
                figures.days(db, people, now, _CHART_DAYS),
            )

    def page(self, caller: Caller, filters: Filters, after: Cursor, *, everyone: bool = False) -> Page:
        """An entry's id, as the words to search for, finds that entry."""
        self._catch_up()
        people = self.places().people if everyone else [caller.scope.person]
        views = [self._store.view(replace(caller.scope, person=person)) for person in people]
        with self._store.reading() as db:
            for view in views if len(filters.words.split()) == 1 else ():
                for named in entries.select(db, view, "e.key = :key", key=filters.words.strip()):
                    return Page([Listed(named)])
            return listing.page(db, views, filters, after, PAGE)

    def projects_with(self, caller: Caller, kind: str) -> list[str]:
        """The projects in view that have an entry of this kind, archived or not."""
        with self._store.reading() as db:
            return listing.projects_with(db, self._store.view(caller.scope), kind)

    def chat(self, caller: Caller, chat: str, after: int = 0) -> Page:
        self._catch_up()
        with self._store.reading() as db:
            return listing.of_chat(db, self._store.view(caller.scope), chat, after, PAGE)

    def title(self, caller: Caller, chat: str) -> str:
        with self._store.reading() as db:
            return outlines.title_of(db, self._store.view(caller.scope), chat)

    def entry(self, caller: Caller, key: str) -> Entry:
        self._catch_up()
        return self.edits.find(caller, key)

    def sources(self, caller: Caller, key: str) -> list[Entry]:
        """The messages that a model drew an entry from, as far as they are still stored."""
        return list(self.in_view(caller, self.entry(caller, key).sources).values())

    def in_view(self, caller: Caller, keys: Sequence[str]) -> dict[str, Entry]:
        """Those of them that are in view."""
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
            return {key: found for key in keys for found in entries.select(db, view, "e.key = :key", key=key)}

    def profile(self, caller: Caller) -> Profile | None:
        """Honcho's cached card and conclusions, without its copies of what is stored or was forgotten."""
        if (profile := self._profiles.last_good(caller, _WAIT)) is None:
            return None
        with self._store.reading() as db:
            copies = inventory.wordings(db, caller.scope.person)
            own = [
                conclusion
                for conclusion in profile.conclusions
                if one_line(conclusion.text) not in copies
                and not forgotten.has(db, forgotten.note_mark(conclusion.text))
            ]
        return replace(profile, conclusions=tuple(sorted(own, key=lambda conclusion: -conclusion.time)))

    def refresh(self, caller: Caller) -> str:
        """Fetch the profile if that is due. Returns what kept Honcho from answering, if anything did."""
        if (fetching := self._profiles.warm(caller)) is None:
            return "" if self._profiles.is_worth_waiting(caller) else "Honcho cannot be reached just now."
        if not wait([fetching], PATIENCE).done:
            return "Honcho did not answer in time."
        return in_words(fetching.exception())

    def preview(self, caller: Caller, text: str, *, ask_honcho: bool) -> preview.Preview:
        return preview.make(self._reader, self._recaller, caller, text, self._clock(), ask_honcho)

    def welcome(self) -> int:
        self._catch_up()
        return import_offer.offer(self._store, self._source.usr, self._clock())

    def decline_welcome(self) -> None:
        import_offer.decline(self._store)

    def _catch_up(self) -> None:
        # What is stored can still be read, and the worker reports the fault.
        with suppress(StoreError):
            self._store.fold(_WAIT)
