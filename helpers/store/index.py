"""Keeps the search index in step with the entries.

The index holds passages. A *partition* is all the passages of one person, project, kind and speaker, and
has a row in the table `shelves`. The low bits of a passage's id name its partition, so a search can keep to
its view while it reads the index, without looking up one entry.

FTS5 keeps what is deleted until it merges its segments, which rewrites the index. So it is given digests
of the terms, and never the words themselves.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, groupby
from zlib import crc32

from ..base.memo import Memo
from ..base.model import LESSON, MESSAGE, NOTE, USER, Entry, cues_in
from . import note_index, state, stemming
from .passages import spans
from .rows import insert_all
from .terms import chunk_terms, load_stemmer, rough_terms, tells_a_wish

PARTITION_BITS = 24
PARTITION_MASK = (1 << PARTITION_BITS) - 1
#: How many letters at the start of a term have a digest of their own, for searches by prefix.
START = 3
#: The last term of a user's message that tells of a liking or a wish. No word gives this term.
WISH = "__wish"
#: The data of a row of `entries` if it is a note, and else an empty object.
NOTE_DATA = f"CASE WHEN kind IN ('{NOTE}', '{LESSON}') AND data != '' THEN data ELSE '{{}}' END"

# One pasted log must not make its words look common, nor bury the other entries that hold them.
_MOST_POSTINGS = 12
# Characters at each end of an entry. Writers wait while it is indexed, so the rest is read roughly.
_FULLY_READ = 100_000
#: The last passage that 0.1.0 indexed, with its terms and not their digests.
_UNHASHED = "stale-terms"
#: The name of the stemmer that the index follows, and the last passage that another one may have read.
_STEMMER = "stemmer"
_OUTDATED = "outdated-terms"
_REFRESHED = 500
_UNMERGED = "unmerged"
_SMALL = 2_000
_MERGED_PAGES = 200
_MERGE_ALL = "INSERT INTO search (search) VALUES ('optimize')"
_POST = "INSERT INTO search (rowid, terms) VALUES (?, ?)"
_UNPOST = "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)"
_BY_PASSAGE = (
    "note_cards WHERE passage",
    "note_terms WHERE passage",
    "vectors WHERE model IN (SELECT id FROM models) AND passage",
    "passages WHERE id",
)


def add(db: sqlite3.Connection, row_id: int, entry: Entry) -> None:
    add_all(db, {row_id: entry})


def add_all(db: sqlite3.Connection, by_row: Mapping[int, Entry]) -> None:
    """Index entries together. FTS5 writes a segment whenever another statement comes between two rows."""
    if state.get(db, _STEMMER) != stemming.name():
        refresh(db)
    # Ids are never used twice: a vector may arrive after its passage was forgotten.
    last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone()
    numbers = count((last[0] >> PARTITION_BITS) + 1 if last else 1)
    postings: dict[int, str] = {}
    notes: list[tuple[int, Entry]] = []

    def rows() -> Iterator[tuple[int, int, int, int, int, str]]:
        for values, group in groupby(by_row.items(), lambda pair: _partition_of(pair[1])):
            partition, size = _partition(db, values), 0
            for row_id, entry in group:
                own: list[tuple[int, str]] = []
                for start, end, held, digests in _passages(entry.text, entry.cues, entry.kind, entry.role):
                    passage = next(numbers) << PARTITION_BITS | partition
                    yield passage, row_id, len(own), start, end, held
                    own.append((passage, held))
                    postings[passage] = digests
                size += len(own)
                if len(own) > _MOST_POSTINGS:
                    for passage, _ in own:
                        del postings[passage]
                    postings.update(_postings(own))
                if entry.kind == NOTE:
                    notes.append((own[0][0], entry))
            db.execute("UPDATE shelves SET size = size + ? WHERE id = ?", (size, partition))

    insert_all(db, "INSERT INTO passages VALUES {}", rows())
    db.executemany(_POST, postings.items())
    for passage, note in notes:
        note_index.add(db, passage, note)


def remove(db: sqlite3.Connection, row_ids: Sequence[int]) -> None:
    """Take entries out of the index together, as FTS5 writes a segment for each statement."""
    # The stored terms, not fresh ones: another Python's Unicode tables may read the text differently.
    stored = sorted(filter(None, (_stored(db, row_id) for row_id in row_ids)))
    unhashed = state.get(db, _UNHASHED) or 0
    postings = (each for own in stored for each in _postings(own, unhashed=own[0][0] <= unhashed))
    db.executemany(_UNPOST, postings)
    ids = [passage for own in stored for passage, _ in own]
    for rows in _BY_PASSAGE:
        db.execute(f"DELETE FROM {rows} IN (SELECT value FROM json_each(?))", (json.dumps(ids),))
    sizes = Counter(passage & PARTITION_MASK for passage in ids)
    db.executemany("UPDATE shelves SET size = size - ? WHERE id = ?", (pair[::-1] for pair in sizes.items()))


def match(term: str) -> str:
    """Return an FTS5 query for the term. An earlier version's passages have it as it is."""
    return f'("{_token(term)}" OR "{term}")'


