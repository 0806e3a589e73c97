"""Checks packages, settings, store and connection, and says how to mend each."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ..base.errors import Problem
from ..base.model import DAY
from ..base.text import counted
from ..intake.caller import Caller
from ..remote import probe
from ..settings import older
from ..settings.source import SettingsSource
from ..setup import packages
from ..store import database, queries, salvage
from ..store.errors import StoreError
from ..store.store import Store
from . import doors
from .backups import Backups
from .status import Reporter
from .stored_secrets import StoredSecrets


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    is_well: bool
    text: str


def examine(
    caller: Caller,
    store: Store,
    source: SettingsSource,
    reporter: Reporter,
    secrets: StoredSecrets,
    backups: Backups,
) -> Iterator[Finding]:
    yield _packages()
    yield from _settings(caller, store, source)
    yield from _store(store, reporter)
    with suppress(Problem):
        yield from (Finding("owner", False, fault) for fault in doors.faults(store, source))
        yield from _secrets(secrets)
        reporter.failures.attempt("snapshots", backups.tend, StoreError)
        yield _snapshots(backups)
    yield from (Finding("jobs", False, line) for line in reporter.failures.listed())
    yield from _hooks(store)
    if destination := caller.destination:
        verdict = probe.check(destination.url, destination.workspace, caller.settings.api_key)
        yield Finding("connection", verdict.kind == "ok", verdict.text)
    else:
        yield Finding("connection", True, "Honcho is not in use; the embedded store works alone.")


def _hooks(store: Store) -> Iterator[Finding]:
    path = store.folder / "hooks" / "faults.log"
    with suppress(OSError):
        lines = (line.partition(" ") for line in path.read_text("utf-8", "replace").splitlines())
        if faults := [text for when, _, text in lines if when.isdecimal() and int(when) > time.time() - DAY]:
            count = counted(len(faults), "fault")
            yield Finding("hooks", False, f"{count} within a day, listed in {path}. The latest: {faults[-1]}")


def _secrets(secrets: StoredSecrets) -> Iterator[Finding]:
    if keys := secrets.find():
        yield Finding(
            "secrets",
            False,
            f"{counted(len(keys), 'entry', 'entries')} stored with what looks like a secret, such as "
            f"{', '.join(keys[:3])}. doctor --remove-secrets redacts them, and keeps the rest of each.",
        )


def _snapshots(backups: Backups) -> Finding:
    if (age := backups.age()) is None or age > 2 * DAY:
        return Finding("snapshots", False, "There is no recent one. Free some space on the disk.")
    return Finding("snapshots", True, f"The latest of {len(backups.listed())} is {age / 3600:.1f} hours old.")


def _packages() -> Finding:
    if advice := packages.advice():
        return Finding("packages", False, advice)
    if not database.has_fts5():
        return Finding("packages", False, "This Python's SQLite lacks FTS5. Use a Python that has it.")
    return Finding("packages", True, "All are installed.")


def _settings(caller: Caller, store: Store, source: SettingsSource) -> Iterator[Finding]:
    warnings = dict.fromkeys(caller.settings.warnings, "")
    try:
        with store.reading() as db:
            scopes = queries.scopes(db)
    except StoreError:
        scopes = []
    for scope in scopes:
        for warning in source.get(scope.project, scope.profile).warnings:
            warnings.setdefault(warning, f"For {scope.project or scope.profile}: ")
    if source.usr and older.is_enabled(source.usr):
        warnings[older.WARNING] = ""
    for warning, where in warnings.items():
        yield Finding("settings", False, where + warning)
    if not (caller.settings.enabled and source.is_switched_on()):
        yield Finding("settings", False, "Memory is switched off. Switch it on in the plugin's settings.")
    elif not warnings:
        yield Finding("settings", True, f"Valid; the endpoint is {caller.settings.active_endpoint}.")


def _store(store: Store, reporter: Reporter) -> Iterator[Finding]:
    try:
        store.mend(thorough=True)
        store.fold()
        store.try_writing()
    except StoreError as fault:
        yield Finding("store", False, str(fault))
        return
    yield Finding("store", True, f"{store.path} is sound and writable.")
    for path in salvage.set_aside(store.folder):
        yield Finding(
            "store", False, f"{path} is a damaged store, or a replaced one. Delete it once you miss nothing."
        )
    for line in reporter.held():
        yield Finding("queue", False, f"Waiting: {line}.")
    if rejected := reporter.counts().rejected:
        yield Finding("queue", False, f"{counted(rejected, 'message')} set aside. Send again: sync --retry.")
