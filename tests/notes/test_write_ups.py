from honcho_memory.helpers.base.model import NOTE
from honcho_memory.helpers.notes.note import Note
from honcho_memory.helpers.store import queries, written
from honcho_memory.helpers.store.search import Search
from honcho_memory.helpers.store.terms import terms
from support.writing import add, end, replace, write_up


def current(rig, kind=NOTE, **origin):
    store = rig.memory._store
    with store.reading() as db:
        return queries.select(db, store.view(rig.caller("", **origin).scope), kind=kind, order="latest")[::-1]


def texts(rig, **origin):
    return [note.text for note in current(rig, **origin)]


def test_a_note_gets_its_fields_and_is_found_by_its_cues(rig):
    rig.say("My sister Dana has been sober for two years")
    rig.say("Good for her.", role="assistant")
    rig.say("Always answer briefly", "c2")
    rig.memory.upkeep.settle()
    fields = {"subject": "Dana", "names": ["sister"], "cues": "wine toast"}

    write_up(
        rig,
        add("Dana has been sober", "Dana is sober.", **fields),
        add("answer briefly", "Answer briefly.", type="rule", always=True),
        chats=[{"about": "Dana's sobriety", "open": "Buy a gift"}],
    )

    assert texts(rig) == ["Dana is sober.", "Answer briefly."]
    note = current(rig)[0]
    assert Note.of(note) == Note(
        subject="Dana", names=("sister",), cues=("wine", "toast"), quote="Dana has been sober"
    )
    with rig.memory._store.reading() as db:
        search = Search(db, rig.memory._store.view(note.scope))
        assert [each.entry for each in search.passages(search.holding(terms("wine sister"), 9))] == [note]
        assert written.noted(db, [*note.sources, "other"]) == set(note.sources)
    assert not write_up(rig).asked


def test_a_change_replaces_or_ends_a_note(rig):
    rig.say("I take 50 mg of sertraline, and no emojis please")
    write_up(rig, add("50 mg", "Takes 50 mg of sertraline."), add("no emojis", "Use no emojis.", type="rule"))
    rig.say("the doctor doubled it. actually emojis are fine now", "c2")

    model = write_up(
        rig, replace("50 mg", "doubled it", "Takes 100 mg of sertraline."), end("emojis", "emojis are fine")
    )

    assert texts(rig) == ["Takes 100 mg of sertraline."]
    assert len(current(rig)[0].sources) == 2
    assert [applied.did for applied in model.results[-1].applied] == ["replace", "end"]