def matcher(db: sqlite3.Connection) -> Callable[[str], str]:
    """Return `match` or, once no passage is an earlier version's, a function whose queries are faster."""
    return match if state.get(db, _UNHASHED) else _token


def match_start(start: str) -> str:
    """Return a query for at least the terms with this start, which has `START` letters or more."""
    return f'("{_token(start)[:3]}"* OR "{start}"*)'


def stale(db: sqlite3.Connection) -> int:
    """Return about how many passages `refresh` has yet to index anew. They are the first ones."""
    load_stemmer()
    return _last_outdated(db) >> PARTITION_BITS


def mark_fresh(db: sqlite3.Connection) -> None:
    state.drop(db, _UNHASHED)
    state.drop(db, _OUTDATED)


def refresh(db: sqlite3.Connection) -> None:
    """Index the latest few outdated passages anew. The passages, and so the vectors, stay."""
    name = stemming.name()
    last = _last_outdated(db)
    if state.get(db, _STEMMER) != name:
        note_index.rebuild(db)
    state.put(db, _STEMMER, name)
    unhashed = state.get(db, _UNHASHED) or 0
    latest = "SELECT entry FROM passages WHERE id <= ? ORDER BY id DESC LIMIT ?"
    rows = db.execute(
        f"SELECT id, text, kind, role, {NOTE_DATA} FROM entries WHERE id IN ({latest})", (last, _REFRESHED)
    )
    changes = []
    for row_id, text, kind, role, data in rows.fetchall():
        old, fresh = _stored(db, row_id), _passages(text, cues_in(json.loads(data)), kind, role)
        new = [(passage, held) for (passage, _), (_, _, held, _) in zip(old, fresh, strict=False)]
        last = min(last, old[0][0] - 1)
        if new != old or old[0][0] <= unhashed:
            changes.append((old, new))
    # Apart, as FTS5 writes a segment whenever a row does not follow the one before.
    db.executemany(
        _UNPOST, (each for old, _ in changes for each in _postings(old, unhashed=old[0][0] <= unhashed))
    )
    db.executemany(_POST, (each for _, new in changes for each in _postings(new)))
    db.executemany("UPDATE passages SET terms = ? WHERE id = ?", (p[::-1] for _, new in changes for p in new))
    if db.execute(latest, (last, 1)).fetchone():
        state.put(db, _OUTDATED, last)
        state.put(db, _UNHASHED, min(unhashed, last))
        return
    if unhashed:
        db.execute(_MERGE_ALL)
    mark_fresh(db)


def scrub(db: sqlite3.Connection) -> None:
    """Clear the index of removed entries. Their digests leave a large index with the next `merge`."""
    db.execute("DELETE FROM shelves WHERE size = 0")
    if state.get(db, _UNHASHED) or db.execute("SELECT total(size) FROM shelves").fetchone()[0] <= _SMALL:
        db.execute(_MERGE_ALL)
    else:
        state.put(db, _UNMERGED, -_MERGED_PAGES)


