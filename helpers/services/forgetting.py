"""Forgetting: from the store at once, and from Honcho through the outbox."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace

from ..base.errors import BadInput
from ..base.model import LESSON, NOTE, Entry, Scope
from ..base.notices import Notices
from ..entries import echoes, editing
from ..intake.caller import Caller
from ..intake.origins import person_named
from ..recall.recaller import Recaller
from ..remote import rewriting
from ..remote.profiles import Profiles
from ..settings.source import SettingsSource
from ..store import entries, forgotten, inventory, outbox, salvage, state
from ..store.outbox import Place
from ..store.store import Store
from ..store.terms import holding
from ..sync import records
from . import expiry
from .forget_plan import Kind, Outcome, Plan, Target

__all__ = ["Forgetting", "Kind", "Outcome", "Plan", "Target"]

_ISOLATED = "isolated-projects"
_SAMPLES = 40


class Forgetting:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        recaller: Recaller,
        profiles: Profiles,
        notices: Notices,
        clock: Callable[[], float],
    ):
        self._store = store
        self._source = source
        self._recaller = recaller
        self._profiles = profiles
        self._notices = notices
        self._clock = clock
        #: Each takes a forgotten chat's words out of entries that stay, and says how many it changed.
        self.takers_back: list[Callable[[sqlite3.Connection, str], int]] = []

    def plan(self, caller: Caller, target: Target) -> Plan:
        if not caller.is_owner and target.kind in ("person", "all"):
            if target.kind == "person" and person_named(target.value) != caller.scope.person:
                raise BadInput("Only the owner can forget that.")
            target = Target("person", caller.scope.person)
        if target.kind == "expired":
            return self._expired(caller)
        if target.kind != "all" and not target.value.strip():
            raise BadInput("Say what to forget.")
        self._store.fold()
        if target.kind in ("match", "anywhere"):
            return self._matches(caller, target)
        if target.kind == "person":
            target = Target("person", person_named(target.value))
        only = "" if caller.is_owner else caller.scope.person
        with self._store.reading() as db:
            keys = _keys(db, target, only)
            # A note that was made from messages goes alone, and leaves them.
            named = [
                e for e in inventory.by_keys(db, keys[:1] if target.kind == "entry" else ()) if not e.sources
            ]
        # Honcho may know the owner from other tools, with nothing stored here.
        is_all = target.kind == "all"
        place = Place(caller.destination, "", caller.peer) if is_all and caller.destination else None
        return replace(self._listed(caller, target, keys, named), place=place, only=only)

    def _expired(self, caller: Caller) -> Plan:
        if not caller.is_owner:
            raise BadInput("Only the owner can forget that.")
        keys, view = self.due().keys, self._store.view(caller.scope)
        with self._store.reading() as db:
            samples = [entry for entry in inventory.by_keys(db, keys[:_SAMPLES]) if view.allows(entry.scope)]
        return Plan(Target("expired"), tuple(keys), tuple(samples))

    def _matches(self, caller: Caller, target: Target) -> Plan:
        found = {
            entry.key: entry
            for scope in self._realms(caller.scope, everywhere=target.kind == "anywhere")
            for entry in self._recaller.matching(scope, target.value, archived=True)
        }
        concluded = self._concluded(caller, target.value)
        is_there = (found or concluded) and caller.destination
        place = Place(caller.destination, "", caller.peer) if is_there and caller.destination else None
        plan = self._listed(caller, target, list(found), list(found.values()), target.value)
        return replace(plan, conclusions=concluded, place=place, only=caller.scope.person)

    def _listed(
        self, caller: Caller, target: Target, keys: list[str], statements: list[Entry], words: str = ""
    ) -> Plan:
        """The keys, with the echoes of the `statements` among them, and what was made from either."""
        with self._store.reading() as db:
            reasons = dict.fromkeys(keys, "holds these words") if words else {}
            reasons = echoes.find(db, self._store.view, statements, words) | reasons
            listed = list(dict.fromkeys([*keys, *reasons]))
            every = inventory.with_derived(db, listed)
            reasons |= dict.fromkeys(every[len(listed) :], "was made from one of these")
            first = inventory.by_keys(db, every[:_SAMPLES])
        view = self._store.view(caller.scope)
        is_shown = (
            view.allows if target.kind != "anywhere" else lambda scope: scope.person == view.scope.person
        )
        samples = tuple(entry for entry in first if entry.text and is_shown(entry.scope))
        return Plan(target, tuple(every), samples, reasons=reasons)

    def carry_out(self, plan: Plan) -> Outcome:
        """A chat, a person or everything is taken as it is now; matches, as they were listed."""
        self._store.fold()
        with self._store.writing() as db:
            is_match = plan.target.kind in ("match", "anywhere")
            is_as_listed = is_match or plan.target.kind in ("entry", "expired")
            keys = list(plan.keys) if is_as_listed else _keys(db, plan.target, plan.only)
            # Notes outlive their messages' retention.
            keys = keys if plan.target.kind == "expired" else inventory.with_derived(db, keys)
            before = outbox.counts(db).erasures
            for note in inventory.by_keys(db, keys[:1] if plan.target.kind == "entry" else ()):
                forgotten.add(db, [forgotten.statement_mark(note)] if note.kind == NOTE else [])
            count, places = editing.remove(self._store, db, keys, everywhere=plan.target.kind != "expired")
            if plan.target.kind == "chat" and not plan.only:
                self._close_chat(db, plan.target.value.strip())
            if plan.place:
                forgotten.add(db, map(forgotten.note_mark, plan.conclusions))
                places.add(plan.place)
                editing.erase(self._store, db)
            if is_match:
                marks = forgotten.word_marks(plan.target.value)
                _order_for_each_peer(db, places, {"words": marks})
                forgotten.add_words(
                    db, {forgotten.speaker(plan.only), *(at.about for at in places)}, marks, self._clock()
                )
            elif plan.target.kind in ("person", "all"):
                _order_for_each_peer(db, places, {"person": True})
                forgotten.add_chat(db, forgotten.speaker(plan.target.value), self._clock())
            is_shared = bool(count) and plan.target.kind != "expired" and records.has_others(db)
            outcome = Outcome(count, outbox.counts(db).erasures - before, is_shared=is_shared)
        editing.clear_file(self._store, outcome)
        damaged = salvage.set_aside(self._store.folder)
        return replace(outcome, damaged_files=tuple(map(str, damaged)))

    def rewrite(self, session: str) -> None:
        """Have a session in Honcho uploaded anew, without its forgotten messages."""
        with self._store.writing() as db:
            rewriting.order(db, session.strip())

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

    def due(self) -> expiry.Due:
        with self._store.reading() as db:
            return expiry.due(db, self._source, self._clock())

    def expire(self) -> int:
        """Forget the messages that have outlived their retention period, unless the user must agree."""
        if (due := self.due()).is_unusual:
            self._notices.trouble("expiry", "held", due.warning)
            return 0
        self._notices.well("expiry")
        if not due.keys:
            return 0
        with self._store.writing() as db:
            return editing.remove(self._store, db, due.keys, everywhere=False)[0]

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


def _keys(db: sqlite3.Connection, target: Target, only: str) -> list[str]:
    if target.kind == "all":
        return inventory.keys(db)
    if target.kind == "echoes":
        return echoes.outdated_by(db, target.value.strip(), only)
    column = {"entry": "key", "chat": "chat", "person": "person"}[target.kind]
    name = target.value.strip()
    keys = inventory.keys(db, **{column: name} | ({"person": only} if only else {}))
    if target.kind == "chat" and not only:
        # A lesson that the chat reworded has no other words left.
        for lesson in map(entries.from_row, inventory.of_kind(db, LESSON, json.dumps(name))):
            if isinstance(chats := lesson.data.get("chats"), list) and name in chats:
                keys.append(lesson.key)
    return keys
