"""Decides which project a folder's memory belongs to.

A project has its repository's name. Of several repositories with one name, the first that memory met keeps
it, and the others get `NAME@DIGEST`. An entry records the holder, so that every machine agrees.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ..base.checkout import Checkout
from ..base.data import get_text
from ..base.model import ASSISTANT, GIT, REPOSITORY, Entry, Scope, new_key
from ..intake.sessions import find_repository, repository_name
from ..settings.source import SettingsSource
from ..store import entries, queries, shared
from ..store.errors import StoreError
from ..store.store import Store
from . import git

_HOME = re.compile(r"(?i)(\w:)?/(root|(home|users)/[^/]+)")
_LONGEST_NAME = 100
_STORE_WAIT = 0.5


@dataclass(frozen=True)
class Projects:
    """Names the project of a folder, and records which repository holds each name."""

    _store: Store
    _source: SettingsSource
    _clock: Callable[[], float]

    def of(self, place: str | Checkout, origin: str = "", *, is_dry: bool = False) -> str:
        """Return the host's project in that folder or on that repository, or else one named after it.

        The folder may be on another machine. `origin` is its repository's address, if that is known.
        """
        checkout = Checkout(place) if isinstance(place, str) else place
        folder = checkout.folder
        is_here = not checkout.is_remote and os.path.isabs(folder) and os.path.isdir(folder)
        path = Path(os.path.realpath(folder)) if is_here else None
        projects = Path(os.path.realpath(self._source.usr / "projects")) if self._source.usr else None
        if path and projects and projects in path.parents:
            return path.relative_to(projects).parts[0]
        found = find_repository(path) if path else checkout.repository
        if not (found or origin):
            # It reads both kinds of separator.
            named = PureWindowsPath(folder)
            return "" if path == Path.home() or _HOME.fullmatch(named.as_posix()) else _fitted(named.name)
        repository = found.name if found else repository_name(origin)
        clones = self._clones_in_host(projects) if projects else {}
        if own := next((project for project in clones if clones[project] == repository), ""):
            return own
        name, _, mark = repository.rpartition("-")
        name, parted = _fitted(name), f"{_fitted(name)}@{mark}"
        local_name = found.local_name if found else repository
        if name in clones:
            return name if clones[name] == local_name else parted
        # While the store is locked the name is used unrecorded, and the next prompt asks again.
        with suppress(StoreError):
            if not self._take(name, repository, local_name, path if found else None, is_dry=is_dry):
                return parted
        return name

    def _clones_in_host(self, projects: Path) -> dict[str, str]:
        """Return the repository of each of the host's projects that is one."""
        return {
            project: found.name
            for project in self._source.projects()
            if (projects / project / ".git").exists() and (found := find_repository(projects / project))
        }

    def _take(self, name: str, repository: str, local_name: str, path: Path | None, *, is_dry: bool) -> bool:
        """Return whether the repository holds the name, and record it as the holder if the name was free."""
        holder = min(self._entries(REPOSITORY, name), key=lambda each: (each.time, each.key), default=None)
        if holder and (holder.text == repository or holder.text != local_name):
            return holder.text == repository
        if not holder and path:
            # Release 0.2.0 recorded no holder, but it noted the commits that the project's chats began on.
            commits = [get_text(each, "commit") for each in self._entries(GIT, name)]
            if git.lacks_all(git.root_of(str(path), None) or path, commits):
                return False
        settings = self._source.get(name)
        if settings.enabled and settings.save_messages and self._source.is_switched_on(name) and not is_dry:
            # A holder that has been given an origin since goes ahead of its earlier record.
            time = holder.time - 1 if holder else self._clock()
            scope = Scope(project=name, isolated=settings.isolated)
            record = Entry(new_key(time), REPOSITORY, repository, time, scope, ASSISTANT)
            with self._store.writing(_STORE_WAIT) as db:
                entries.add(db, record)
                shared.enrol(db, record.key)
        return True

    def _entries(self, kind: str, project: str) -> list[Entry]:
        with self._store.reading(_STORE_WAIT) as db:
            return queries.select(db, queries.EVERYTHING, kind=kind, project=project, archived=None)


def _fitted(name: str) -> str:
    return name.strip(". ")[:_LONGEST_NAME]
