"""The work of a feature grows no faster than its job. Work is counted in steps or calls, never in time."""

import sqlite3

import pytest

from honcho_memory.helpers.base.model import ASSISTANT, LESSON, MESSAGE, NOTE, USER, Entry, Scope
from honcho_memory.helpers.notes import batches, write_ups
from honcho_memory.helpers.services.forgetting import Target
from honcho_memory.helpers.store import entries, search
from honcho_memory.helpers.vault import pages, subjects
from support.writing import Model, lines


@pytest.fixture
def steps(rig, monkeypatch):
    """Returns how many hundreds of steps SQLite takes for some work."""
    taken, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(lambda: taken.append(1), 100)
        return db

    def count(work):
        rig.memory.store.close()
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


@pytest.mark.parametrize("chat_length", [4, 10_000])
def test_a_write_up_of_a_long_backlog_does_not_list_all_of_it(rig, steps, monkeypatch, chat_length):
    monkeypatch.setattr(batches, "MOST_MESSAGES", 60)
    monkeypatch.setattr(write_ups, "_LISTED_AHEAD", 240)

    def third_write_up(numbers):
        said = ((n, f"I moved box {n} to the attic.", Scope(chat=str(n // chat_length))) for n in numbers)
        add(rig, (Entry(f"said{n}", MESSAGE, text, n, scope, USER) for n, text, scope in said))
        writing = rig.memory.write_ups.write_all(Model(window=4_000).writer)
        assert next(writing)
        assert next(writing).messages
        return steps(lambda: next(writing))

    assert third_write_up(range(400)) * 1.5 > third_write_up(range(400, 4_000))


def test_a_backlog_is_read_whole_and_in_order_beyond_the_messages_that_are_listed_ahead(rig, monkeypatch):
    monkeypatch.setattr(batches, "MOST_MESSAGES", 10)
    monkeypatch.setattr(write_ups, "_LISTED_AHEAD", 30)
    said = ((n, f"I moved box {n} to the attic.", Scope(chat=str(n // 25))) for n in range(100))
    add(rig, (Entry(f"said{n}", MESSAGE, text, n, scope, USER) for n, text, scope in said))
    model = Model(window=4_000)

    list(rig.memory.write_ups.write_all(model.writer))

    read = [line["user"] for request in model.asked for line in lines(request) if "message" in line]
    assert read == [f"I moved box {n} to the attic." for n in range(100)]


def test_a_new_note_has_only_its_own_page_rendered(rig, tmp_path, mocker):
    rig.configure(vault_path=str(tmp_path / "vault"))
    about = (Entry(f"n{n}", NOTE, f"Likes {n}.", n, Scope(), data={"subject": f"Cat {n}"}) for n in range(30))
    add(rig, [*about, *(Entry(f"l{n}", LESSON, f"Ports - use {n}", n, Scope()) for n in range(30))])
    rig.memory.vaults.tend()
    spies = mocker.spy(subjects, "text_of"), mocker.spy(pages, "page_of"), mocker.spy(pages, "edits_in")

    rig.memory.remember(rig.caller(), "I feed Cat 7.")
    rig.memory.vaults.tend()

    assert [spy.call_count for spy in spies] == [1, 0, 0]
    assert "[Cat 7](Cat%207.md)" in (tmp_path / "vault/Honcho Memory/Subjects/You.md").read_text()


def test_a_forgets_preview_does_not_read_the_other_uses_of_a_statements_words(rig, mocker):
    def entries_read(numbers):
        others = ((n, f"Paint shed {n} green.", Scope(chat=f"other{n}")) for n in numbers)
        add(rig, (Entry(f"other{n}", MESSAGE, text, n, scope, ASSISTANT) for n, text, scope in others))
        spy.reset_mock()
        plan = rig.memory.forgetting.plan(rig.caller(), Target("match", "my kayak"))
        assert set(plan.keys) == {"said", "echo"}
        return spy.call_count

    add(rig, [Entry("first", MESSAGE, "Grass is green.", 0, Scope(chat="a"), ASSISTANT)])
    add(rig, [Entry("said", MESSAGE, "My kayak is green.", 1, Scope(chat="b"))])
    add(rig, [Entry("asked", MESSAGE, "Which colour has a kayak here?", 2, Scope(chat="c"))])
    add(rig, [Entry("echo", MESSAGE, "It is green.", 3, Scope(chat="c"), ASSISTANT)])
    spy = mocker.spy(search, "from_row")

    assert entries_read(range(10, 40)) == entries_read(range(40, 400))
