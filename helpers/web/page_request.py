"""Wraps a request from a page, so that a view can read its fields and the store, and render its answer.

The owner may look at any person or project, one at a time.
"""

from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from pathlib import PurePath
from sqlite3 import Connection
from typing import Concatenate, ParamSpec, TypeVar

from flask import Request

from ..base import kinds
from ..base.errors import BadInput
from ..base.model import OWNER, Scope
from ..base.text import storable
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..intake.origins import Origin
from ..store import listing
from ..store.errors import StoreError
from ..store.scope import View
from .background import Background, background
from .rendering import render

P = ParamSpec("P")
T = TypeVar("T")

PAGE = 25
KINDS = kinds.where(lambda kind: kind.label)
#: Seconds for which a page waits for what was just said to be stored.
STORE_WAIT = 0.4
#: In place of a person, in a search.
_EVERYONE = "*"
_JUST_LOOKED = 5.0


@dataclass
class PageRequest:
    """One request from a page, and the memory that it is about."""

    memory: Memory
    http: Request
    _is_folded: bool = False

    def field(self, name: str) -> str:
        return storable(self.http.form.get(name, "")).replace("\r\n", "\n")

    def fields(self, *names: str) -> dict[str, str]:
        return {name: self.field(name) for name in names}

    def number(self, name: str) -> int:
        text = self.field(name) or "0"
        if not (text.isascii() and text.isdigit() and len(text) < 19):
            raise BadInput(f"{name} must be a whole number.")
        return int(text)

    @property
    def background(self) -> Background:
        return background(self.memory)

    @property
    def is_everyone(self) -> bool:
        return self.field("person") == _EVERYONE

    @cached_property
    def caller(self) -> Caller:
        """Return the owner, in the memory of the person and the project that were picked."""
        person = self.field("person")
        return self.caller_in(OWNER if person in ("", _EVERYONE) else person, self.field("project"))

    def caller_in(self, person: str, project: str) -> Caller:
        # The name becomes part of the path to that project's settings.
        if PurePath(project).anchor or ".." in PurePath(project).parts or len(project) > 255:
            raise BadInput("That is not the name of a project.")
        owner = self.memory.caller(Origin(project=project))
        return replace(owner, scope=replace(owner.scope, person=person))

    def read(
        self, query: Callable[Concatenate[Connection, View, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return what the query finds in the caller's view."""
        if not self._is_folded:
            self._is_folded = True
            # What is stored can still be read, and the worker reports the fault.
            with suppress(StoreError):
                self.memory.store.fold(STORE_WAIT)
        return self.memory.store.read(query, self.memory.store.view(self.caller.scope), *args, **kwargs)

    def part(self, template: str, **values: object) -> str:
        """Render a fragment. It reaches a view with `to(NAME)`, and puts no stored value in an address."""
        path, store = self.http.path, self.memory.store
        with ExitStack() as stack:
            db = cache(lambda: stack.enter_context(store.reading()))

            @cache
            def title_of(scope: Scope) -> str:
                return listing.title(db(), store.view(scope), scope.chat) or "untitled"

            @cache
            def name_of(key: str) -> str:
                companion = self.memory.companions.roster.get(key)
                return companion.name if companion else key

            values |= {"to": lambda view: f"{path}?view={view}", "title_of": title_of, "name_of": name_of}
            return render(f"dashboard/{template}.html", **values)

    def next_rows(
        self, view: str, every: Iterable[tuple[str, object]], first: int = PAGE, **fields: str
    ) -> dict[str, object]:
        """Return the next of a list's keyed items, and what asks for more.

        The page names those that it shows, so none is skipped or doubled when the list changes meanwhile.
        """
        shown = self.field("shown").split()
        known, size = set(shown), PAGE if shown else first
        coming = list(islice((each for each in every if each[0] not in known), size + 1))
        found = dict(coming[:size])
        more = self.more(view, shown=" ".join([*shown, *found]), **fields)
        return {"found": list(found.values()), "more": more if coming[size:] else None}

    def more(self, view: str, **fields: str) -> dict[str, object]:
        """Return what asks for the next page: the same question, whatever is picked meanwhile."""
        return {"view": view, "fields": self.fields("person", "project") | fields}

    def page(self, tab: str, **values: object) -> str:
        """Render a tab's whole page, under the row of tabs."""
        self.memory.upkeep.check_for_changes(_JUST_LOOKED)
        scope, settings = self.caller.scope, self.caller.settings
        values |= self.read(self._pickers)
        return self.part(tab, tab=tab, scope=scope, settings=settings, **values)

    def _pickers(self, db: Connection, view: View) -> dict[str, Collection[str]]:
        """Return the people and the projects that a page lets the owner pick from."""
        source, scopes = self.memory.settings, [each.scope for each in listing.partitions(db)]
        projects = {scope.project for scope in (*scopes, view.scope)}
        if source.usr:
            projects |= {meta.parent.name for meta in source.usr.glob("projects/*/.a0proj")}
        return {
            "people": [OWNER, *sorted({scope.person for scope in (*scopes, view.scope)} - {OWNER})],
            "projects": sorted(projects - {""}, key=str.casefold),
            "isolated": source.isolated_projects() | {each.project for each in scopes if each.isolated},
        }
