"""Two machines change one thing while apart."""

import pytest

from honcho_memory.helpers.sync import merging
from support.rig import in_step


@pytest.fixture
def note(a, b):
    made = a.memory.remember(a.caller(), "The day rate is 640 euro").note
    in_step(a, b)
    return made


def known(machine):
    found = [each for group in machine.memory.about(machine.caller()).values() for each in group]
    return [(each.note.text, sorted(old.text for old in each.replaced)) for each in found]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_edits_the_later_wins_and_the_other_is_history(a, b, note, order):
    a.memory.edits.reword(a.caller(), note.key, "The day rate is 700 euro")
    b.memory.edits.reword(b.caller(), note.key, "The day rate is 720 euro")
    in_step(*(a, b)[::order])
    assert known(a) == [("The day rate is 720 euro", ["The day rate is 700 euro"])]


def test_of_two_replacements_one_is_current(a, b, note):
    a.memory.remember(a.caller(), "The day rate is 700 euro", replaces=note.key)
    b.pause(60)
    b.memory.remember(b.caller(), "The day rate is 720 euro", replaces=note.key)
    in_step(a, b)
    assert known(a) == [
        ("The day rate is 720 euro", ["The day rate is 640 euro", "The day rate is 700 euro"])
    ]


def test_two_revisions_that_are_written_at_once_are_both_kept(a, b, note, server):
    a.memory.edits.pin(a.caller(), note.key, True)
    b.memory.edits.reword(b.caller(), note.key, "The day rate is 720 euro")

    def overtake(request):
        if b"hm_entry" in request.raw and request.path.endswith("/messages"):
            server.mend()
            b.sync()

    server.fault = overtake
    in_step(a, b)
    assert (known(a), b.data_of(note)["pinned"]) == ([("The day rate is 720 euro", [])], True)
    assert "640 euro" not in str(server.space.sessions)


@pytest.mark.parametrize("order", [1, -1])
def test_a_forget_beats_an_edit(a, b, note, server, order):
    a.forget("entry", note.key)
    b.memory.edits.reword(b.caller(), note.key, "The day rate is 720 euro")
    in_step(*(a, b)[::order])
    assert (a.texts(), server.conclusions()) == ([], [])
    assert "euro" not in str(server.space.sessions)
    assert [a.holds_bytes("euro"), b.holds_bytes("euro")] == [False, False]


def test_two_lessons_with_one_id_are_both_kept_and_an_open_chat_cites_its_own(a, b):
    a.memory.work.add_lesson(a.caller(project="site"), "Cache - clear it after a deploy")
    b.pause(60)
    own = b.memory.work.add_lesson(caller := b.caller(project="site"), "Ports - staging is on 8080").lesson
    in_step(a, b)

    b.memory.work.pending.settle(
        b.memory.work.pending.add_answer(caller, "By [L001] I did.", "go", ["L001", own.entry.key], "t")
    )
    in_step(b, a)

    lessons = a.memory.work.lessons(a.caller(project="site"))
    assert {(each.id, each.title, each.uses) for each in lessons} == {
        ("L001", "Cache", 0),
        ("L002", "Ports", 1),
    }


def test_what_is_said_on_both_is_one_note_and_a_change_stands_beside_the_old(a, b):
    for machine in (a, b):
        machine.say("I am a vegetarian.", f"on-{machine.root.name}")
    a.say("I live in Leeds.", "a2")
    b.pause(600)
    b.say("I moved to York, so I live in York now.", "b2")
    in_step(a, b)
    assert sorted(text for text, _ in known(a)) == [
        "I am a vegetarian.",
        "I live in Leeds.",
        "I moved to York, so I live in York now.",
    ]


def test_an_edited_message_is_the_new_one_everywhere_and_its_echo_is_outdated(a, b, join):
    a.say("The database listens on port 5544")
    a.say("Noted, 5544 for the database.", role="assistant")
    in_step(a, b)
    b.memory.edits.reword(
        b.caller(), b.rows("SELECT key FROM entries")[0], "The database listens on port 6655"
    )
    in_step(b, a, third := join())
    assert "6655" in (recalled := third.recall("which port does the database listen on?"))
    assert "5544" not in recalled


def test_a_copy_from_an_export_follows_the_log_and_doubles_nothing(a, b, join, note):
    a.memory.transfer.export(a.root / "export.jsonl")
    a.memory.edits.reword(a.caller(), note.key, "The day rate is 720 euro")
    a.sync()
    third = join()
    third.take(a.root / "export.jsonl")
    in_step(third, a, b)
    assert known(a) == [("The day rate is 720 euro", [])]


def test_a_damaged_store_gets_back_what_is_shared(a, b, note):
    b.memory.backups.make()
    b.say("said later")
    b.memory.edits.pin(b.caller(), note.key, True)
    in_step(b, a)
    before = a.everything()
    (b.data / "memory.db").write_bytes(b"")
    b.memory.upkeep.run_now()
    in_step(b, a)
    assert a.everything() == before


def test_expiry_is_each_machines_own(a, b):
    a.say("I am a luthier.")
    in_step(a, b)
    a.configure(retention_days=1)
    a.pause(3 * 86_400)
    assert a.memory.forgetting.expire() == 1
    for machine in (a, b, a):
        machine.sync()
    assert (len(a.texts()), len(b.texts())) == (1, 2)


@pytest.mark.parametrize("is_mine_later", [True, False])
def test_fields_with_words_merge_by_their_digests(is_mine_later):
    def form(**data):
        return {"kind": "note", "text": "Has a dog.", "data": data}

    base = merging.outline(form(subject="Rex", quote="my dog", cues=["pet", "walk"]))
    mine = form(subject="Rover", quote="my dog", cues=["pet", "walk", "vet"])
    theirs = form(subject="Rex", cues=["pet", "lead"])

    merged, _ = merging.merge(base, mine, theirs, is_mine_later=is_mine_later)

    assert merged == form(subject="Rover", cues=["pet", "lead", "vet"])
