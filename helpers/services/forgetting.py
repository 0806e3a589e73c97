"""Plans a forget and carries it out: in the store at once, and in Honcho through the outbox."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from ..base.data import get_text
from ..base.errors import BadInput, Problem
from ..base.model import LESSON, MESSAGE, NOTE, SOURCES, USER, Entry, Row, Scope
from ..base.notices import Notices
from ..base.step import FOUND_IN
from ..entries import cutting, echoes, editing, mentions
from ..intake.caller import Caller
from ..intake.origins import person_named
from ..remote import rewriting
from ..remote.profiles import Profiles
from ..settings.source import SettingsSource
from ..store import erasures, forgotten, outbox, queries, salvage, shared, state
from ..store.outbox import Place
from ..store.scope import View
from ..store.store import Store
from ..sync.status import has_other_machines
from ..transfer import builtin_copies
from . import expiry, forget_search
from .forget_plan import Kind, Outcome, Plan, Target
from .forget_search import Selection
from .paraphrases import Paraphrases

__all__ = ["Forgetting", "Kind", "Outcome", "Plan", "Target"]

_ISOLATED = "isolated-projects"
#: A person or everything goes as a whole, so that list only shows a sample.
_LONGEST = 2_000
_MOST_LISTED, _SAMPLE = 9_000, 100
_BY_WORDS = ("match", "anywhere")


@dataclass(eq=False)
class Forgetting:
    """Plans and carries out forgets, and lets old messages expire."""

    store: Store
    source: SettingsSource
    profiles: Profiles
    notices: Notices
    clock: Callable[[], float]
    paraphrases: Paraphrases
    #: Takes a forgotten chat's words out of entries that stay, and says how many it changed.
    take_back: Callable[[sqlite3.Connection, str], int]
    #: Inside Agent Zero: deletes ids from an index of its built-in memory, and says how many were there.
    delete_in_host: Callable[[str, Sequence[str]], int] | None
    _deleting: threading.Lock = field(default_factory=threading.Lock)

    def plan(
        self, caller: Caller, target: Target, *, seen_as: Scope | None = None, is_previewed: bool = False
    ) -> Plan:
        """Return what would go. The list shows what the caller may see, or else the scope `seen_as`.

        It may wait for the model. `is_previewed` says that the user will read the list before it goes.
        """
        if not caller.is_owner and target.kind in ("person", "all"):
            if target.kind == "person" and person_named(target.value) != caller.scope.person:
                raise BadInput("Nothing was forgotten: only the owner can forget that.")
            target = Target("person", caller.scope.person)
        if target.kind == "expired" and not caller.is_owner:
            raise BadInput("Nothing was forgotten: only the owner can forget that.")
        if target.kind not in ("all", "expired") and not target.value.strip():
            raise BadInput("Nothing was forgotten: say what to forget.")
        if len(target.value) > _LONGEST:
            raise BadInput(f"Nothing was forgotten: say what to forget in at most {_LONGEST:,} characters.")
        if target.kind == "person":
            target = Target("person", person_named(target.value))
        self.store.fold()
        only = "" if caller.is_owner and target.kind not in _BY_WORDS else caller.scope.person
        selection = self._select(caller, target, only)
        view, remark = self.store.view(seen_as or caller.scope), ""
        if words := self._words_of(target, view, only):
            reader = replace(caller, scope=view.scope)
            remark = self.paraphrases.add(reader, selection, words, is_previewed=is_previewed)

        def is_shown(scope: Scope) -> bool:
            return scope.person == caller.scope.person if target.kind == "anywhere" else view.allows(scope)

        with self.store.reading() as db:
            # Notes outlive their messages' retention.
            if target.kind != "expired":
                selection.reasons |= cutting.made_from(db, list(selection.reasons), selection.cuts)[0]
            keys = tuple(selection.reasons)
            most = _SAMPLE if target.kind in ("person", "all", "expired") else _MOST_LISTED
            first = {entry.key: entry for entry in queries.by_keys(db, keys[:most])}
        listed = [first[key] for key in keys[:most] if key in first and is_shown(first[key].scope)]
        plan = Plan(target, keys, tuple(listed), reasons=selection.reasons, only=only, cuts=selection.cuts)
        return plan if target.kind == "expired" else self._add_outside_store(caller, plan, is_shown, remark)

    def _words_of(self, target: Target, view: View, only: str) -> str:
        """Return what the target says, if other entries may say it in other words."""
        if target.kind != "entry":
            return target.value if target.kind in _BY_WORDS else ""
        with self.store.reading() as db:
            found = queries.select(db, view, kind=NOTE, key=_keys(db, target, only), archived=None)
        return "".join(note.text for note in found)

    def _select(self, caller: Caller, target: Target, only: str) -> Selection:
        if target.kind == "expired":
            return Selection(dict.fromkeys(self.due().keys, ""))
        if target.kind in _BY_WORDS:
            topics = forget_search.topics_of(target.value)
            scopes = self._scopes_to_search(caller.scope, everywhere=target.kind == "anywhere")
            said, filed = forget_search.scan(self.store, topics)
            with self.store.reading() as db:

                def in_view(keys: list[str]) -> Iterable[Entry]:
                    found = (queries.select(db, self._whole_view(s), key=keys, archived=None) for s in scopes)
                    return {entry.key: entry for entry in chain.from_iterable(found)}.values()

                selection = forget_search.by_words(db, self._whole_view, target.value, in_view(said))
                forget_search.add_filed_under(selection, in_view(filed), topics)
            return selection
        with self.store.reading() as db:
            keys = _keys(db, target, only)
            for entry in queries.by_keys(db, keys if target.kind == "entry" else ()):
                return forget_search.by_entry(db, self._whole_view(entry.scope), entry)
        return Selection(dict.fromkeys(keys, ""))

    def _whole_view(self, scope: Scope) -> View:
        return replace(self.store.view(scope), with_set_aside=True)

    def _add_outside_store(
        self, caller: Caller, plan: Plan, is_shown: Callable[[Scope], bool], remark: str
    ) -> Plan:
        """Add what lies outside the store: in Honcho, and in Agent Zero's built-in memory and chats."""
        kind, usr = plan.target.kind, self.source.usr if caller.is_owner else None
        topics = forget_search.topics_of(plan.target.value) if kind in _BY_WORDS else []

        def is_on_topic(text: str) -> bool:
            return any(forget_search.is_on(topics, piece) for piece in mentions.pieces(text, by_clause=False))

        concluded = self._concluded(caller, is_on_topic) if topics else ()
        # Honcho may know the owner from other tools, with nothing stored here.
        is_there = kind == "all" or (topics and (plan.keys or concluded))
        place = Place(caller.destination, "", caller.peer) if is_there and caller.destination else None
        retells = builtin_copies.retelling(
            piece
            for entry in plan.samples
            if entry.kind == NOTE or (entry.kind in (MESSAGE, LESSON) and entry.role == USER)
            for piece in plan.cuts.get(entry.key) or mentions.pieces(echoes.stated(entry.text))
        )
        is_wanted = plan.keys or topics
        copies, notes = builtin_copies.find(
            usr if is_wanted else None, is_shown, lambda t: is_on_topic(t) or retells(t)
        )
        notes.append(forget_search.chats_still_showing(usr, plan.samples))
        notes.append(self.store.read(rewriting.cost, self.source, plan.keys if kind != "all" else ()))
        remarks = tuple(filter(None, [*notes, remark]))
        return replace(plan, conclusions=concluded, place=place, copies=tuple(copies), notes=remarks)

    def carry_out(self, plan: Plan) -> Outcome:
        """Forget what was listed. A chat, a person or everything is taken as it is now."""
        kind = plan.target.kind
        self.store.fold()
        with self.store.writing() as db:
            before = outbox.counts(db).erasures
            count, places = self._take(db, plan)
            if kind == "chat" and not plan.only:
                forgotten.add_chat(db, chat := plan.target.value.strip(), self.clock())
                if self.take_back(db, chat):
                    editing.erase(self.store, db)
            if plan.place:
                erasures.remove_conclusions(db, plan.place, plan.conclusions)
                places.add(plan.place)
                editing.erase(self.store, db)
            if kind in _BY_WORDS:
                shared.wipe_earlier(db)
            # What goes by words or by person would also hit the items that were left out.
            if kind in _BY_WORDS and not plan.spared:
                peers = {forgotten.speaker(plan.only), *(at.about for at in places)}
                for topic in (t for t in forget_search.topics_of(plan.target.value) if not t.is_question):
                    marks = forgotten.word_marks(" ".join(topic.keywords))
                    forgotten.add_words(db, peers, marks, self.clock())
            elif kind in ("person", "all"):
                _erase_peers(db, set() if plan.spared else places)
                forgotten.add_chat(db, forgotten.speaker(plan.target.value), self.clock())
            builtin_copies.queue(db, plan.copies)
            has_others = has_other_machines(db, lambda: self.store.identity(self.clock()).origin)
            is_shared = bool(count) and kind != "expired" and has_others
            outcome = Outcome(count, outbox.counts(db).erasures - before, is_shared=is_shared)
        editing.clear_file(self.store, outcome)
        outcome = replace(outcome, damaged_files=tuple(map(str, salvage.unused_stores(self.store.folder))))
        if not (plan.copies and self.delete_in_host):
            return replace(outcome, copies_waiting=len(plan.copies))
        try:
            self.delete_copies()
        except Problem as fault:
            raise Problem(f"{outcome} {fault}") from fault
        return replace(outcome, copies_deleted=len(plan.copies))

    def _take(self, db: sqlite3.Connection, plan: Plan) -> tuple[int, set[Place]]:
        """Cut and remove the entries. Return how many there were, and where in Honcho they had arrived."""
        kind = plan.target.kind
        if kind == "expired":
            return self._remove_expired(db, plan.keys)
        now = _keys(db, plan.target, plan.only) if kind in ("chat", "person", "all") else plan.keys
        keys = [key for key in now if key not in plan.spared]
        for note in queries.by_keys(db, {plan.target.value.strip()} & set(keys) if kind == "entry" else ()):
            forgotten.add(db, [forgotten.statement_mark(note)] if note.kind == NOTE else [])
        return cutting.cut_and_remove(self.store, self.source, db, keys, plan.cuts, plan.spared)

    def delete_copies(self) -> None:
        """Have the host delete what waits. An id stays until it is found gone: a load may overlap."""
        if self.delete_in_host is None:
            return
        with self._deleting:
            for index, ids in self.store.read(builtin_copies.queued).items():
                if not self.delete_in_host(index, ids):
                    self.store.write(builtin_copies.unqueue, index, ids)

    def rewrite(self, session: str) -> None:
        """Have a session in Honcho uploaded anew, without its forgotten messages."""
        self.store.write(rewriting.order, session.strip())

    def notice_isolation(self) -> None:
        """Outdate every briefing if the set of isolated projects has changed."""
        now = sorted(self.source.isolated_projects())
        # A project with unreadable settings is isolated only until they are mended, and a move is for good.
        certain = [project for project in now if not self.source.saved(project).unreadable]
        with self.store.reading() as db:
            # An import, a restore or another machine may bring such solutions at any time.
            is_due = now != (state.get(db, _ISOLATED) or []) or _general_solutions(db, certain)
        if is_due:
            with self.store.writing() as db:
                state.put(db, _ISOLATED, now)
                state.drop(db, state.PROFILES)
                for row in _general_solutions(db, certain):
                    scope = replace(row.entry.scope, project=get_text(row.entry, FOUND_IN))
                    editing.change(db, row, replace(row, entry=replace(row.entry, scope=scope)), None)
                self.store.new_epoch()

    def keep_private(self, chat: str) -> None:
        """Keep a chat out of later imports."""
        self.store.write(forgotten.add, [forgotten.private_mark(chat)])

    def due(self) -> expiry.Expired:
        return self.store.read(expiry.due, self.source, self.clock())

    def expire(self) -> int:
        """Forget the messages that have outlived their retention period, unless the user must agree."""
        if (due := self.due()).is_unusual:
            self.notices.show_once("expiry", "held", due.warning)
            return 0
        self.notices.resolve("expiry")
        return self.store.write(self._remove_expired, due.keys)[0] if due.keys else 0

    def _remove_expired(self, db: sqlite3.Connection, keys: Sequence[str]) -> tuple[int, set[Place]]:
        """Remove messages. The notes that were made of them stay, and lose their quotes."""
        removed = editing.remove(self.store, db, keys, erasures.EXPIRED, everywhere=False)
        for key in queries.keys(db, queries.EVERYTHING, kind=NOTE, link=(SOURCES, keys), archived=None):
            cutting.drop_lost_quote(db, key)
        return removed

    def _scopes_to_search(self, scope: Scope, *, everywhere: bool) -> set[Scope]:
        if not everywhere:
            return {scope}
        hidden = self.store.view(scope).isolated_projects
        projects = {s.project for s in self.store.read(queries.scopes) if s.isolated or s.project in hidden}
        return {Scope(scope.person), *(Scope(scope.person, project, isolated=True) for project in projects)}

    def _concluded(self, caller: Caller, holds: Callable[[str], bool]) -> tuple[str, ...]:
        """Return Honcho's lines that pass the test. It runs here, as the words are never sent to Honcho."""
        if not (lines := list(filter(holds, self.profiles.all_lines(replace(caller, private=False))))):
            return ()
        copies = self.store.read(queries.distinct, queries.EVERYTHING, "text", other_than_kind=MESSAGE)
        return tuple(line for line in lines if line not in copies)


