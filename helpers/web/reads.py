"""Reads the store for the dashboard. The owner may look at any person or project, one at a time."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import date
from sqlite3 import Connection

from ..base import kinds
from ..base.model import OWNER, Entry, Scope
from ..base.text import day, one_line
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..notes import about
from ..notes.about import YOU, Known
from ..recall import agenda
from ..remote.profiles import Profile
from ..store import counts, forgotten, listing, queries
from ..store.errors import StoreError
from ..store.listing import Cursor, Filters, Listed, Page

PAGE = 25
KINDS = kinds.where(lambda kind: kind.label)

_CHART_DAYS = 30
_WAIT = 0.4


def pickers(memory: Memory, picked: Scope) -> dict[str, Collection[str]]:
    """Return the people and the projects that a page lets the owner pick from."""
    with _current(memory) as db:
        scopes = [shelf.scope for shelf in listing.partitions(db)]
    projects = {scope.project for scope in (*scopes, picked)}
    if usr := memory.settings.usr:
        projects |= {meta.parent.name for meta in usr.glob("projects/*/.a0proj")}
    return {
        "people": [OWNER, *sorted({scope.person for scope in (*scopes, picked)} - {OWNER})],
        "projects": sorted(projects - {""}, key=str.casefold),
        "isolated": memory.settings.isolated_projects() | {each.project for each in scopes if each.isolated},
    }


def totals(memory: Memory) -> tuple[dict[str, int], list[counts.Day]]:
    """Return how many entries there are of each kind, and the latest days' messages and costs."""
    with _current(memory) as db:
        people = listing.people(db)
        days = counts.days(db, people, memory.clock(), _CHART_DAYS)
        return {kind: counts.live(db, people, kind) for kind in KINDS}, days


def page(memory: Memory, caller: Caller, filters: Filters, after: Cursor, everyone: bool = False) -> Page:
    """Return a page of the entries that pass the filters. A search for an entry's id finds that entry."""
    with _current(memory) as db:
        people = listing.people(db) if everyone else [caller.scope.person]
        views = [memory.store.view(replace(caller.scope, person=person)) for person in people]
        for view in views if len(filters.words.split()) == 1 else ():
            for named in queries.select(db, view, key=filters.words.strip()):
                return Page([Listed(named)])
        return listing.page(db, views, filters, after, PAGE)


def projects_with(memory: Memory, caller: Caller, kind: str) -> list[str]:
    """Return the projects in view that have an entry of this kind, archived or not."""
    with memory.store.reading() as db:
        return sorted(
            queries.distinct(db, memory.store.view(caller.scope), "project", kind=kind, archived=None)
        )


def chat(memory: Memory, caller: Caller, name: str, after: int = 0) -> Page:
    with _current(memory) as db:
        return listing.of_chat(db, memory.store.view(caller.scope), name, after, PAGE)


def subjects(memory: Memory, caller: Caller) -> dict[str, list[str]]:
    """Return the keys of the picked project's notes by subject, the person's own first."""
    memory.reader.catch_up(_WAIT)
    with memory.store.reading() as db:
        found = listing.subjects(db, memory.store.view(caller.scope))
    own = [key for name in list(found) if name.casefold() in ("", YOU.casefold()) for key in found.pop(name)]
    return {YOU: own} | found


def notes(memory: Memory, caller: Caller, keys: Collection[str]) -> list[Known]:
    with memory.store.reading() as db:
        return about.page(db, memory.store.view(caller.scope), keys)


def latest_notes(memory: Memory, caller: Caller) -> list[Known]:
    with memory.store.reading() as db:
        return about.current(db, memory.store.view(caller.scope), PAGE)


def agenda_of(memory: Memory, caller: Caller, keys: set[str]) -> agenda.Agenda:
    with memory.store.reading() as db:
        return agenda.of(db, memory.store.view(caller.scope), date.fromisoformat(day(memory.clock())), keys)


def change_stamp(memory: Memory) -> object:
    """Return a value that changes when an entry is stored, queued or forgotten, and with the settings."""
    source = memory.settings
    with memory.store.reading() as db:
        stored = counts.last_change(db)
    return stored, memory.epoch(), [source.get(project) for project in ("", *source.projects())]


def entry(memory: Memory, caller: Caller, key: str) -> Entry:
    _fold(memory)
    return memory.edits.find(caller, key)


def in_view(memory: Memory, caller: Caller, keys: Sequence[str]) -> dict[str, Entry]:
    """Return the entries with these keys that are still stored, and that the caller may see."""
    view = memory.store.view(caller.scope)
    with memory.store.reading() as db:
        return {key: found for key in keys for found in queries.select(db, view, key=key)}


def profile(memory: Memory, caller: Caller) -> Profile | None:
    """Return Honcho's cached card and conclusions, without its copies of what is stored or was forgotten."""
    if (cached := memory.profiles.last_good(caller, _WAIT)) is None:
        return None
    with memory.store.reading() as db:
        copies = queries.wordings(db, caller.scope.person)
        own = [
            conclusion
            for conclusion in cached.conclusions
            if one_line(conclusion.text) not in copies
            and not forgotten.has(db, forgotten.note_mark(conclusion.text))
        ]
    return replace(cached, conclusions=tuple(sorted(own, key=lambda conclusion: -conclusion.time)))


def _current(memory: Memory) -> AbstractContextManager[Connection]:
    _fold(memory)
    return memory.store.reading()


def _fold(memory: Memory) -> None:
    # What is stored can still be read, and the worker reports the fault.
    with suppress(StoreError):
        memory.store.fold(_WAIT)
