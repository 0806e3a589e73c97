"""Notes: short lasting statements. A repeat strengthens one, and a correction replaces it."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from ..base import cues, kinds
from ..base.data import with_data, word
from ..base.errors import BadInput
from ..base.model import AUTHOR, NOTE, NOTICED, REPLACED_BY, RULE, SAVED, SOURCES, USER, Entry, Row
from ..base.text import clip
from ..entries import echoes, editing
from ..entries.statements import lifting, relations
from ..entries.statements.relations import Gist
from ..intake import intake
from ..intake.caller import Caller
from ..store import entries, forgotten, inventory, outbox
from ..store.errors import StoreError
from ..store.scope import View
from ..store.search import Search
from ..store.store import Store, add
from ..store.terms import WEAK, holding

TYPES = ("fact", "preference", "goal", "decision", "pattern", "observation", "insight", "identity", RULE)
LONGEST = kinds.of(NOTE).longest
#: In a note's data: the agent's tool saved it, so it is no rule of the person's.
BY_AGENT = "by_agent"
_SLOTS = "slots"
_MOST_IN_A_RUN = 3
_MOST_SOURCES = 50
_MOST_RELATED = 30


@dataclass(frozen=True, slots=True)
class Saved:
    note: Entry
    is_repeat: bool = False
    replaced: Entry | None = None


class Notes:
    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock

    def save(
        self, caller: Caller, text: str, note_type: str = "", replaces: str = "", *, by_agent: bool = False
    ) -> Saved:
        """A repeat is merged. `replaces` names an older note, by its id or by words of its own."""
        note = self._new(caller, text, note_type)
        note = with_data(note, **{BY_AGENT: True}) if by_agent else note
        view = self._store.view(caller.scope)
        try:
            self._store.fold()
            with self._store.writing() as db:
                return _put(db, view, caller, note, replaces)
        except StoreError as fault:
            if replaces or _is_rationed(caller) or not self._store.append(note, caller.route(USER)):
                raise
            self._store.report(fault)
            return Saved(note)

    def _new(self, caller: Caller, text: str, note_type: str) -> Entry:
        if caller.private:
            raise BadInput("Nothing was saved: this chat is private, or saving is off in the settings.")
        cleaned = intake.clean(caller, text).strip()
        note_type = checked_type(note_type.strip() or lifting.type_of(cleaned))
        if not cleaned:
            raise BadInput("Nothing was saved: the note is empty.")
        if len(cleaned) > LONGEST:
            raise BadInput(f"Nothing was saved: a note has at most {LONGEST:,} characters. Split it.")
        return intake.entry(caller, NOTE, USER, cleaned, self._clock(), type=note_type)


def checked_type(name: str) -> str:
    if (name := name.strip().lower() or TYPES[0]) not in TYPES:
        raise BadInput(f"Nothing was saved: a note's type is one of {', '.join(TYPES)}.")
    return name


def type_of(note: Entry) -> str:
    return word(note, "type", TYPES)


def is_rule(note: Entry) -> bool:
    """Whether the person has told the agent to do this."""
    return note.kind == NOTE and type_of(note) == RULE and not note.data.get(BY_AGENT)


def applies(note: Entry, project: str, companion: str = "") -> bool:
    """A rule stays in its project and with its companion, unless its words reach further."""
    if type_of(note) != RULE:
        return True
    is_here = note.scope.project in ("", project) and note.companion in ("", companion)
    return is_here or cues.has("everywhere", note.text)


def put_derived(db: sqlite3.Connection, view: View, caller: Caller, note: Entry) -> Entry | None:
    """A noticed or a drawn note. Returns it if it is new. It never undoes a correction or a forget."""
    marks = (note.key, forgotten.content_mark(note), forgotten.statement_mark(note))
    is_known = any(forgotten.has(db, mark) for mark in marks) or entries.known_keys(db, [note.key])
    if is_known or _was_replaced(db, view, note):
        return None
    others = related(db, view, note.text)
    if twin := _twin(note, others):
        confirm(db, twin, note)
        return None
    # Honcho draws its own conclusions from a message. What is drawn from the backlog stays with it.
    may_upload = {row.key for row in outbox.for_keys(db, note.sources)} >= set(note.sources)
    route = caller.route(USER) if may_upload and note.author != NOTICED else None
    note = in_order(db, note, others)
    return note if add(db, note, route) else None


def meet(db: sqlite3.Connection, view: View, note: Entry, is_unseen: Callable[[Entry], bool]) -> None:
    """A note has come from another machine, which knew nothing of some of the notes here."""
    others = [other for other in related(db, view, note.text) if other.key != note.key and is_unseen(other)]
    if twin := _twin(note, others):
        kept, repeat = (twin, note) if twin.author == SAVED != note.author else (note, twin)
        confirm(db, kept, repeat)
        retire(db, view, repeat, kept)
    elif others and (ordered := in_order(db, note, others)).data.get(REPLACED_BY):
        entries.set_data(db, note.key, ordered.data)


def confirm(db: sqlite3.Connection, note: Entry, repeat: Entry) -> None:
    """It was said again. A saved note needs no messages to stand on."""
    if note.author != SAVED:
        sources = list(dict.fromkeys([*note.sources, *repeat.sources]))[:_MOST_SOURCES]
        editing.change(db, Row(note), Row(with_data(note, **{SOURCES: sources})), None)


def retire(db: sqlite3.Connection, view: View, old: Entry, new: Entry) -> None:
    """On the person's word or the model's, `new` has taken the place of `old`, which stays as its history."""
    editing.change(db, Row(old), Row(with_data(old, **{REPLACED_BY: new.key}), archived=True), None)
    echoes.outdate(db, view, old, new)


def related(db: sqlite3.Connection, view: View, text: str) -> list[Entry]:
    """The current notes that share a word or a matter with the text; the closest first."""
    gist, search = Gist.of(text), Search(db, view, kinds=(NOTE,))
    ids = {
        each for term in sorted(gist.terms)[:_MOST_RELATED] for each in search.holding([term], _MOST_RELATED)
    }
    held = [(set(p.terms.split()) - WEAK, p.entry) for p in search.passages(sorted(ids))]
    shares = [(len(gist.terms & own), min(len(gist.terms), len(own)), note) for own, note in held]
    shares.sort(key=lambda each: -each[0])
    # One word in common tells something only of a short statement.
    found = [note for shared, size, note in shares[:_MOST_RELATED] if shared >= min(2, size / 3)]
    found += settling(db, view, gist.slots)
    replacing = entries.known_keys(db, (word(note, REPLACED_BY) for note in found))
    return list({note.key: note for note in found if word(note, REPLACED_BY) not in replacing}.values())


def settling(db: sqlite3.Connection, view: View, slots: Iterable[str]) -> Iterator[Entry]:
    """The latest notes on each of these matters."""
    for slot in sorted(slots):
        condition, mark = "e.kind = :kind AND instr(e.data, :slot)", json.dumps(f"slot {slot}")
        yield from entries.select(db, view, condition, "e.time DESC", 5, kind=NOTE, slot=mark)


def _put(db: sqlite3.Connection, view: View, caller: Caller, note: Entry, replaces: str) -> Saved:
    known = entries.newest(db, view, NOTE)
    wording = relations.wording(note.text)
    twin = next((o for o in known if relations.wording(o.text) == wording and _covers(o, note)), None)
    if _is_rationed(caller) and not twin:
        own = [old for old in known if (old.companion, old.scope.chat) == (note.companion, note.scope.chat)]
        if sum(old.time >= caller.scheduled_since for old in own) >= _MOST_IN_A_RUN:
            raise BadInput(f"Nothing was saved: a scheduled run saves at most {_MOST_IN_A_RUN} notes.")
    old = _named([other for other in known if other != twin], replaces) if replaces.strip() else None
    if old:
        retire(db, view, old, twin or note)
    if not twin:
        add(db, note := in_order(db, note, related(db, view, note.text)), caller.route(USER))
    elif not _is_rationed(caller):
        # Someone has now asked for it, so it is current, and no longer depends on any message.
        dropped = (SOURCES, AUTHOR, REPLACED_BY, *(() if note.data.get(BY_AGENT) else (BY_AGENT,)))
        data = {name: value for name, value in twin.data.items() if name not in dropped}
        renewed = replace(twin, time=note.time, data=data)
        editing.change(db, Row(twin), Row(in_order(db, renewed, related(db, view, note.text))), None)
        if twin.author == NOTICED and (route := caller.route(USER)):
            outbox.queue(db, renewed, route)
    return Saved(twin or note, twin is not None, old)


def _twin(note: Entry, others: list[Entry]) -> Entry | None:
    gist, wording = Gist.of(note.text), relations.wording(note.text)
    alike = (
        o for o in others if relations.wording(o.text) == wording or relations.repeats(gist, Gist.of(o.text))
    )
    return next((other for other in alike if _covers(other, note)), None)


def _covers(old: Entry, note: Entry) -> bool:
    """Whether the old note stands wherever the new one would. A companion's briefing is led by its own."""
    is_as_binding = is_rule(old) or not is_rule(note)
    is_there = applies(old, note.scope.project, note.companion) and note.companion in ("", old.companion)
    return is_there and (is_as_binding or note.author == SAVED)


