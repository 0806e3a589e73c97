"""The keyword filter by which entries are read."""

import pytest

from honcho_memory.helpers.base.model import LESSON, MESSAGE, NOTE, Entry, Scope
from honcho_memory.helpers.store import entries, queries
from honcho_memory.helpers.store.queries import EVERYONE, EVERYTHING
from honcho_memory.helpers.store.scope import View

VIEW = View(Scope(), frozenset({"lab"}))
ENTRIES = [
    Entry("late", NOTE, "Drawn from a note", 9, Scope(), data={"sources": ["goal"]}),
    Entry("m1", MESSAGE, "Hello", 1, Scope(chat="c"), session="s"),
    Entry("m2", MESSAGE, "Hi", 2, Scope(chat="c"), "assistant", session="s"),
    Entry("goal", NOTE, "Run", 3, Scope(), data={"type": "goal", "sources": ["m1"], "pinned": True}),
    Entry("talks", NOTE, "Odd", 4, Scope(), data={"category": '"pinned": true, "sources": ["m1"]'}),
    Entry("old", LESSON, "Old", 5, Scope(), data={"id": "L001", "chats": ["c", "it's"]}),
    Entry("aside", NOTE, "Aside", 6, Scope()),
    Entry("sealed", NOTE, "Sealed", 7, Scope(project="lab")),
    Entry("guest", NOTE, "Guest", 8, Scope("guest"), data={"sources": ["m10"]}),
]


@pytest.fixture
def db(store):
    with store.writing() as db:
        for entry in ENTRIES:
            entries.add(db, entry)
        entries.archive(db, "old")
        entries.set_aside(db, "aside")
        yield db


@pytest.mark.parametrize(
    ("view", "where", "found"),
    [
        (VIEW, {}, "late m1 m2 goal talks"),
        (VIEW, {"key": ["guest", "sealed", "aside", "old", "m1"]}, "m1"),
        (VIEW, {"key": []}, ""),
        (VIEW, {"key": "' OR 1 --"}, ""),
        (VIEW, {"archived": True}, "old"),
        (VIEW, {"kind": NOTE, "order": "latest", "limit": 2}, "late talks"),
        (VIEW, {"kind": NOTE, "order": "pinned_first"}, "goal late talks"),
        (VIEW, {"kind": NOTE, "other_than_type": ["goal"]}, "late talks"),
        (VIEW, {"pinned": True}, "goal"),
        (VIEW, {"author": "drawn"}, "late goal"),
        (VIEW, {"link": ("sources", "m1")}, "goal"),
        (VIEW, {"link": ("sources", None)}, "late goal"),
        (VIEW, {"link": ("chats", "it's"), "short_id": "L001", "archived": None}, "old"),
        (VIEW, {"since": 2, "before": 4}, "m2 goal"),
        (VIEW, {"chat": "c", "stored_before": "m2"}, "m1"),
        (VIEW, {"after_row": 2, "up_to_row": 3}, "m2"),
        (EVERYONE, {"kind": NOTE}, "late goal talks sealed guest"),
        (EVERYTHING, {"kind": NOTE, "since": 6}, "late aside sealed guest"),
    ],
)
def test_a_query_finds_what_matches_and_is_in_view(db, view, where, found):
    assert queries.keys(db, view, **where) == found.split()
    assert queries.exists(db, view, **where) == bool(found)


def test_what_is_derived_is_followed_whatever_its_place_in_the_store(db):
    assert [entry.key for entry in queries.derived_from(db, ["m1", "m1"])] == ["late", "goal"]


@pytest.mark.parametrize("view", [VIEW, EVERYTHING])
@pytest.mark.parametrize(
    ("where", "way"),
    [
        ({"key": ["a", "b"], "kind": NOTE}, "(key=?)"),
        ({"chat": "c", "kind": MESSAGE, "order": "latest"}, "(chat=?)"),
        ({"session": "s", "kind": MESSAGE}, "(session=?)"),
        ({"kind": (NOTE, LESSON)}, "(person=? AND kind=?)"),
        ({"kind": NOTE, "subject": "Dana"}, "(person=? AND subject=?)"),
        ({"kind": NOTE, "link": ("sources", ["m1"])}, "(rowid=?)"),
        ({"kind": MESSAGE, "after_row": 5}, "(rowid>?)"),
    ],
)
def test_a_query_does_not_walk_through_every_message(db, view, where, way):
    statements = []
    db.set_trace_callback(statements.append)
    queries.select(db, view, **where)

    plan = [row["detail"] for row in db.execute(f"EXPLAIN QUERY PLAN {statements[0]}")]
    assert [step for step in plan if step.startswith("SEARCH e ") and step.endswith(way)] != []
