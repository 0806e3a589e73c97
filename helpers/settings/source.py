"""Finds the settings for a project and an agent profile.

The host's files are read directly, not through the host. So the command line sees what the host
sees, the worker needs no chat, and a look-up costs a few `stat` calls.
"""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import Problem
from ..base.paths import PLUGIN_NAME, signature
from . import files, inheritance, keeping, older
from .resolve import Layer, Settings, resolve

_NOTHING = Layer(files.SAVED_SOURCE, {}, inherits=True)
_HOST_CREDENTIALS = ("AUTH_PASSWORD", "RFC_PASSWORD", "ROOT_PASSWORD")
#: What tells a repository's project from an earlier one of the same name.
_NAMESAKE = re.compile(r"@[0-9a-f]{8}$")


@dataclass(frozen=True, slots=True)
class _Places:
    secrets: tuple[tuple[Path, str], ...]
    variables: Path | None
    #: From the scope's own file to the global one.
    saved: tuple[Path, ...]
    #: Folders whose toggle files switch the plugin; the first that has one decides.
    toggles: tuple[Path, ...]
    honcho_file: Path
    watched: tuple[str, ...]
    #: The settings of the project whose name this one shares. What keeps that private holds here too.
    namesake: Path | None = None


@dataclass(frozen=True, slots=True)
class _Inherited:
    """What earlier installations left. No look-up watches it: `inherit` looks again."""

    older: Mapping[str, Layer]
    #: Why the settings that an uninstall kept could not be restored.
    fault: str


