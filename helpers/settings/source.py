"""Finds the settings for a project and an agent profile.

The host's files are read directly, not through the host. So the command line sees what the host
sees, the worker needs no chat, and a look-up costs a few `stat` calls.
"""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from ..base.errors import Problem
from ..base.paths import PLUGIN_NAME, signature
from . import files, inheritance, keeping, older
from .resolve import Layer, Settings, resolve

_NOTHING = Layer(files.SAVED_SOURCE, {}, inherits=True)
_META = ".a0proj"
_HOST_CREDENTIALS = ("AUTH_PASSWORD", "RFC_PASSWORD", "ROOT_PASSWORD")
#: What tells a repository's project from an earlier one of the same name.
_NAMESAKE = re.compile(r"@[0-9a-f]{8}$")


@dataclass(frozen=True, slots=True)
class _Files:
    """The files that one project's and profile's settings are read from."""

    #: The saved settings, from the scope's own file to the global one. Toggle files lie beside them.
    saved: list[Path]
    honcho_file: Path
    #: The secrets' files, narrowest first, by the name that the user knows them by.
    secrets: Mapping[str, Path] = field(default_factory=dict)
    variables: Path | None = None
    #: The settings of the project whose name this one shares. What keeps that private holds here too.
    namesake: Path | None = None

    def signatures(self) -> list[object]:
        paths = (*self.saved, self.honcho_file, *self.secrets.values(), self.variables, self.namesake)
        return [signature(str(path)) for path in paths if path]


