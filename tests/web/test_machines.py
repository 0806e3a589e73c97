"""The overview's cards for delivery and for other machines."""

from honcho_memory.helpers.services.status import status_of
from support.fake_honcho import FakeHoncho
from support.rig import eventually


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


def test_memory_is_no_longer_called_empty_once_entries_come(rig, ask):
    assert "Memory is empty" in ask("flow")
    rig.say("Plan the kiln")
    assert "Memory is empty" not in ask("flow")


def test_a_machine_that_has_written_nothing_lists_the_other(rig, ask, honcho, make_machine):
    other = make_machine()
    other.connect(honcho, machine_name="laptop")
    other.memory.remember(other.caller(), "The kiln is gas fired")
    other.sync()
    rig.connect(honcho)
    ask("sync")
    eventually(lambda: "laptop, last heard from" in ask("flow"))
    assert "other machines forget it too" in str(rig.forget("match", "kiln"))


def test_nothing_new_is_said_only_by_a_honcho_that_answers(rig, ask, honcho):
    rig.connect(honcho)
    ask("sync")
    eventually(lambda: "Nothing new has come" in ask("flow"))
    honcho.stop()
    eventually(lambda: "Nothing new has come" not in ask("flow"))
    assert "Nothing new has come" not in ask("transfer")
    ask("sync")
    eventually(lambda: "Nothing could be taken in" in ask("flow"))
    rig.configure(url="")
    assert "Your other machines" not in ask("flow")


def test_a_double_click_uploads_once_at_a_price_that_is_not_nothing(rig, ask, honcho):
    rig.say("kiln")
    rig.tend()
    rig.connect(honcho)
    page = eventually(lambda: "Upload for" in (html := ask("flow")) and html)
    assert "Upload for about $0.0001" in page

    for _ in range(2):
        ask("backlog-upload", quote=ask.values(page, "quote")[0])

    eventually(lambda: "Uploading: 0 of 1" in ask("flow"))
    assert rig.sync().uploaded == 1


def test_what_was_uploaded_is_not_offered_to_a_mistyped_address(rig, ask, honcho):
    rig.connect(honcho)
    rig.say("kiln")
    rig.sync()
    with FakeHoncho() as other:
        other.stop()
        rig.configure(url=other.url)
        page = eventually(lambda: "1 entry went to an earlier address" in (html := ask("flow")) and html)
        assert "Backlog" not in dict(status_of(rig.memory, rig.caller()).rows())
    assert "Upload for" not in page