def in_order(db: sqlite3.Connection, note: Entry, others: list[Entry]) -> Entry:
    """Mark which of two statements on one matter is the later. That is a guess, so it hides neither."""
    gist = Gist.of(note.text)
    note = with_data(note, **{_SLOTS: sorted(f"slot {slot}" for slot in gist.slots)}) if gist.slots else note
    for other in sorted(others, key=lambda other: -other.time):
        is_personal = {type_of(note), type_of(other)} <= {"identity", "preference"}
        is_elsewhere = (
            other.scope.project != note.scope.project and not is_personal
        ) or other.companion != note.companion
        is_together = other.time == note.time and other.sources == note.sources != []
        if other.key == note.key or is_elsewhere or is_together:
            continue
        if other.time <= note.time and relations.follows(gist, Gist.of(other.text)):
            # Its messages too, which recall may find without it.
            for earlier in (other, *inventory.by_keys(db, sorted({*other.sources} - {*note.sources}))):
                entries.set_data(db, earlier.key, with_data(earlier, **{REPLACED_BY: note.key}).data)
        elif other.time > note.time and relations.follows(Gist.of(other.text), gist):
            note = with_data(note, **{REPLACED_BY: other.key})
    return note


def _was_replaced(db: sqlite3.Connection, view: View, note: Entry) -> bool:
    """Whether these very words were replaced after they were said."""
    rows = db.execute(
        "SELECT e.text, n.time FROM entries AS e INDEXED BY archived_entries LEFT JOIN entries AS n"
        f" ON n.key = json_extract(nullif(e.data, ''), '$.{REPLACED_BY}')"
        f" WHERE {view.sql} AND e.kind = :kind AND e.archived",
        view.parameters | {"kind": NOTE},
    )
    wording = relations.wording(note.text)
    return any(
        relations.wording(text) == wording and (when is None or when >= note.time) for text, when in rows
    )


def _is_rationed(caller: Caller) -> bool:
    return bool(caller.companion and caller.scheduled_since)


def _named(notes: list[Entry], name: str) -> Entry:
    wording, holds = relations.wording(name), holding(name)
    exact = [note for note in notes if name.strip() == note.key or wording == relations.wording(note.text)]
    found = exact or [note for note in notes if holds(note.text)]
    if len(found) == 1:
        return found[0]
    if not found:
        raise BadInput(
            "Nothing was saved: no note holds the words given in replaces. Quote it, or omit that."
        )
    choices = "; ".join(f"{note.key} ({clip(note.text, 60)})" for note in found[:5])
    raise BadInput(f"Nothing was saved: replaces fits {len(found)} notes. Give one id: {choices}.")
