"""A project that is isolated later, or no longer, feeds the shared workspace nothing that it should not."""

from honcho_memory.helpers.work.handoffs import Change


def places_of(rig, text):
    query = (
        "SELECT DISTINCT workspace FROM outbox JOIN destinations AS d ON d.id = destination"
        f" JOIN entries USING (key) WHERE state = 'sent' AND text LIKE '%{text}%'"
    )
    return [name.partition("--")[2] for name in rig.rows(query)]


def test_what_still_waits_when_a_project_is_isolated_goes_to_its_own_workspace(rig, honcho):
    rig.connect(honcho)
    rig.say("hello")
    rig.sync()
    rig.say("The compound is toxic.", "c2", project="lab")
    rig.configure("lab", isolated=True)

    assert rig.sync().waiting == 0
    assert places_of(rig, "toxic") == ["lab"]


def test_a_handoff_from_a_time_of_isolation_stays_in_that_workspace(rig, honcho):
    rig.connect(honcho)
    rig.configure("lab", isolated=True)
    rig.memory.work.begin_handoff(rig.caller(project="lab"), Change("Test the toxic compound"))
    rig.sync()
    rig.configure("lab", isolated=False)

    rig.memory.work.update_handoff(rig.caller(project="lab"), "", Change(checkpoint="Half done"))
    rig.sync()

    assert places_of(rig, "toxic") == ["lab"]


def test_the_briefing_lacks_what_honcho_concluded_in_a_project_that_is_isolated_now(rig, honcho):
    rig.connect(honcho)
    rig.say("The ferry leaves at noon.")
    rig.say("The compound is toxic.", "c2", project="lab")
    rig.sync()
    honcho.conclude("Takes a ferry", session="chat-c1")
    honcho.conclude("Handles a toxic compound", session="chat-c2")
    assert "toxic" in rig.briefing()

    rig.configure("lab", isolated=True)
    rig.memory.upkeep.run_now()

    assert "toxic" not in rig.memory.reader.briefing(rig.caller("new")).text
    assert [text in rig.briefing() for text in ("Takes a ferry", "toxic")] == [True, False]
