"""The pages by subject, and the corrections, in the dashboard."""

import pytest

from support.writing import add, write_up


@pytest.mark.parametrize(("verdict", "left"), [("accept", "<b>No</b> allergies"), ("reject", "I am vegan")])
def test_a_correction_waits_until_it_is_settled(rig, ask, verdict, left):
    ask("note-add", text="I am vegan")
    rig.tool("remember", {"text": "<b>No</b> allergies", "replaces": "vegan"})

    page = ask("memory")
    assert all(part in page for part in ("Waiting for you", "saved by the agent", "I am vegan"))
    assert "<b>No" not in page
    assert "saved by the agent" in ask("results", words="allergies")

    page = ask("note-act", key=ask.values(page, "key")[0], action=verdict)
    assert ask.texts_in(page) == [left]
    assert "no correction" in ask.refused("note-act", key="gone", action=verdict)


def test_a_subject_has_a_page_that_can_be_added_to_renamed_undone_and_forgotten(rig, ask):
    rig.say("Rex is a beagle. Paid 40 and 25 for his food. Vet in 2099.")
    food = {"type": "amount", "unit": "EUR", "labels": ["<i>food"], "subject": "<b>Rex"}
    write_up(
        rig,
        add("Rex is a beagle", "Rex is a beagle.", subject="<b>Rex"),
        add("Paid 40", "Paid 40.", value=40, on="2026-01-05", **food),
        add("and 25", "Paid 25.", value=25, on="2026-01-20", **food),
        add("Vet", "Vet on 3 May 2099.", type="event", on="2099-05-03", subject="<b>Rex"),
    )

    own = ask("memory")
    assert ask.texts_in(own) == []
    assert all(part in own for part in ("Vet on 3 May", "by week: 65 EUR; 5 Jan: 40 EUR; 19 Jan: 25 EUR"))
    assert "<b>Rex" not in own
    assert "<i>" not in own
    assert "Likes carrots" in ask.texts("note-add", subject="<b>Rex", text="Likes carrots")
    assert len(ask.texts("subject-rename", subject="<b>Rex", name="Dog")) == 5

    key = ask.key_of("beagle", kind="note")
    assert "Undone" in ask("note-line", action="undo", key=key)
    assert "no current note" in ask.refused("note-line", action="undo", key=key)
    assert "Bring back" in ask("history", subject="Dog")
    assert "Rex is a beagle." in ask.texts("note-act", action="restore", key=key, subject="Dog")
    ask("entry-save", key=key, text="Rex is a beagle.", filed_under="you")
    assert ask.texts("memory") == ["Rex is a beagle."]
    assert "Likes carrots" in ask("forget-ask", what="subject", subject="Dog")
