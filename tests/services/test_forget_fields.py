"""Forgotten words leave a note's subject, labels and quote, as they leave its text."""

import pytest

from honcho_memory.helpers.base.model import NOTE
from support.writing import add, write_up


def say(rig, text):
    rig.say(text)
    return rig.rows("SELECT key FROM entries WHERE kind = 'message' ORDER BY id")[-1]


def forget(rig, words):
    rig.memory.store.snapshot("manual", rig.now)
    rig.forget("match", words)
    assert not rig.holds_bytes(words)


@pytest.mark.parametrize("field", [{"subject": "Quillon"}, {"names": ["Quillon"]}, {"labels": ["quillon"]}])
def test_a_note_that_is_only_filed_under_the_words_goes(rig, field):
    rig.store(NOTE, "Eats twice a day.", **field)
    rig.store(NOTE, "Likes tea.", subject="Dana")

    forget(rig, "Quillon")

    assert rig.texts() == ["Likes tea."]


def test_a_note_that_is_cut_loses_its_quote_and_cues(rig):
    said = "The kiln is in the shed. Quillon sleeps there."
    rig.store(NOTE, said, sources=[say(rig, said)], quote=said, cues=["Quillon"], author="drawn")

    forget(rig, "Quillon")

    assert rig.rows("SELECT text, author FROM entries WHERE kind = 'note'") == [
        ("The kiln is in the shed.", "drawn")
    ]


@pytest.mark.parametrize("quote", ["The kiln is in the shed. Quillon", "The kiln is in the shed."])
def test_a_note_that_stays_keeps_its_quote_only_if_its_message_does(rig, quote):
    source = say(rig, "The kiln is in the shed. Quillon sleeps all day.")
    note = rig.store(NOTE, "Has a kiln in the shed.", sources=[source], quote=quote)

    forget(rig, "Quillon")

    assert rig.data_of(note)["quote"] == ("" if "Quillon" in quote else quote)


@pytest.mark.parametrize("quote", ["the left one has torn cartilage", "me duele la rodilla izquierda"])
def test_a_note_in_other_words_than_its_message_goes_whole_with_its_sentence(rig, quote):
    rig.say(f"Order the slabs for Friday. {quote}")
    write_up(rig, add(quote, "Tore cartilage in the left knee; kneeling is very painful."))

    rig.forget("match", "my knee")

    assert rig.texts() == ["Order the slabs for Friday."]


def test_a_command_that_repeats_the_value_leaves_the_activity_log(rig):
    rig.say("My locker code is 4471.")
    for command in ("./open-door --pin-file pins 4471", "ls pins"):
        rig.now += 1
        rig.memory.work.log_activity(rig.caller(), "ran", command, "ok")

    rig.forget("match", "my locker code")

    assert rig.texts() == ["ls pins"]


def test_a_snapshot_loses_the_subject_that_a_note_had_then(rig):
    note = rig.store(NOTE, "Eats twice a day.", subject="Quillon")
    rig.say("Quillon is asleep.")
    rig.memory.store.snapshot("manual", rig.now)
    rig.memory.edits.move(rig.caller(), note.key, "Pets")

    forget(rig, "Quillon")

    assert rig.texts() == ["Eats twice a day."]
