"""Saves notes, which are short lasting statements. A repeat strengthens one, and a correction replaces it."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..base import kinds
from ..base.data import get_text, with_data, without_data
from ..base.errors import BadInput, Problem
from ..base.model import AUTHOR, DRAWN, FROM, NOTE, NOTICED, REPLACED_BY, RULE, SAVED, SOURCES, USER, Entry
from ..base.patterns import lazy_regex
from ..base.text import clip, day
from ..entries import editing
from ..intake import intake
from ..intake.caller import Caller, require_saving
from ..store import forgotten, note_index, outbox, queries
from ..store.errors import StoreError
from ..store.scope import View
from ..store.search import Search
from ..store.store import Store, add
from ..store.terms import WEAK, every_word, fold, holding, terms
from . import days, wordings
from .note import AMOUNT, QUOTE, TASK, Note
from .note import TYPES as TYPES

LONGEST = kinds.of(NOTE).longest
#: In a note's data: the agent's tool saved it, so it is no rule of the person's.
BY_AGENT = "by_agent"
#: In a note's data: the key of the note that it would replace, once the user accepts it.
CORRECTS = "corrects"
#: In such a note's data: it would end the other, and not take its place.
ENDS = "ends"
#: In a note's data: the table of plain wordings makes it. A note from 0.2.0 gains this only if that is so.
PLAIN = "plain"
_MOST_IN_A_RUN = 3
_MOST_SOURCES = 50
_MOST_RELATED = 30
# A note may name its type first, as in "goal: run a marathon".
_TYPED = lazy_regex(rf"(?i)\s*({'|'.join(TYPES)}):(?!\S)")
# These are no punctuation: C++ is not C#, $5 is not €5, and -5 is not 5.
_SIGNS = lazy_regex(r"[\p{Sm}\p{Sc}%]|(?<=\w)#|(?<!\w)-(?=\d)")


@dataclass(frozen=True, slots=True)
class Saved:
    """What came of saving a note."""

    note: Entry
    is_repeat: bool = False
    replaced: Entry | None = None
    #: The user's note that it stands beside, until they accept or reject it.
    corrected: Entry | None = None


def save(
    store: Store, caller: Caller, text: str, note_type: str, replaces: str, now: float, *, by_agent: bool
) -> Saved:
    """Save a dictated note, or merge a repeat. `replaces` names an older note, by its id or by its words."""
    require_saving(caller)
    if not note_type and (typed := _TYPED.match(text)):
        note_type, text = typed[1], text[typed.end() :]
    text = intake.clean(caller, text).strip()
    note_type = checked_type(note_type.strip() or wordings.type_of(text))
    if not text:
        raise BadInput("Nothing was saved: the note is empty.")
    text, dates = days.absolute(text[: 2 * LONGEST], now, is_rule=note_type == RULE)
    if len(text) > LONGEST:
        raise BadInput(f"Nothing was saved: a note has at most {LONGEST:,} characters. Split it.")
    note = intake.entry(caller, NOTE, USER, text, now, type=note_type, **dates)
    note, view = with_data(note, by_agent=True) if by_agent else note, store.view(caller.scope)
    try:
        store.fold()
        with store.writing() as db:
            return _put(db, view, caller, note, replaces)
    except StoreError as fault:
        if replaces or _is_rationed(caller) or not store.append(note, caller.route(USER), may_hold=False):
            raise Problem(f"Nothing was saved: {fault}") from fault
        store.report(fault)
        return Saved(note)


def checked_type(name: str) -> str:
    if (name := name.strip().lower() or TYPES[0]) not in TYPES:
        raise BadInput(f"Nothing was saved: a note's type is one of {', '.join(TYPES)}.")
    return name


def type_of(note: Entry) -> str:
    return get_text(note, "type", TYPES)


def wording(text: str) -> str:
    """Return a form that is equal for texts that differ only in case and punctuation."""
    return " ".join(every_word(text))


def is_pinned(note: Entry) -> bool:
    return note.data.get("pinned") is True


def is_agents(note: Entry) -> bool:
    """Return whether the agent saved the note, and the user has not made it theirs."""
    return bool(note.data.get(BY_AGENT)) and not is_pinned(note)


def file_of(note: Entry) -> str:
    """Return the agent's file that the note was made of, unless the user has made the note theirs."""
    return get_text(note, FROM) if note.sources and (is_agents(note) or is_unchecked(note)) else ""


def is_guess(note: Entry) -> bool:
    """Return whether 0.2.0 made the note and the table would not, so it is never briefed or obeyed."""
    needs_table = note.author == NOTICED or type_of(note) == RULE
    return is_unchecked(note) and needs_table and note.data.get(PLAIN) is not True


def is_unchecked(note: Entry) -> bool:
    """Return whether a wording or 0.2.0's model made the note, and neither a write-up nor the user has."""
    return note.author in (NOTICED, DRAWN) and QUOTE not in note.data and not is_pinned(note)