def _general_solutions(db: sqlite3.Connection, projects: Sequence[str]) -> list[Row]:
    """Return the solutions that hold everywhere, and were found in these projects."""
    rows = queries.rows(db, queries.EVERYTHING, kind=LESSON, project="", archived=None) if projects else []
    return [row for row in rows if row.entry.drawn and get_text(row.entry, FOUND_IN) in projects]


def _erase_peers(db: sqlite3.Connection, places: set[Place]) -> None:
    peers = {(at.destination.url, at.destination.workspace, at.about): at for at in places}
    for place in peers.values():
        outbox.queue_order(db, replace(place, session=""), outbox.ERASE, {"person": True})


def _keys(db: sqlite3.Connection, target: Target, only: str) -> list[str]:
    name = target.value.strip()
    if target.kind == "echoes":
        return echoes.outdated_by(db, name, only)
    named: dict[str, queries.Filter] = {"entry": {"key": name}, "chat": {"chat": name}}
    where: queries.Filter = {"archived": None}
    if target.kind != "all":
        where |= named.get(target.kind, {"person": name})
        where |= {"person": only} if only else {}
    keys = queries.keys(db, queries.EVERYTHING, **where)
    if target.kind != "chat":
        return keys
    if not only:
        # A lesson that the chat reworded has no other words left.
        keys += queries.keys(db, queries.EVERYTHING, kind=LESSON, link=("chats", name), archived=None)
    # Whether a note that was also said in another chat goes is decided by its sources.
    drawn = set(queries.keys(db, queries.EVERYTHING, kind=NOTE, link=(SOURCES, keys), archived=None))
    return [key for key in keys if key not in drawn]
