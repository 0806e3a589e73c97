"""Forgetting: from the store at once, and from Honcho through the outbox."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from ..base.errors import BadInput
from ..base.model import DAY, LESSON, Entry, Scope
from ..base.text import counted
from ..entries import editing
from ..intake.caller import Caller
from ..intake.origins import person_named
from ..recall.recaller import Recaller
from ..remote.profiles import Profiles
from ..settings.source import SettingsSource
from ..store import entries, forgotten, inventory, outbox, salvage, state
from ..store.outbox import Place
from ..store.store import Store
from ..store.terms import holding

_ISOLATED = "isolated-projects"
_SAMPLES = 20

#: `match` looks at what the caller can see; `anywhere` also into their isolated projects.
Kind = Literal["match", "anywhere", "entry", "chat", "person", "all"]


@dataclass(frozen=True, slots=True)
class Target:
    kind: Kind
    value: str = ""


@dataclass(frozen=True, slots=True)
class Plan:
    """What would be forgotten. `samples` are the first few of those that the caller may see."""

    target: Target
    keys: tuple[str, ...]
    samples: tuple[Entry, ...]
    #: For a match: what Honcho is known to have concluded with those words, and where.
    conclusions: tuple[str, ...] = ()
    place: Place | None = None

    @property
    def size(self) -> str:
        """In words; empty when there is nothing to forget."""
        parts = [counted(len(self.keys), "entry", "entries")] if self.keys else []
        parts += [f"{len(self.conclusions):,} of Honcho's conclusions"] if self.conclusions else []
        return " and ".join(parts) or ("what Honcho holds about you" if self.place else "")


@dataclass(frozen=True, slots=True)
class Outcome:
    forgotten: int
    erasures: int = 0
    damaged_files: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"Forgot {counted(self.forgotten, 'entry', 'entries')} on this machine."]
        if self.erasures:
            lines.append(
                f"Queued {counted(self.erasures, 'deletion')} for Honcho. "
                "Once they are done and checked, the status says what remains there."
            )
        if self.damaged_files:
            lines.append(
                f"These damaged stores may still hold copies; delete them: {', '.join(self.damaged_files)}"
            )
        return " ".join(lines)


class Forgetting:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        recaller: Recaller,
        profiles: Profiles,
        clock: Callable[[], float],
    ):
        self._store = store
        self._source = source
        self._recaller = recaller
        self._profiles = profiles
        self._clock = clock
        #: Each takes a forgotten chat's words out of entries that stay, and says how many it changed.
        self.takers_back: list[Callable[[sqlite3.Connection, str], int]] = []

    def plan(self, caller: Caller, target: Target) -> Plan:
        if not caller.is_owner and target.kind not in ("match", "anywhere"):
            raise BadInput("Only the owner can forget that.")
        if target.kind != "all" and not target.value.strip():
            raise BadInput("Say what to forget.")
        self._store.fold()
        if target.kind in ("match", "anywhere"):
            found = {
                entry.key: entry
                for scope in self._realms(caller.scope, everywhere=target.kind == "anywhere")
                for entry in self._recaller.matching(scope, target.value, archived=True)
            }
            with self._store.reading() as db:
                derived = inventory.by_keys(db, inventory.with_derived(db, found)[len(found) :])
            view, keys = self._store.view(caller.scope), [*found, *(entry.key for entry in derived)]
            samples = [*found.values(), *(entry for entry in derived if view.allows(entry.scope))]
            concluded = self._concluded(caller, target.value)
            place = (
                Place(caller.destination, "", caller.peer)
                if (found or concluded) and caller.destination
                else None
            )
            return Plan(target, tuple(keys), tuple(samples[:_SAMPLES]), concluded, place)
        if target.kind == "person":
            target = Target("person", person_named(target.value))
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
            keys = _keys(db, target)
            first = inventory.by_keys(db, keys[:_SAMPLES])
        samples = [entry for entry in first if entry.text and view.allows(entry.scope)]
        # Honcho may know the owner from other tools, with nothing stored here.
        is_all = target.kind == "all"
        place = Place(caller.destination, "", caller.peer) if is_all and caller.destination else None
        return Plan(target, tuple(keys), tuple(samples), place=place)

    def carry_out(self, plan: Plan) -> Outcome:
        """A chat, a person or everything is taken as it is now; matches, as they were listed."""
        self._store.fold()
        with self._store.writing() as db:
            is_match = plan.target.kind in ("match", "anywhere")
            keys = inventory.with_derived(db, plan.keys) if is_match else _keys(db, plan.target)
            before = outbox.counts(db).erasures
            count, places = editing.remove(self._store, db, keys)
            if plan.target.kind == "chat":
                self._close_chat(db, plan.target.value.strip())
            if plan.place:
                forgotten.add(db, map(forgotten.note_mark, plan.conclusions))
                places.add(plan.place)
                editing.erase(self._store, db)
            if is_match:
                marks = forgotten.word_marks(plan.target.value)
                _order_for_each_peer(db, places, {"words": marks})
                forgotten.add_words(db, {place.about for place in places}, marks, self._clock())
            elif plan.target.kind in ("person", "all"):
                _order_for_each_peer(db, places, {"person": True})
            outcome = Outcome(count, outbox.counts(db).erasures - before)
        editing.clear_file(self._store, outcome)
        damaged = sorted(self._store.folder.glob(salvage.DAMAGED_FILES))
        return replace(outcome, damaged_files=tuple(map(str, damaged)))

    def notice_isolation(self) -> None:
        """When a project has been isolated, no briefing that was made before may be used any more."""
        now = sorted(self._source.isolated_projects())
        with self._store.reading() as db:
            before = state.get(db, _ISOLATED) or []
        if now != before:
            with self._store.writing() as db:
                state.put(db, _ISOLATED, now)
                self._store.new_epoch()

    def keep_private(self, chat: str) -> None:
        """Keep a chat out of later imports."""
        with self._store.writing() as db:
            forgotten.add(db, [forgotten.private_mark(chat)])

    def expire(self) -> int:
        """Forget the messages that have outlived their retention period."""
        # Whole days, so that this changes the briefings of open chats at most once a day.
        today = self._clock() // DAY * DAY
        with self._store.reading() as db:
            places = {(scope.project, scope.profile) for scope in inventory.scopes(db)}
            keys = [
                key
                for project, profile in places
                if (days := self._source.get(project, profile).retention_days)
                for key in inventory.messages_before(db, project, profile, today - days * DAY)
            ]
        if not keys:
            return 0
        with self._store.writing() as db:
            return editing.remove(self._store, db, keys)[0]

    def _realms(self, scope: Scope, *, everywhere: bool) -> set[Scope]:
        if not everywhere:
            return {scope}
        hidden = self._store.view(scope).isolated_projects
        with self._store.reading() as db:
            projects = {
                other.project for other in inventory.scopes(db) if other.isolated or other.project in hidden
            }
        return {Scope(scope.person), *(Scope(scope.person, project, isolated=True) for project in projects)}

    def _concluded(self, caller: Caller, text: str) -> tuple[str, ...]:
        """Matched here: the words to forget are never sent to Honcho."""
        lines = self._profiles.all_lines(replace(caller, private=False))
        holds = holding(text)
        with self._store.reading() as db:
            copies = set(inventory.note_texts(db))
        return tuple(line for line in lines if holds(line) and line not in copies)

    def _close_chat(self, db: sqlite3.Connection, chat: str) -> None:
        forgotten.add_chat(db, chat, self._clock())
        if sum(take_back(db, chat) for take_back in self.takers_back):
            editing.erase(self._store, db)


def _order_for_each_peer(db: sqlite3.Connection, places: set[Place], order: dict[str, object]) -> None:
    peers = {(at.destination.url, at.destination.workspace, at.about): at for at in places}
    for place in peers.values():
        outbox.queue_order(db, replace(place, session=""), outbox.ERASE, order)


def _keys(db: sqlite3.Connection, target: Target) -> list[str]:
    if target.kind == "all":
        return inventory.keys(db)
    column = {"entry": "key", "chat": "chat", "person": "person"}[target.kind]
    name = target.value.strip()
    keys = inventory.keys(db, **{column: name})
    if target.kind == "chat":
        # A lesson that the chat reworded has no other words left.
        for lesson in map(entries.from_row, inventory.of_kind(db, LESSON, json.dumps(name))):
            if isinstance(chats := lesson.data.get("chats"), list) and name in chats:
                keys.append(lesson.key)
    return inventory.with_derived(db, keys)
