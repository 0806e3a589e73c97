"""The agent's corrections in the dashboard."""

import pytest


@pytest.mark.parametrize(("verdict", "left"), [("accept", "<b>No</b> allergies"), ("reject", "I am vegan")])
def test_a_correction_waits_until_it_is_settled(rig, ask, verdict, left):
    ask("note-add", text="I am vegan")
    rig.tool("remember", {"text": "<b>No</b> allergies", "replaces": "vegan"})

    page = ask("memory")
    assert all(part in page for part in ("Waiting for you", "saved by the agent", "I am vegan"))
    assert "<b>No" not in page
    assert "saved by the agent" in ask("results", words="allergies")

    page = ask("note-settle", key=ask.values(page, "key")[0], verdict=verdict)
    assert ask.texts_in(page) == [left]
    assert "no correction" in ask.refused("note-settle", key="gone", verdict=verdict)
