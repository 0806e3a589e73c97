"""The overview's cards for delivery and for other machines."""

from support.fake_honcho import FakeHoncho


def test_a_change_that_waits_for_an_earlier_server_is_shown_and_can_be_moved(rig, ask, honcho):
    with FakeHoncho() as old:
        rig.connect(old)
        note = rig.memory.remember(rig.caller(), "The kiln is gas fired").note
        rig.sync()
    rig.memory.edits.pin(rig.caller(), note.key, True)
    rig.connect(honcho)
    rig.sync(0)

    page = ask("overview")
    assert ("1 change to send" in page, old.url in page, honcho.saw("kiln")) == (True, True, False)

    rig.memory.backlog.move()
    rig.sync()
    assert ("to send" in ask("overview"), honcho.saw("kiln")) == (False, True)
