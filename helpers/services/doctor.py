"""Checks packages, settings, store and connection, and says how to mend each."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, groupby

from ..base.data import with_words_mapped
from ..base.errors import Problem
from ..base.files import replacing
from ..base.model import DAY, LESSON, Row
from ..base.paths import PLUGIN_DIR, signature
from ..base.text import counted, digest
from ..base.worker import spawn
from ..entries import editing
from ..intake.caller import Caller
from ..intake.redaction import redact
from ..intake.speakers import MessageSource, source_of
from ..remote import probe
from ..settings import older
from ..setup import packages
from ..store import database, outbox, queries, salvage, state, tables
from ..store.errors import StoreError
from ..store.store import Store
from .parts import Parts
from .status import held_lines

_UNKNOWN_SOURCE = "unknown-door:"
_SECRETS = (
    "{} stored with what looks like a secret, such as {}. "
    "doctor --remove-secrets redacts them, and keeps the rest of each."
)
_PASSED = "searched-for-secrets"
#: So many rows share a digest. A few get none, as they are quickly searched again.
_STRETCH, _FEW = 1_000, 100
#: The host's files through which the owner's browser speaks, each with what it must still call.
_BROWSER_FILES = {"api/message.py": b".communicate(", "plugins/_commands/api/commands.py": b"resolve_command"}


@dataclass(frozen=True, slots=True)
class Finding:
    """The outcome of one of the doctor's checks."""

    subject: str
    is_well: bool
    text: str


def examine(memory: Parts, caller: Caller) -> Iterator[Finding]:
    yield _packages()
    yield from _settings(memory, caller)
    searched: list[str] | None = None
    try:
        searched = _mend_and_search(memory)
        memory.store.try_writing()
    except StoreError as fault:
        yield Finding("store", False, str(fault))
    else:
        yield from _sound_store(memory)
    with suppress(Problem):
        yield from (Finding("owner", False, fault) for fault in _owner_faults(memory))
        if keys := _keys_with_secrets(memory) if searched is None else searched:
            text = _SECRETS.format(counted(len(keys), "entry", "entries"), ", ".join(keys[:3]))
            yield Finding("secrets", False, text)
        yield _snapshots(memory)
    yield from (Finding("jobs", False, line) for line in memory.failures.listed())
    yield from _hooks(memory.store)
    if destination := caller.destination:
        verdict = probe.check(destination.url, destination.workspace, caller.settings.api_key)
        yield Finding("connection", verdict.kind == "ok", verdict.text)
    else:
        yield Finding("connection", True, "Honcho is not in use; the embedded store works alone.")


def note_unknown_source(memory: Parts, path: str) -> None:
    """Record that a message came through a file of the host's that is not known to be the owner's."""
    memory.store.write(state.put, _UNKNOWN_SOURCE + path, path)


def remove_secrets(memory: Parts) -> int:
    """Redact the secrets that were stored before redaction knew them, and return in how many entries."""
    memory.store.fold()
    keys = _keys_with_secrets(memory)
    with memory.store.writing() as db:
        # Each is read in its turn, as a message that is redacted takes along what was made of it.
        for old in filter(None, (queries.get(db, key) for key in keys)):
            tx = replace(memory.transactions.as_maker(db, old.entry), is_correction=True)
            editing.mark_corrected(db, tx.rewrite(old, _redacted(memory, old)).entry.key)
        if keys:
            editing.erase(memory.store, db)
    editing.clear_file(memory.store, "The secrets are redacted.")
    return len(keys)


def _settings(memory: Parts, caller: Caller) -> Iterator[Finding]:
    warnings = dict.fromkeys(caller.settings.warnings, "")
    with suppress(StoreError):
        for scope in memory.store.read(queries.scopes):
            for warning in memory.settings.get(scope.project, scope.profile).warnings:
                warnings.setdefault(warning, f"For {scope.project or scope.profile}: ")
    if memory.settings.usr and older.is_enabled(memory.settings.usr):
        warnings[older.WARNING] = ""
    for warning, where in warnings.items():
        yield Finding("settings", False, where + warning)
    if not (caller.settings.enabled and memory.settings.is_switched_on()):
        yield Finding("settings", False, "Memory is switched off. Switch it on in the plugin's settings.")
    elif not warnings:
        yield Finding("settings", True, f"Valid; the endpoint is {caller.settings.active_endpoint}.")


def _mend_and_search(memory: Parts) -> list[str] | None:
    """Check and mend the store. Return the keys with secrets, unless the search failed or is outdated."""
    # SQLite's check lets go of the interpreter, so the two run side by side.
    seen, searching = signature(memory.store.path), spawn("search", partial(_keys_with_secrets, memory))
    is_sound = seen and salvage.is_sound(memory.store.path)
    keys = searching.result() if is_sound and not searching.exception() else None
    memory.store.mend(thorough=not is_sound)
    memory.store.fold()
    return keys if signature(memory.store.path) == seen else None


