"""The columns and the links that the store derives from an entry's data."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from honcho_memory.helpers.base.model import NOTE, Entry, Row, Scope
from honcho_memory.helpers.store import entries, forgotten, migrations, salvage
from honcho_memory.helpers.store.search import Search
from honcho_memory.helpers.store.terms import terms
from support.rig import Rig

DATA = {
    "type": "amount",
    "subject": "Quillon",
    "always": True,
    "on": "2026-03-02",
    "value": 4,
    "unit": "EUR",
    "labels": ["zabaglione", "food"],
    "sources": ["m1", "m2"],
    "corrects": "n0",
}
LINKS = {
    ("n1", "labels", "zabaglione"),
    ("n1", "labels", "food"),
    ("n1", "sources", "m1"),
    ("n1", "sources", "m2"),
    ("n1", "corrects", "n0"),
}
NOTE_1 = Entry("n1", NOTE, "Spent 4 euros", 1.0, Scope(), data=DATA)


def add(store, entry=NOTE_1):
    with store.writing() as db:
        entries.add(db, entry)


def links(store):
    with store.reading() as db:
        rows = db.execute("SELECT key, field, target FROM links LEFT JOIN entries ON id = entry")
        return set(map(tuple, rows))


def derived(store):
    with store.reading() as db:
        names = [row["name"] for row in db.execute("PRAGMA table_xinfo(entries)") if row["hidden"]]
        row = db.execute(f"SELECT {', '.join(names)} FROM entries").fetchone()
        return {name: value for name, value in dict(row).items() if value}


def test_columns_and_links_follow_every_change(store):
    add(store)
    assert links(store) == LINKS
    assert derived(store) == {
        "type": "amount",
        "subject": "Quillon",
        "always": 1,
        "author": "drawn",
        "on_day": "2026-03-02",
        "value": 4.0,
        "unit": "EUR",
    }

    with store.writing() as db:
        entries.update(db, Row(NOTE_1), Row(replace(NOTE_1, key="n2", data={"replaced_by": "n3"})))
    assert (links(store), derived(store)) == ({("n2", "replaced_by", "n3")}, {"author": "saved"})

    with store.writing() as db:
        entries.delete(db, ["n2"])
    assert links(store) == set()


@pytest.mark.parametrize("wrong", [None, "", [], [[1], 2, None], {"a": "b"}, 1e300])
def test_a_value_of_the_wrong_type_reads_as_missing(store, wrong):
    names = [*DATA, "author", "pinned", "until", "ended", "id", "chats", 'odd ["name.']
    add(store, replace(NOTE_1, data=dict.fromkeys(names, wrong) | {"sources": 7, "until": "now"}))

    assert (links(store), derived(store)) == (set(), {"author": "saved"})


@pytest.mark.parametrize("data", [json.dumps(DATA), "", "{torn", "[1]"])
def test_an_earlier_store_gets_its_links(store, data):
    store.folder.mkdir()
    with closing(sqlite3.connect(store.path)) as db:
        for step in migrations.MIGRATIONS[:4]:
            step(db)
        db.execute("PRAGMA user_version = 4")
        db.execute(
            "INSERT INTO entries VALUES (1, 'n1', 'note', 1, 'owner', '', '', '', 0, 0, '', '', '', '',"
            " ?, 'x')",
            (data,),
        )
        db.commit()

    assert links(store) == (LINKS if "labels" in data else set())
    assert salvage.is_sound(store.path)


def test_a_store_that_is_rebuilt_from_a_snapshot_has_its_links(store, mocker):
    mocker.patch.object(salvage, "QUIET", 0)
    add(store)
    store.snapshot("manual", 2.0)
    store.path.write_bytes(b"")

    store.mend(thorough=True)

    assert links(store) == LINKS


def test_a_forgotten_subject_and_label_leave_no_byte(store):
    add(store)
    store.snapshot("manual", 2.0)

    with store.writing() as db:
        forgotten.add(db, ["n1"])
        entries.delete(db, ["n1"])
    store.scrub()

    held = b"".join(path.read_bytes() for path in store.folder.rglob("*") if path.is_file())
    assert b"Quillon" not in held
    assert b"zabaglione" not in held


def test_the_index_follows_a_change_of_data_alone(store):
    add(store)

    with store.writing() as db:
        entries.set_data(db, "n1", {"labels": ["tiramisu"]})
        search = Search(db, store.view(Scope()))
        assert [len(search.holding(terms(word), 9)) for word in ("zabaglione", "tiramisu")] == [0, 1]


def test_links_go_back_with_a_snapshot_and_travel_in_an_export(rig, tmp_path):
    store = rig.memory.store
    add(store, replace(NOTE_1, time=rig.now))
    name = store.snapshot("manual", rig.now).name
    with store.writing() as db:
        entries.set_data(db, "n1", {"labels": ["tiramisu"]})

    rig.memory.backups.restore(name)
    assert links(store) == LINKS

    rig.memory.transfer.export(tmp_path / "export.jsonl")
    with Rig(tmp_path / "other") as other:
        other.take(tmp_path / "export.jsonl")
        assert links(other.memory.store) == LINKS
