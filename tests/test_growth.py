"""The work of a feature grows no faster than its job. Work is counted in SQLite's steps, never in time."""

import sqlite3

import pytest

from honcho_memory.helpers.base.model import NOTE, USER, Entry, Scope
from honcho_memory.helpers.store import entries


@pytest.fixture
def steps(monkeypatch):
    """Returns how many hundreds of steps SQLite takes for some work."""
    taken, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(lambda: taken.append(1), 100)
        return db

    def count(work):
        taken.clear()
        work()
        return len(taken)

    monkeypatch.setattr(sqlite3, "connect", counting)
    return count


def add(rig, found):
    with rig.memory.store.writing() as db:
        entries.add_all(db, list(found))
    rig.memory.upkeep.run_now()


def notes(numbers):
    return (Entry(f"note{n}", NOTE, f"Box {n} is in the attic.", n, Scope(), USER) for n in numbers)


@pytest.mark.parametrize("by_agent", [False, True])
def test_saving_and_correcting_a_note_read_no_other_notes(rig, steps, by_agent):
    def save_and_correct(word):
        saved = rig.memory.remember(rig.caller(), f"I collect {word}.", by_agent=by_agent)
        rig.memory.remember(rig.caller(), f"I sold my {word}.", replaces=saved.note.key, by_agent=by_agent)

    add(rig, notes(range(100)))
    few = steps(lambda: save_and_correct("stamps"))
    add(rig, notes(range(100, 1_000)))

    assert steps(lambda: save_and_correct("coins")) < 1.3 * few


@pytest.mark.parametrize(
    ("first", "second", "is_repeat"),
    [
        ("I use GitHub, daily!", "i use github daily", True),
        ("Mon café est noir.", "mon cafe est noir", True),
        ("I write C++.", "I write C#.", False),
        ("The fee is $5.", "The fee is €5.", False),
        ("Keep the freezer at 18 degrees.", "Keep the freezer at -18 degrees.", False),
    ],
)
def test_a_repeat_differs_only_in_case_and_punctuation(rig, first, second, is_repeat):
    rig.memory.remember(rig.caller(), first)

    assert rig.memory.remember(rig.caller(), second).is_repeat == is_repeat