class SettingsSource:
    """Gives the settings of any project and profile, and reads them again when their files change."""

    def __init__(
        self, data_dir: Path, cloud_has_accepted: Callable[[str], bool] = lambda api_key: False
    ) -> None:
        self._cloud_has_accepted = cloud_has_accepted
        self._data_dir = data_dir
        usr = data_dir.parent
        #: The host's usr/ folder, if the data folder lies in one.
        self.usr = usr if data_dir.name == PLUGIN_NAME and (usr / "plugins").is_dir() else None
        self._files = cache(self._find_files)
        self._resolved: dict[tuple[str, str], tuple[object, Settings]] = {}
        #: What earlier installations left, by file. Only `inherit` reads it again.
        self._inherited: dict[str, Layer] = {}

    def get(self, project: str = "", profile: str = "") -> Settings:
        paths = self._files(project, profile)
        state = (
            self._inherited or self.inherit(),
            paths.signatures(),
            {name: os.environ[name] for name in os.environ if name.startswith("HONCHO_")},
        )
        known = self._resolved.get((project, profile))
        if known is None or known[0] != state:
            known = self._resolved[project, profile] = (state, self._resolve(paths))
        return known[1]

    def inherit(self) -> dict[str, Layer]:
        """Take up the settings that an uninstall kept, and the older plugin's as they are now."""
        fault = ""
        try:
            if self.usr:
                keeping.restore(self.usr)
        except Problem as problem:
            fault = str(problem)
        found = older.take_over(self.usr, self._data_dir) if self.usr else {}
        found[keeping.KEPT] = Layer(files.SAVED_SOURCE, {}, unreadable=fault)
        self._inherited = found
        return found

    def preview(self, project: str, profile: str, unsaved: Mapping[str, object]) -> Settings:
        """Return the settings as they would be if `unsaved` were saved."""
        return self._resolve(self._files(project, profile), replace(_NOTHING, raw=unsaved))

    def saved(self, project: str = "", profile: str = "") -> Layer:
        """Return what is saved in this very scope. For a project or a profile, that is its changes."""
        if not self._inherited:
            self.inherit()
        first, *wider = map(files.saved_settings, self._files(project, profile).saved)
        return replace(first, raw=inheritance.own(first, inheritance.merged(wider).raw)) if wider else first

    def path(self, project: str = "", profile: str = "") -> Path:
        """Return the file that a scope's settings are saved in."""
        return self._files(project, profile).saved[0]

    def unsaved(self, project: str = "", profile: str = "") -> Settings:
        """Return what a scope inherits from wider ones, the older plugin, Honcho's file and the defaults."""
        paths = self._files(project, profile)
        return resolve([_saved(paths, _NOTHING), *self._beneath(paths)], {})

    def is_switched_on(self, project: str = "", profile: str = "") -> bool:
        """Return whether the host has the plugin, and has it switched on for this project and profile."""
        if self.usr is None:
            return True
        folders = [path.parent for path in self._files(_NAMESAKE.sub("", project), profile).saved]
        if not (folders[-1] / "plugin.yaml").exists():
            return False
        for folder in folders:
            if (folder / ".toggle-0").exists():
                return False
            if (folder / ".toggle-1").exists():
                return True
        return True

    def unreadable(self) -> str:
        """Return why the saved settings of some scope cannot be read, or "" if all can."""
        paths = files.in_scopes(self.usr, PLUGIN_NAME, "config.json") if self.usr else [self.path()]
        return " ".join(filter(None, (files.saved_settings(path).unreadable for path in paths)))

    def time_zone(self) -> str:
        """Return the name of the host's time zone, or "" if it has none."""
        variables = files.env_file(self.usr / ".env", "variable").raw if self.usr else {}
        return str(variables.get("DEFAULT_USER_TIMEZONE") or "")

    def projects(self) -> list[str]:
        if self.usr:
            with suppress(OSError):
                return sorted(each.name for each in os.scandir(self.usr / "projects") if each.is_dir())
        return []

    def vault_paths(self) -> list[Path]:
        """Return the shared vault and those of projects."""
        paths = (self.get(project).vault_path for project in ("", *self.projects()))
        return list(dict.fromkeys(Path(os.path.expanduser(path)) for path in paths if path))

    def isolated_projects(self) -> frozenset[str]:
        return frozenset(project for project in self.projects() if self.get(project).isolated)

    def _resolve(self, paths: _Files, saved: Layer | None = None) -> Settings:
        layers = [files.env_file(path, source, is_secret=True) for source, path in paths.secrets.items()]
        secrets = {name: str(value) for layer in reversed(layers) for name, value in layer.raw.items()}
        if paths.variables:
            # The host loads this file over its environment.
            layers.append(files.env_file(paths.variables, "variable"))
            for name, value in layers[-1].raw.items():
                if name.startswith("API_KEY_") or name in _HOST_CREDENTIALS:
                    secrets.setdefault(name, str(value))
        layers.append(Layer("variable", os.environ, by_variable=True))
        layers += [_saved(paths, saved), *self._beneath(paths)]
        return resolve(layers, secrets, self._cloud_has_accepted)

    def _beneath(self, paths: _Files) -> list[Layer]:
        inherited = self._inherited or self.inherit()
        layers = [older.layer(inherited, self.usr, paths.saved)] if self.usr else []
        return [inherited[keeping.KEPT], *layers, files.honcho_file(paths.honcho_file)]

    def _find_files(self, project: str, profile: str) -> _Files:
        honcho_file = Path(os.path.expanduser("~/.honcho/config.json"))
        if self.usr is None:
            return _Files([self._data_dir / "config.json"], honcho_file)
        secrets = {"secret": self.usr / "secrets.env"}
        bases = [self.usr / "agents" / profile, self.usr.parent / "agents" / profile] if profile else []
        if project:
            meta = self.usr / "projects" / project / _META
            secrets = {"project secret": meta / "secrets.env", **secrets}
            bases[:0] = [meta / "agents" / profile, meta] if profile else [meta]
        saved = [base / "plugins" / PLUGIN_NAME / "config.json" for base in [*bases, self.usr]]
        namesake = self.path(_NAMESAKE.sub("", project)) if _NAMESAKE.search(project) else None
        return _Files(saved, honcho_file, secrets, self.usr / ".env", namesake)


def _saved(paths: _Files, own: Layer | None) -> Layer:
    """Return the saved settings of all scopes as one layer, with `own` in place of the narrowest."""
    layers = [own or files.saved_settings(paths.saved[0]), *map(files.saved_settings, paths.saved[1:])]
    places = [*paths.saved]
    if paths.namesake:
        layers.insert(1, inheritance.protection(files.saved_settings(paths.namesake)))
        places.insert(1, paths.namesake)
    saved = inheritance.merged(layers)
    # What cannot be read may have kept chats from the model, or a project apart.
    cautious = {"chat_notes": False} if saved.unreadable else {}
    of_project = [layer for layer, path in zip(layers, places, strict=True) if _META in path.parts]
    if any(layer.unreadable and "isolated" not in layer.raw for layer in of_project):
        cautious["isolated"] = True
    return replace(saved, raw={**saved.raw, **cautious})