def _sound_store(memory: Parts) -> Iterator[Finding]:
    yield Finding("store", True, f"{memory.store.path} is sound and writable.")
    for path in salvage.unused_stores(memory.store.folder):
        text = f"{path} is a damaged store, or a replaced one. Delete it once you miss nothing."
        yield Finding("store", False, text)
    for line in held_lines(memory):
        yield Finding("queue", False, f"Waiting: {line}.")
    if rejected := memory.store.read(outbox.counts).rejected:
        yield Finding("queue", False, f"{counted(rejected, 'message')} set aside. Send again: sync --retry.")


def _owner_faults(memory: Parts) -> Iterator[str]:
    """Check that the owner is still recognised. A host may move the files that they speak through."""
    listed, usr = memory.settings.get().owner_senders, memory.settings.usr
    for door in memory.store.read(state.under, _UNKNOWN_SOURCE):
        # What comes through another plugin is most likely a stranger's, and nothing to mend.
        if source_of(door, "", listed) is MessageSource.UNSEEN:
            yield unknown_source_advice(door)
    if not (usr and (usr.parent / "run_ui.py").is_file()) or any(each.startswith("door:") for each in listed):
        return
    for name, call in _BROWSER_FILES.items():
        if not ((path := usr.parent / name).is_file() and call in path.read_bytes()):
            yield (
                f"This Agent Zero no longer speaks for you through {name}, so you may not be recognised. "
                "Update Honcho Memory, or send a message and do what the notice then says."
            )


def _keys_with_secrets(memory: Parts) -> list[str]:
    """Return the keys of the entries that redaction would change.

    A file keeps a digest of each stretch of entries that has passed, with the rules that it passed.
    """
    path, settings_of = memory.store.folder / _PASSED, cache(memory.settings.get)
    files = [PLUGIN_DIR / "plugin.yaml", *sorted(PLUGIN_DIR.glob("helpers/intake/*.py"))]
    code = digest(*(file.read_text("utf-8") for file in files))

    @cache
    def rules_of(project: str, profile: str) -> str:
        settings = settings_of(project, profile)
        return digest(code, repr((sorted(settings.secrets.items()), settings.redact_patterns)))

    before, passed, found = set[str](), [], list[str]()
    with suppress(OSError):
        before.update(path.read_text("ascii", "replace").split())
    rows = chain.from_iterable(tables.pages(memory.store.reading, "texts"))
    for _, group in groupby(rows, lambda row: row[0] // _STRETCH):
        stretch, count = list(group), len(found)
        mark = digest(*(rules_of(project, profile) + text for _, _, project, profile, text in stretch))
        for _, key, project, profile, text in () if mark in before else stretch:
            settings = settings_of(project, profile)
            if redact(text, settings.secrets, settings.redact_patterns) != text:
                found.append(key)
        if len(found) == count and len(stretch) > _FEW:
            passed.append(mark)
    if set(passed) != before:
        with suppress(OSError), replacing(path, durable=False) as file:
            file.write("\n".join(passed).encode())
    # A solution keeps a line of a tool's output beside its text.
    lessons = memory.store.read(queries.rows, queries.EVERYTHING, kind=LESSON, archived=None)
    found += (row.entry.key for row in lessons if row.entry.drawn and _redacted(memory, row) != row)
    return list(dict.fromkeys(found))


def _redacted(memory: Parts, row: Row) -> Row:
    settings = memory.settings.get(row.entry.scope.project, row.entry.scope.profile)
    hide = partial(redact, secrets=settings.secrets, patterns=settings.redact_patterns)
    data = with_words_mapped(row.entry.data, hide)
    return replace(row, entry=replace(row.entry, text=hide(row.entry.text), data=data))


def _snapshots(memory: Parts) -> Finding:
    memory.failures.attempt("snapshots", memory.backups.tend, StoreError)
    if (age := memory.backups.age()) is None or age > 2 * DAY:
        return Finding("snapshots", False, "There is no recent one. Free some space on the disk.")
    count = len(memory.backups.listed())
    return Finding("snapshots", True, f"The latest of {count} is {age / 3600:.1f} hours old.")


def unknown_source_advice(path: str) -> str:
    return (
        f"A message or a command came through {path}, which is not known to be yours, so it was kept apart "
        f"from your memory. If only you speak through it, update Honcho Memory, or add door:{path} to "
        "“Senders who are you” in the settings."
    )


def _hooks(store: Store) -> Iterator[Finding]:
    path = store.folder / "hooks" / "faults.log"
    with suppress(OSError):
        lines = (line.partition(" ") for line in path.read_text("utf-8", "replace").splitlines())
        if faults := [text for when, _, text in lines if when.isdecimal() and int(when) > time.time() - DAY]:
            count = counted(len(faults), "fault")
            yield Finding("hooks", False, f"{count} within a day, listed in {path}. The latest: {faults[-1]}")


def _packages() -> Finding:
    if advice := packages.advice():
        return Finding("packages", False, advice)
    if not database.has_fts5():
        return Finding("packages", False, "This Python's SQLite lacks FTS5. Use a Python that has it.")
    return Finding("packages", True, "All are installed.")
