"""Forgets entries, or only some of their sentences, and mends what was made from them.

Another machine may be editing the same entry. So the log is also given a mark for each piece that was cut,
and for each message that went whole, and `cut_crossed_edits` applies those to every version of the entry.
"""

import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from ..base.coerce import to_list, to_text
from ..base.data import get_text
from ..base.model import (
    AUTHOR,
    HANDOFF,
    MESSAGE,
    NOTE,
    REPLACED_BY,
    SOURCES,
    TITLE,
    USER,
    Entry,
    edited_key,
    edited_stem,
    lost_key,
)
from ..intake import intake
from ..settings.source import SettingsSource
from ..store import entries, forgotten, imports, outbox, queries, shared
from ..store.outbox import Place
from ..store.store import Store
from . import editing, mentions
from .rewording import CUES

_MADE = "was made from one of these"
_QUOTE = "quote"


def rest_of(entry: Entry, gone: Collection[str]) -> str:
    """Return the entry's text without the pieces that go."""
    if entry.kind == HANDOFF:
        return "\n".join(line for line in entry.text.split("\n") if line not in gone)
    return mentions.without(entry.text, gone)


def made_from(
    db: sqlite3.Connection,
    keys: Sequence[str],
    cuts: Mapping[str, tuple[str, ...]],
    spared: Collection[str] = (),
) -> tuple[dict[str, str], list[Entry]]:
    """Return what goes because it was made from these, and what was made from them and stays."""
    going, lost, staying = set(keys), {}, []
    for entry in queries.derived_from(db, keys):
        if going.isdisjoint(entry.sources):
            continue
        if entry.key in spared or _is_still_supported(db, entry, going, cuts):
            staying.append(entry)
        else:
            going.add(entry.key)
            lost[entry.key] = _MADE
    return lost, staying


def cut_and_remove(
    store: Store,
    source: SettingsSource,
    db: sqlite3.Connection,
    keys: Sequence[str],
    cuts: Mapping[str, tuple[str, ...]],
    spared: Collection[str] = (),
) -> tuple[int, set[Place]]:
    """Cut and remove the entries. Return how many there were, and where in Honcho they had arrived."""
    lost, staying = made_from(db, keys, cuts, spared)
    told = {entry.key: _terms_of(db, entry.sources) for entry in staying}
    cut = {key: new for key in keys if key in cuts and (new := _cut(store, source, db, key, cuts[key]))}
    gone = dict.fromkeys(key for key in [*keys, *lost] if key not in cut)
    for entry in staying:
        sources = dict.fromkeys(cut.get(key, key) for key in entry.sources if key not in gone)
        editing.set_sources(db, entry, list(sources))
        if drop_lost_quote(db, entry.key):
            editing.mark_corrected(db, entry.key)
        unsaid = told[entry.key] - _terms_of(db, list(sources)) - mentions.key_terms(entry.text)
        _drop_cues(db, entry.key, lambda cue: unsaid & mentions.key_terms(cue))  # noqa: B023
    if cut:
        editing.erase(store, db)
    # The user has seen the versions of a message that are here, and may have left one out.
    kept = {edited_stem(key) for key in queries.edited_keys(db) if key not in gone}
    whole = (row for row in outbox.for_keys(db, gone) if row.session and edited_stem(row.key) not in kept)
    _announce(db, [(edited_stem(row.key), row.destination.place) for row in whole if row.may_be_known])
    count, places = editing.remove(store, db, list(gone))
    return count + len(cut), places


def cut_crossed_edits(store: Store, source: SettingsSource) -> int:
    """Take out of the edits that crossed a forget what it took. Return how many entries that changed."""
    if not store.read(_holding_forgotten):
        return 0
    with store.writing() as db:
        found = _holding_forgotten(db)
        # One at a time, as two versions may leave the same rest.
        return sum(
            cut_and_remove(store, source, db, [key], {key: cut} if cut else {})[0]
            for key, cut in found.items()
        )


def drop_lost_quote(db: sqlite3.Connection, key: str) -> bool:
    """Empty a note's quote if none of its messages holds those words any longer, and return whether so."""
    for note in queries.by_keys(db, [key]):
        quote = get_text(note, _QUOTE)
        if quote and not any(quote in source.text for source in queries.by_keys(db, note.sources)):
            entries.set_data(db, key, {**note.data, _QUOTE: ""})
            entries.mark_erased(db, key)
            return True
    return False


