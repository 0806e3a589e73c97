"""Mistyped settings, keys that do not reach, the cloud's pauses, and a store that has moved."""

import os
import shutil
import socket

import pytest

from honcho_memory.helpers.services.status import held_lines
from support.fake_honcho import FakeHoncho
from support.faults import FaultyProxy
from support.rig import Rig


@pytest.fixture(params=["stand-in", "real"])
def keyed(request, rig):
    """A server with authentication on, and a key for `server.workspace` alone."""
    url, admin = os.environ.get("HONCHO_TEST_AUTH_URL"), os.environ.get("HONCHO_TEST_ADMIN_KEY")
    if request.param == "real" and not url:
        pytest.skip("HONCHO_TEST_AUTH_URL is not set")
    with FaultyProxy(url, admin) if request.param == "real" else FakeHoncho() as server:
        rig.set_secrets(HONCHO_API_KEY=server.workspace_key())
        rig.connect(server)
        yield server


@pytest.mark.parametrize("slip", ["url", "workspace"])
def test_what_waited_for_a_slip_follows_the_correction(rig, keyed, cli, slip):
    with FakeHoncho() as closed:
        wrong = {"url": closed.url, "workspace": "mistyped"}
    rig.configure(**{slip: wrong[slip]})
    rig.memory.remember(rig.caller(), "The day rate is 640")
    rig.say("hello")
    assert rig.sync(5).waiting == 2
    rig.connect(keyed)
    rig.say("again")
    assert (rig.status().queued, rig.status().backlog.entries) == (3, 0)

    assert cli("--data", rig.data, "sync").status == 0

    assert (keyed.conclusions(), keyed.texts("chat-c1")) == (["The day rate is 640"], ["hello", "again"])


def test_what_waits_for_a_place_that_was_in_use_is_held_until_it_is_moved(rig, honcho, cli):
    with FakeHoncho() as old:
        rig.connect(old)
        rig.say("one")
        rig.sync()
    rig.say("two")
    rig.connect(honcho)

    assert rig.sync(5).waiting == 1
    (held,) = rig.status().held
    assert all(part in held for part in (f"1 for {old.url}", "sync --move"))
    assert cli("--data", rig.data, "sync", "--move").status == 0

    assert (honcho.texts("chat-c1"), rig.status().backlog.entries) == (["two"], 1)


def test_an_isolated_project_that_the_key_does_not_cover_is_named(rig, keyed):
    rig.configure("vault", isolated=True)
    rig.say("sealed", "c2", project="vault")
    rig.say("open")

    assert rig.sync(5).waiting == 1

    assert keyed.texts("chat-c1") == ["open"]
    for told in (rig.notices, rig.status().held):
        assert ["isolated project “vault”. Give that project" in text for text in told] == [True]


def test_forgetting_everything_leaves_none_of_420_conclusions(rig, keyed):
    rig.say("hello")
    rig.sync()
    for start in range(0, 420, 100):
        batch = [f"fact {number}" for number in range(start, min(420, start + 100))]
        items = [{"content": text, "observer_id": "user", "observed_id": "user"} for text in batch]
        assert keyed.call("POST", "/conclusions", {"conclusions": items})[0] == 201

    rig.forget("all")

    assert rig.sync_in_real_time().waiting == 0
    assert not keyed.has_concluded("fact")


@pytest.mark.parametrize(
    ("fault", "told"), [(402, "credit"), ((429, 30), "fewer requests"), ("cold", "app.honcho.dev")]
)
def test_the_clouds_pauses_set_nothing_aside(rig, any_honcho, fault, told):
    rig.connect(any_honcho)
    any_honcho.fault = lambda request: fault
    rig.say("hello")
    rig.memory.remember(rig.caller(), "A note")

    assert (rig.sync(3_000).waiting, rig.sync(0).rejected) == (2, 0)
    assert all(told in text for text in (*rig.notices, held_lines(rig.memory)[0]))
    any_honcho.mend()

    assert (rig.sync().waiting, held_lines(rig.memory)) == (0, [])
    assert any_honcho.texts("chat-c1") == ["hello"]


def found(rig, words):
    return [
        entry.text
        for answer in rig.memory.reader.look_up(rig.caller("new"), words).answers[1:]
        for entry in answer.result()
    ]


def test_a_new_container_keeps_the_origin_and_a_copy_gets_its_own(rig, keyed, tmp_path, mocker):
    rig.configure(sync=False)
    rig.say("kiln one")
    rig.sync()
    mocker.patch.object(socket, "gethostname", return_value="another-container")
    rig.restart()
    shutil.copytree(rig.usr, tmp_path / "copy/usr")
    with Rig(tmp_path / "copy") as copy:
        for each, text in ((rig, "kiln two"), (copy, "kiln three")):
            each.memory.store.identity(each.now)
            each.say(text)
            each.sync()

        one, two, three = (message["metadata"]["hm_origin"] for message in keyed.messages("chat-c1"))
        assert one == two != three
        assert (found(rig, "kiln"), found(copy, "kiln")) == (["kiln three"], ["kiln two"])


def test_its_uploads_under_an_earlier_origin_do_not_crowd_out_other_machines(rig, keyed):
    for number in range(12):
        rig.say(f"kiln glaze {number}")
    rig.sync()
    (rig.data / "identity.json").unlink()
    keyed.write("elsewhere", "user", "a kiln is hot, says another machine")

    found(rig, "kiln glaze")

    assert found(rig, "kiln glaze") == ["a kiln is hot, says another machine"]
