"""A note's hidden fields follow its words, when the user corrects or forgets those."""

from datetime import datetime

import pytest

from honcho_memory.helpers.notes.note import Note
from support.writing import add, current, texts, write_up


def noted(rig, text, **fields):
    rig.now = datetime(2027, 3, 1, 8).timestamp()  # noqa: DTZ001
    rig.say("Here is something for the diary")
    write_up(rig, add("for the diary", text, **fields))
    return current(rig)[0]


@pytest.mark.parametrize(
    ("old", "new", "on"),
    [
        ("Dentist on 2027-03-09.", "Dentist on 2027-03-12.", "2027-03-12"),
        ("Dentist on 9 March 2027 at 10:30.", "Dentist on April 2nd at 11:00.", "2027-04-02"),
        ("Zahnarzt am 9. März.", "Zahnarzt am 12.03.2027.", "2027-03-12"),
        ("Dentista el 9 de marzo de 2027.", "Dentista el 9 de abril de 2027.", "2027-04-09"),
        ("Dentist on 9 March.", "Dentist on 20 December 2028.", "2028-12-20"),
        ("Dentist on 9 March.", "Dentist tomorrow.", "2027-03-02"),
        ("Dentist.", "Dentist on 12 March.", "2027-03-12"),
        ("Dentist on 9 March.", "Dentist Dr Ito on 9 March, paid on 1 March.", "2027-03-09"),
        ("Dentist on 9 March.", "Dentist, some time in spring.", ""),
        ("Dentysta jest 9 marca.", "Dentysta jest 9 kwietnia.", "2027-04-09"),
        ("Lääkäri on 9. maaliskuuta.", "Lääkäri on 9. huhtikuuta.", ""),
        ("Lääkäri on 9. maaliskuuta.", "Oikoja on 9. maaliskuuta.", "2027-03-09"),
        ("Dentysta jest 9 marca.", "Ortodonta jest 9 marca.", "2027-03-09"),
    ],
)
def test_a_corrected_note_has_its_new_day_or_none(rig, old, new, on):
    note = noted(rig, old, type="event", on="2027-03-09")

    rig.memory.edits.reword(rig.caller(), note.key, new)

    assert Note.of(current(rig)[0]).on == on


def test_a_moved_trip_leaves_its_old_days_on_the_agenda_and_keeps_its_cues(rig):
    days = {"on": "2027-03-09", "until": "2027-03-11"}
    note = noted(rig, "In Oslo from 9 March to 11 March.", type="event", cues="luggage march", **days)
    assert "Oslo" in rig.recall("what is on my calendar on 9 March?")

    rig.memory.edits.reword(rig.caller(), note.key, "In Oslo from 3 May to 6 May.")

    assert Note.of(current(rig)[0]) == Note("event", cues=("luggage",), on="2027-05-03", until="2027-05-06")
    assert "03-09" not in rig.briefing() + rig.recall("what is coming up?")
    assert "Oslo" in rig.recall("what is on my calendar on 3 May?")


def test_a_corrected_day_is_not_taken_for_the_amount(rig):
    note = noted(rig, "Ran 9 km on 2 February.", type="amount", value=9, on="2027-02-02")

    rig.memory.edits.reword(rig.caller(), note.key, "Ran 12 km on 9 February.")

    assert (Note.of(current(rig)[0]).value, Note.of(current(rig)[0]).on) == (12, "2027-02-09")


def test_a_word_that_is_only_a_cue_is_listed_and_forgotten_and_the_note_stays(rig):
    note = noted(rig, "Keeps a small marsupial.", cues="Quokkas feeding")

    assert rig.forget("match", "my quokka").forgotten == 1

    assert current(rig)[0].data == note.data | {"cues": ["feeding"]}
    assert (texts(rig), rig.holds_bytes("quokka")) == ([note.text], False)
    assert "marsupial" in rig.recall("feeding")


def test_a_note_that_outlives_a_forgotten_chat_loses_the_cues_from_it(rig):
    rig.say("I am vegan. Quokka talked me into it")
    write_up(rig, add("I am vegan", "Is vegan.", cues="quokka recipe"))
    rig.say("As I said, I am vegan", "c2")
    write_up(rig, {"do": "confirm", "note": "vegan", "quote": "I am vegan"})

    rig.forget("chat", "c1")

    assert (Note.of(current(rig)[0]).cues, rig.holds_bytes("quokka")) == (("recipe",), False)