def merge(db: sqlite3.Connection) -> bool:
    """Do one short step of merging the index, if that is due, and return whether more remains."""
    if not (pages := state.get(db, _UNMERGED)):
        return False
    before = db.total_changes
    # A negative number begins a merge of all segments, and a positive one goes on with it.
    db.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", (pages,))
    more = db.total_changes - before > 1
    state.put(db, _UNMERGED, _MERGED_PAGES * more)
    return more


def _last_outdated(db: sqlite3.Connection) -> int:
    if state.get(db, _STEMMER) == stemming.name():
        return int(state.get(db, _OUTDATED) or 0)
    return int(db.execute("SELECT max(id) FROM passages").fetchone()[0] or 0)


@lru_cache(2**13)
def _token(term: str) -> str:
    return f"{crc32(term[:START].encode()) & 0xFFF:03x}{crc32(term.encode()):08x}"


def _paired(held: Iterable[str]) -> str:
    return " ".join([f"{term} {_token(term)}" for term in held])


@lru_cache(maxsize=1)
def _pairing(stem: stemming.Stem) -> Callable[[str], str]:
    """Return a function from a text to its terms, each followed by its digest. A word costs one look-up."""
    look_up = Memo(lambda chunk: _paired(chunk_terms(stem, chunk).split())).__getitem__
    # With the mark that ends the text, its last word would take a second place in the memo.
    return lambda text: " ".join(map(look_up, text.rstrip(".?! ").split()))


def _stored(db: sqlite3.Connection, row_id: int) -> list[tuple[int, str]]:
    rows = db.execute("SELECT id, terms FROM passages WHERE entry = ? ORDER BY part", (row_id,))
    return [(passage, held) for passage, held in rows]


def _passages(text: str, cues: str, kind: str, role: str) -> Iterator[tuple[int, int, str, str]]:
    """Yield each passage's start and end, its terms, and their digests."""
    paired = _pairing(stemming.stem)
    for start, end in spans(text):
        is_rough = _FULLY_READ < start < len(text) - _FULLY_READ
        pairs = (_paired(rough_terms(text[start:end])) if is_rough else paired(text[start:end])).split()
        if cues and not start:
            pairs += paired(cues).split()
        if not start and role == USER and kind == MESSAGE and pairs and tells_a_wish(text[:end]):
            pairs += WISH, _token(WISH)
        yield start, end, " ".join(pairs[::2]), " ".join(pairs[1::2])


def _partition_of(entry: Entry) -> tuple[object, ...]:
    return entry.scope.person, entry.scope.project, entry.scope.isolated, entry.kind, entry.name


def _partition(db: sqlite3.Connection, values: tuple[object, ...]) -> int:
    """Return the id of a partition, which is added if it is new."""
    columns = "person, project, isolated, kind, name"
    if row := db.execute(f"SELECT id FROM shelves WHERE ({columns}) = (?, ?, ?, ?, ?)", values).fetchone():
        return int(row[0])
    added = db.execute(f"INSERT INTO shelves ({columns}, size) VALUES (?, ?, ?, ?, ?, 0)", values)
    return added.lastrowid or 0


def _postings(passages: list[tuple[int, str]], *, unhashed: bool = False) -> Iterable[tuple[int, str]]:
    posted = passages if len(passages) <= _MOST_POSTINGS else _thinned(passages)
    return (
        posted if unhashed else [(passage, " ".join(map(_token, held.split()))) for passage, held in posted]
    )


def _thinned(passages: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    seen: Counter[str] = Counter()
    for passage, held in passages:
        if fresh := [term for term in dict.fromkeys(held.split()) if seen[term] < _MOST_POSTINGS]:
            seen.update(fresh)
            yield passage, " ".join(fresh)