def is_rule(note: Entry) -> bool:
    """Return whether the person has told the agent to do this."""
    return note.kind == NOTE and type_of(note) == RULE and not (note.data.get(BY_AGENT) or is_guess(note))


def applies(note: Entry, project: str, companion: str = "") -> bool:
    """Return whether a note holds here. A rule stays in its project, unless its words reach further."""
    # A write-up says whether it is local. Of any other note, only its words tell.
    is_judged = wordings.LOCAL in note.data
    if note.scope.project not in ("", project) and (
        note.data[wordings.LOCAL] if is_judged else wordings.has("here", note.text)
    ):
        return False
    is_here = (is_judged or note.scope.project in ("", project)) and note.companion in ("", companion)
    return type_of(note) != RULE or is_here or wordings.has("everywhere", note.text)


def put_noticed(db: sqlite3.Connection, view: View, note: Entry) -> Entry | None:
    """Store a noticed note, and return it if it is new. It never undoes a correction or a forget."""
    if was_taken_back(db, view, note) or queries.known_keys(db, [note.key], set_aside=False):
        return None
    if twin := twin_of(db, view, note):
        # A message that a write-up's note stands on counts as read.
        if QUOTE not in twin.data:
            confirm(db, twin, note)
        return None
    # Honcho draws its own conclusions from the message.
    return note if add(db, note, None) else None


def twin_of(db: sqlite3.Connection, view: View, note: Entry) -> Entry | None:
    """Return the live note that says the same already."""
    return _twin(note, note_index.worded(db, view, note.text))


def reconcile_synced(
    db: sqlite3.Connection, view: View, note: Entry, is_unseen: Callable[[Entry], bool]
) -> None:
    """Reconcile a note from another machine with the notes here that the other machine had not seen."""
    others = [other for other in related(db, view, note.text) if other.key != note.key and is_unseen(other)]
    twin = _twin(note, others) or next((other for other in others if _is_drawn_twice(note, other)), None)
    if twin and not (is_guess(note) or CORRECTS in note.data):
        keeps_twin = (
            twin.author == SAVED != note.author or is_pinned(twin) or is_agents(note) > is_agents(twin)
        )
        kept, repeat = (twin, note) if keeps_twin else (note, twin)
        confirm(db, kept, repeat)
        editing.archive(db, repeat, replaced_by=kept.key)


def confirm(db: sqlite3.Connection, note: Entry, repeat: Entry) -> None:
    """Record that a note was said again. Unless it is a saved note, it gains the repeat's sources."""
    if note.author != SAVED:
        (note,) = queries.by_keys(db, [note.key])
        sources = list(dict.fromkeys([*note.sources, *repeat.sources]))[:_MOST_SOURCES]
        editing.update(db, note, with_data(note, sources=sources))


def related(db: sqlite3.Connection, view: View, text: str) -> list[Entry]:
    """Return the live notes that share words with the text, the closest first."""
    own, search = set(terms(text)) - WEAK, Search(db, view, kinds=(NOTE,))
    ids = {each for term in sorted(own)[:_MOST_RELATED] for each in search.holding([term], _MOST_RELATED)}
    held = [(set(p.terms.split()) - WEAK, p.entry) for p in search.passages(sorted(ids))]
    shares = [(len(own & other), min(len(own), len(other)), note) for other, note in held]
    shares.sort(key=lambda each: -each[0])
    # One word in common tells something only of a short statement.
    found = [note for shared, size, note in shares[:_MOST_RELATED] if shared >= min(2, size / 3)]
    return list({note.key: note for note in found}.values())


def _put(db: sqlite3.Connection, view: View, caller: Caller, note: Entry, replaces: str) -> Saved:
    twin = twin_of(db, view, note)
    if _is_rationed(caller) and not twin:
        own = queries.select(db, view, kind=NOTE, companion=note.companion, chat=note.scope.chat)
        if sum(old.time >= caller.scheduled_since for old in own) >= _MOST_IN_A_RUN:
            raise BadInput(f"Nothing was saved: a scheduled run saves at most {_MOST_IN_A_RUN} notes.")
    old = _named(db, view, replaces, twin) if replaces.strip() else None
    if is_agents(note):
        return _put_agents(db, view, caller, note, twin, old)
    if old:
        editing.supersede(db, view, old, twin or note)
    if not twin:
        add(db, note, caller.route(USER))
    elif not _is_rationed(caller):
        # The user has now asked for it, so it is theirs, and no longer depends on any message.
        renewed = without_data(replace(twin, time=note.time), SOURCES, AUTHOR, QUOTE, REPLACED_BY, BY_AGENT)
        renewed = with_data(renewed, type=type_of(note)) if is_agents(twin) or is_rule(note) else renewed
        editing.update(db, twin, renewed)
        if twin.author == NOTICED and (route := caller.route(USER)):
            outbox.queue(db, renewed, route)
    return Saved(twin or note, twin is not None, old)


