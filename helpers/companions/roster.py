"""Finds and writes a host's companions: its profiles under usr/agents that hold a companion.yaml."""

import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import yaml

from ..base.decoding import decode
from ..base.errors import BadInput, Problem
from ..base.files import replacing
from ..base.paths import signature
from ..base.prompts import phrase
from . import catalogue
from .role import Companion, Role, checked_name, key_of, read_companion

_FILE = "companion.yaml"
_PROFILE = "agent.yaml"
_PROMPT = "prompts/agent.system.main.specifics.md"
#: Wherever the host finds profiles, from its own folder.
_PROFILE_FOLDERS = (
    *("agents/*", "plugins/*/agents/*"),
    *("usr/agents/*", "usr/plugins/*/agents/*", "usr/projects/*/.a0proj/agents/*"),
)
_MOST_BYTES = 64_000


class Roster:
    """The companions' profiles in one host's folder."""

    def __init__(self, usr: Path | None) -> None:
        self._usr = usr
        self._agents = usr and f"{usr}{os.sep}agents{os.sep}"
        self._known: dict[str, tuple[object, Companion]] = {}
        self._lock = threading.Lock()

    @property
    def usr(self) -> Path:
        if self._usr is None:
            raise BadInput("Companions live in Agent Zero. Give its folder with --data.")
        return self._usr

    def get(self, profile: str) -> Companion | None:
        """Return the profile's companion, if it is one. It costs one look at a file, so hooks may ask."""
        path = f"{self._agents}{profile}{os.sep}{_FILE}"
        if not (self._agents and profile and (state := signature(path))):
            return None
        if (known := self._known.get(profile)) is None or known[0] != state:
            known = self._known[profile] = state, _read(profile, Path(path))
        return known[1]

    def all(self) -> list[Companion]:
        files = self._usr.glob(f"agents/*/{_FILE}") if self._usr else ()
        found = filter(None, (self.get(file.parent.name) for file in files))
        return sorted(found, key=lambda companion: companion.name.casefold())

    def find(self, name: str) -> Companion:
        """Return a companion by its name, its profile or, if only one has it, its role."""
        everyone, wanted = self.all(), key_of(name)
        for field in ("name", "key", "kind"):
            found = [each for each in everyone if wanted == key_of(getattr(each, field))]
            if len(found) == 1 and name.strip():
                return found[0]
        if not everyone:
            raise BadInput("There are no companions yet. /hatch lists the roles.")
        raise BadInput(f"Name one of the companions: {', '.join(each.name for each in everyone)}.")

    def mentioned(self, message: str) -> Companion | None:
        """Return the companion whose name opens the message, after an @."""
        if not (message := message.lstrip()[:200]).startswith("@"):
            return None
        found = (
            each
            for each in self.all()
            if not each.fault
            and re.match(rf"(?i)@(?:{re.escape(each.name)}|{re.escape(each.key)})(?![\w@/-]|\.\w)", message)
        )
        return max(found, key=lambda each: len(each.name), default=None)

    def taken(self) -> set[str]:
        """Return the key of every name that a new companion cannot have."""
        folders = (folder for pattern in _PROFILE_FOLDERS for folder in self.usr.parent.glob(pattern))
        return {*(key_of(folder.name) for folder in folders), *(key_of(each.name) for each in self.all())}

    def create(self, companions: Sequence[Companion]) -> None:
        """Create the profiles of all of these companions, or of none."""
        agents = self.usr / "agents"
        with self._lock, _writing("Nothing was created"):
            taken = self.taken()
            for each in companions:
                if taken & {each.key, key_of(each.name)}:
                    raise BadInput(f"Nothing was created: the name {each.name} is taken. Give another.")
                taken.add(each.key)
            agents.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".hatching-", dir=self.usr) as draft:
                for each in companions:
                    _write(Path(draft, each.key), each)
                _move_all([(Path(draft, each.key), agents / each.key) for each in companions])

    def rename(self, companion: Companion, name: str) -> Companion:
        with self._lock, _writing("Nothing was renamed"):
            try:
                renamed = replace(intact(companion), name=checked_name(name))
            except BadInput as reason:
                raise BadInput(f"Nothing was renamed: {reason}.") from None
            if key_of(name) in self.taken() - {companion.key, key_of(companion.name)}:
                raise BadInput(f"Nothing was renamed: the name {renamed.name} is taken.")
            _write(self.usr / "agents" / companion.key, renamed)
        return renamed

    def retire(self, companion: Companion) -> Path:
        """Move a profile away, with whatever the user has put in it, and return its new place."""
        folder = self.usr / "retired_companions"
        with self._lock, _writing("Nothing was retired"):
            folder.mkdir(exist_ok=True)
            names = (f"{companion.key}.{number}" if number else companion.key for number in count())
            place = next(folder / name for name in names if not (folder / name).exists())
            shutil.move(self.usr / "agents" / companion.key, place)
        return place


def intact(companion: Companion) -> Companion:
    """Return the companion, or raise the fault of its file."""
    if companion.fault:
        raise BadInput(companion.fault.rstrip("."))
    return companion


def _read(key: str, path: Path) -> Companion:
    try:
        with path.open("rb") as file:
            return read_companion(key, yaml.safe_load(decode(file.read(_MOST_BYTES)).rstrip("\x1a")))
    except OSError as error:
        reason = f"it cannot be read ({error.strerror})"
    # PyYAML raises the last two for a value such as !!bool x.
    except (yaml.YAMLError, ValueError, RecursionError, LookupError, AttributeError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = "it is not YAML" + (f" (line {mark.line + 1})" if mark else "")
    except BadInput as problem:
        reason = str(problem)
    return Companion(key, key, Role("", "", "", "", ()), fault=f"{path} must be mended: {reason}.")


def _write(folder: Path, companion: Companion) -> None:
    """Write a profile's files. What the user has added to the host's two files stays."""
    prompt, profile = folder / _PROMPT, folder / _PROFILE
    # The host shows these to every chat, a stranger's too, so a personal purpose stays out of them.
    public = catalogue.roles().get(companion.kind)
    try:
        described = dict(yaml.safe_load(decode(profile.read_bytes(), str(profile))))
    except yaml.YAMLError:
        raise BadInput(f"Nothing was renamed: {profile} is not YAML. Mend it first.") from None
    except (FileNotFoundError, TypeError, ValueError):
        described = {"description": public.purpose if public else phrase("companion.description")}
    is_ours = described.get("context") in (None, phrase("companion.context", name=described.get("title")))
    described["title"] = companion.name
    if is_ours:
        described["context"] = phrase("companion.context", name=companion.name)
    old = decode(prompt.read_bytes(), str(prompt)) if prompt.exists() else None
    role = companion.prompt + "\n" if old is None else companion.put_into(old)
    texts = {prompt: role, profile: _yaml(described), folder / _FILE: _yaml(companion.values())}
    prompt.parent.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        with replacing(path, mode=0o644) as file:
            file.write(text.encode())


def _yaml(values: dict[str, object]) -> str:
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=100)


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    for done, (source, target) in enumerate(moves):
        try:
            shutil.move(source, target)
        except OSError:
            for _, made in moves[:done]:
                shutil.rmtree(made, ignore_errors=True)
            raise


@contextmanager
def _writing(consequence: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Problem(f"{consequence}: {error.filename} cannot be written ({error.strerror}).") from None