def _terms_of(db: sqlite3.Connection, keys: Sequence[str]) -> set[str]:
    return {term for each in queries.by_keys(db, keys) for term in mentions.key_terms(each.text)}


def _drop_cues(db: sqlite3.Connection, key: str, is_lost: Callable[[str], object]) -> None:
    for note in queries.by_keys(db, [key]):
        cues = to_list(note.data.get(CUES))
        if (kept := [cue for cue in cues if not is_lost(to_text(cue))]) != cues:
            entries.set_data(db, key, {**note.data, CUES: kept})
            editing.mark_corrected(db, key)


def _cut(
    store: Store, source: SettingsSource, db: sqlite3.Connection, key: str, pieces: Sequence[str]
) -> str:
    """Take pieces out of an entry. Return its key afterwards; empty if nothing of it would be left."""
    _drop_cues(db, key, pieces.__contains__)
    if not (old := queries.get(db, key)):
        return ""
    if old.entry.kind == NOTE and rest_of(old.entry, pieces) == rest_of(old.entry, ()):
        return key
    is_message = old.entry.kind == MESSAGE
    # A handoff's lines are merged one by one.
    if old.entry.kind != HANDOFF:
        places = {row.destination.place for row in outbox.for_keys(db, [key]) if row.may_be_known}
        places |= shared.published_in(db, key)
        _announce(db, [(forgotten.cut_mark(key, piece), place) for piece in pieces for place in places])
    if not (rest := rest_of(old.entry, pieces)):
        return ""
    if is_message and queries.known_keys(db, [twin := edited_key(key, rest)]):
        editing.remove(store, db, [key])
        return twin
    route = intake.maker_of(old.entry, source).route(old.entry.role if is_message else USER)
    new = editing.reword(db, old, replace(old, entry=replace(old.entry, text=rest)), route).entry
    # The rest is still the import's, and goes when that is undone.
    imports.follow(db, key, new.key)
    if "by_agent" in old.entry.data or old.entry.sources:
        # Nobody has vouched for the rest, so it keeps its author.
        kept = {name: value for name, value in old.entry.data.items() if name == "by_agent"}
        kept |= {_QUOTE: ""} if _QUOTE in old.entry.data else {}
        entries.set_data(db, new.key, {**new.data, **kept, SOURCES: [], AUTHOR: old.entry.author})
    return new.key


def _announce(db: sqlite3.Connection, marks: Sequence[tuple[str, str]]) -> None:
    """Keep each mark, and queue it for the log at its place."""
    forgotten.add(db, (mark for mark, _ in marks))
    shared.mark_gone(db, (), marks)


def _holding_forgotten(db: sqlite3.Connection) -> dict[str, tuple[str, ...]]:
    """Return the entries that hold what was forgotten of them, with those pieces; none to go whole."""
    edited, stems = queries.edited_keys(db), forgotten.cut_stems(db)
    names = [stem.removesuffix("--") for stem in stems]
    versions = [(e, e.key) for e in queries.by_keys(db, (k for k in edited if edited_stem(k) in stems))]
    versions += [(e, e.key) for e in queries.by_keys(db, names) if e.kind == NOTE]
    for old in queries.select(db, queries.EVERYTHING, link=(REPLACED_BY, names), archived=True):
        versions += [(old, key)] if old.key == lost_key(key := get_text(old, REPLACED_BY), old.text) else []
    cuts = {entry.key: editing.forgotten_pieces(db, key, entry.text) for entry, key in versions}
    whole = (key for key in edited if forgotten.has(db, edited_stem(key)))
    return {key: pieces for key, pieces in cuts.items() if pieces} | dict.fromkeys(whole, ())


def _is_still_supported(
    db: sqlite3.Connection, entry: Entry, going: set[str], cuts: Mapping[str, tuple[str, ...]]
) -> bool:
    """Return whether what remains of a note's or a title's sources still says all that it took from them."""
    if entry.kind not in (NOTE, TITLE) or all(key in going and key not in cuts for key in entry.sources):
        return False
    own = mentions.key_terms(entry.text)
    before: set[str] = set()
    after: set[str] = set()
    for source in queries.by_keys(db, entry.sources):
        before |= mentions.key_terms(source.text)
        if source.key in cuts or source.key not in going:
            after |= mentions.key_terms(rest_of(source, cuts.get(source.key, ())))
    return bool(own & after) and own & before <= after