def _put_agents(
    db: sqlite3.Connection, view: View, caller: Caller, note: Entry, twin: Entry | None, old: Entry | None
) -> Saved:
    """Save the agent's note. It replaces only the agent's own, and changes nothing of the user's."""
    replaced = old if old and is_agents(old) else None
    corrects = "" if old is None else get_text(old, CORRECTS) if replaced else old.key
    if corrects:
        note = with_data(note, **{CORRECTS: corrects})
        twin = twin if twin and get_text(twin, CORRECTS) == corrects else None
    elif not (twin or old) and _was_withdrawn(db, view, note):
        raise BadInput("Nothing was saved: those words were replaced or rejected. Ask the user what holds.")
    if replaced:
        # Not `supersede`, which would also hide the user's messages that hold the old words.
        editing.archive(db, replaced, replaced_by=(twin or note).key)
    if not twin:
        add(db, note, caller.route(USER))
    return Saved(twin or note, twin is not None, replaced, None if replaced else old)


def _twin(note: Entry, others: list[Entry]) -> Entry | None:
    words, signs = wording(note.text), _SIGNS.findall(note.text)
    same = (other for other in others if (wording(other.text), _SIGNS.findall(other.text)) == (words, signs))
    return next((other for other in same if _covers(other, note)), None)


def _is_drawn_twice(note: Entry, other: Entry) -> bool:
    """Return whether two machines have each drawn this from one message, in words that mostly agree."""
    one, two = Note.of(note), Note.of(other)
    own, theirs = (set(terms(each.text)) - WEAK for each in (note, other))
    is_same = (one.type, one.value, one.on) == (two.type, two.value, two.on)
    is_of_one_message = bool(one.quote and two.quote) and note.sources[:1] == other.sources[:1]
    return is_of_one_message and is_same and 2 * len(own & theirs) > max(len(own), len(theirs))


def _covers(old: Entry, note: Entry) -> bool:
    """Return whether the old note stands wherever the new one would, and with as much weight."""
    is_weaker = is_agents(old) > is_agents(note) or is_rule(note) > is_rule(old)
    if AMOUNT in (type_of(old), type_of(note)) or Note.of(old, *days.BOTH) != Note.of(note, *days.BOTH):
        return old.author == note.author == SAVED
    is_there = applies(old, note.scope.project, note.companion) and note.companion in ("", old.companion)
    return is_there and not is_guess(old) and (note.author == SAVED or not is_weaker)


def was_taken_back(db: sqlite3.Connection, view: View, note: Entry) -> bool:
    """Return whether these very words were forgotten, or replaced or ended after the user said them."""
    # An amount or a task comes again in the same words, and a correction waits for the user anyway.
    may_recur = type_of(note) in (AMOUNT, TASK) or CORRECTS in note.data
    by_words = [] if may_recur else [forgotten.content_mark(note), forgotten.statement_mark(note)]
    if forgotten.has_any(db, [note.key, *by_words]):
        return True

    def is_later(old: Note) -> bool:
        if not old.replaced_by:
            return old.ended > day(note.time)
        return any(new.time > note.time for new in queries.by_keys(db, [old.replaced_by]))

    return type_of(note) != AMOUNT and any(
        not is_agents(old) and is_later(Note.of(old)) for old in _archived_as(db, view, note.text)
    )


def _was_withdrawn(db: sqlite3.Connection, view: View, note: Entry) -> bool:
    """Return whether these very words were ever replaced, rejected or edited away."""
    return bool(_archived_as(db, view, note.text)) or forgotten.has(db, forgotten.statement_mark(note))


def _archived_as(db: sqlite3.Connection, view: View, text: str) -> list[Entry]:
    words = every_word(text)
    longest = max(words, key=len, default="")
    return note_index.passing(
        db, view, lambda old: longest in fold(old) and every_word(old) == words, archived=True
    )


def _is_rationed(caller: Caller) -> bool:
    return bool(caller.companion and caller.scheduled_since)


def _named(db: sqlite3.Connection, view: View, name: str, besides: Entry | None) -> Entry:
    exact = queries.select(db, view, kind=NOTE, key=name.strip()) or note_index.worded(db, view, name)
    found = [note for note in exact if note != besides] or [
        note for note in note_index.passing(db, view, holding(name), archived=False) if note != besides
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        raise BadInput(
            "Nothing was saved: no note holds the words given in replaces. Quote it, or omit that."
        )
    choices = "; ".join(f"{note.key} ({clip(note.text, 60)})" for note in found[:5])
    raise BadInput(f"Nothing was saved: replaces fits {len(found)} notes. Give one id: {choices}.")