class SettingsSource:
    def __init__(
        self, data_dir: Path, cloud_has_accepted: Callable[[str], bool] = lambda api_key: False
    ) -> None:
        self._cloud_has_accepted = cloud_has_accepted
        self._data_dir = data_dir
        usr = data_dir.parent
        #: The host's usr/ folder, if the data folder lies in one.
        self.usr = usr if data_dir.name == PLUGIN_NAME and (usr / "plugins").is_dir() else None
        self._places: dict[tuple[str, str], _Places] = {}
        self._resolved: dict[tuple[str, str], tuple[object, Settings]] = {}
        self._inherited: _Inherited | None = None

    def get(self, project: str = "", profile: str = "") -> Settings:
        places = self._places_for(project, profile)
        state = (
            self._inherited or self.inherit(),
            [signature(path) for path in places.watched],
            {name: os.environ[name] for name in os.environ if name.startswith("HONCHO_")},
        )
        known = self._resolved.get((project, profile))
        if known is None or known[0] != state:
            known = self._resolved[project, profile] = (state, self._resolve(places))
        return known[1]

    def inherit(self) -> _Inherited:
        """Take up the settings that an uninstall kept, and the older plugin's as they are now."""
        fault = ""
        try:
            if self.usr:
                keeping.restore(self.usr)
        except Problem as problem:
            fault = str(problem)
        found = _Inherited(older.take_over(self.usr, self._data_dir) if self.usr else {}, fault)
        if found != self._inherited:
            self._inherited = found
        return found

    def preview(self, project: str, profile: str, unsaved: Mapping[str, object]) -> Settings:
        """The settings as they would be if `unsaved` were saved."""
        return self._resolve(
            self._places_for(project, profile), Layer(files.SAVED_SOURCE, unsaved, inherits=True)
        )

    def saved(self, project: str = "", profile: str = "") -> Layer:
        """Return what is saved in this very scope. For a project or a profile, that is its changes."""
        if self._inherited is None:
            self.inherit()
        first, *wider = map(files.saved_settings, self._places_for(project, profile).saved)
        return replace(first, raw=inheritance.own(first, inheritance.merged(wider).raw)) if wider else first

    def path(self, project: str = "", profile: str = "") -> Path:
        """Return the file that a scope's settings are saved in."""
        return self._places_for(project, profile).saved[0]

    def unsaved(self, project: str = "", profile: str = "") -> Settings:
        """Return what a scope inherits from wider ones, the older plugin, Honcho's file and the defaults."""
        places = self._places_for(project, profile)
        return resolve([_saved(places, _NOTHING), *self._beneath(places)], {})

    def is_switched_on(self, project: str = "", profile: str = "") -> bool:
        """Whether the host has the plugin, and has not switched it off for this project and profile."""
        if self.usr is None:
            return True
        folders = self._places_for(_NAMESAKE.sub("", project), profile).toggles
        if not (folders[-1] / "plugin.yaml").exists():
            return False
        for folder in folders:
            if (folder / ".toggle-0").exists():
                return False
            if (folder / ".toggle-1").exists():
                return True
        return True

    def time_zone(self) -> str:
        """The host's; empty without one."""
        variables = files.env_file(self.usr / ".env", "variable").raw if self.usr else {}
        return str(variables.get("DEFAULT_USER_TIMEZONE") or "")

    def projects(self) -> list[str]:
        try:
            return (
                sorted(each.name for each in os.scandir(self.usr / "projects") if each.is_dir())
                if self.usr
                else []
            )
        except OSError:
            return []

    def isolated_projects(self) -> frozenset[str]:
        return frozenset(project for project in self.projects() if self.get(project).isolated)

    def _resolve(self, places: _Places, saved: Layer | None = None) -> Settings:
        layers = [files.env_file(path, source, is_secret=True) for path, source in places.secrets]
        secrets = {name: str(value) for layer in reversed(layers) for name, value in layer.raw.items()}
        if places.variables:
            # The host loads this file over its environment.
            layers.append(files.env_file(places.variables, "variable"))
            for name, value in layers[-1].raw.items():
                if name.startswith("API_KEY_") or name in _HOST_CREDENTIALS:
                    secrets.setdefault(name, str(value))
        layers.append(Layer("variable", os.environ, by_variable=True))
        layers += [_saved(places, saved), *self._beneath(places)]
        return resolve(layers, secrets, self._cloud_has_accepted)

    def _beneath(self, places: _Places) -> list[Layer]:
        inherited = self._inherited or self.inherit()
        layers = [older.layer(inherited.older, self.usr, places.toggles)] if self.usr else []
        kept = Layer(files.SAVED_SOURCE, {}, unreadable=inherited.fault)
        return [kept, *layers, files.honcho_file(places.honcho_file)]

    def _places_for(self, project: str, profile: str) -> _Places:
        if (project, profile) not in self._places:
            self._places[project, profile] = self._find_places(project, profile)
        return self._places[project, profile]

    def _find_places(self, project: str, profile: str) -> _Places:
        honcho_file = Path(os.path.expanduser("~/.honcho/config.json"))
        if self.usr is None:
            saved = self._data_dir / "config.json"
            return _Places((), None, (saved,), (), honcho_file, (str(saved), str(honcho_file)))
        secrets = [(self.usr / "secrets.env", "secret")]
        bases = [self.usr / "agents" / profile, self.usr.parent / "agents" / profile] if profile else []
        if project:
            meta = self.usr / "projects" / project / ".a0proj"
            secrets.insert(0, (meta / "secrets.env", "project secret"))
            bases[:0] = [meta / "agents" / profile, meta] if profile else [meta]
        folders = tuple(base / "plugins" / PLUGIN_NAME for base in [*bases, self.usr])
        candidates = tuple(folder / "config.json" for folder in folders)
        namesake = self.path(_NAMESAKE.sub("", project)) if _NAMESAKE.search(project) else None
        watched = (
            *(path for path, _ in secrets),
            self.usr / ".env",
            *candidates,
            honcho_file,
            *filter(None, [namesake]),
        )
        return _Places(
            tuple(secrets),
            self.usr / ".env",
            candidates,
            folders,
            honcho_file,
            tuple(map(str, watched)),
            namesake,
        )


def _saved(places: _Places, own: Layer | None) -> Layer:
    """Return the saved settings of all scopes as one layer, with `own` in place of the narrowest."""
    layers = [own or files.saved_settings(places.saved[0]), *map(files.saved_settings, places.saved[1:])]
    if places.namesake:
        layers.insert(1, inheritance.protection(files.saved_settings(places.namesake)))
    return inheritance.merged(layers)
