"""What the plugin counts on, asked of both the stand-in and the real server."""

import time
from contextlib import closing

import pytest

from honcho_memory.helpers.remote import errors, wire
from honcho_memory.helpers.remote.errors import RemoteError
from honcho_memory.helpers.remote.gateway import Gateway
from honcho_memory.helpers.store.identity import Identity
from support.rig import eventually


@pytest.fixture
def gateway(any_honcho):
    with closing(Gateway(any_honcho.url, any_honcho.workspace, "", 30)) as made:
        yield made


def message(text, key="", peer="user", when=None, **metadata):
    return wire.Message(peer, text, when or time.time(), {wire.KEY: key, **metadata})


def test_messages_keep_their_order_and_are_found_by_key(gateway):
    gateway.add_messages("s", [message(f"m{n}", f"k{n}", when=1e9 - n) for n in range(100)])
    gateway.add_messages("s", [message("last", "k100")])

    assert [found.text for found in gateway.messages("s")] == [*(f"m{n}" for n in range(100)), "last"]
    assert [(found.key, found.time) for found in gateway.messages("s", ["k7", "absent"])] == [("k7", 1e9 - 7)]
    assert gateway.messages("no-such-session", ["k7"]) == []


def test_writing_twice_stores_twice(gateway):
    for _ in range(2):
        gateway.add_messages("s", [message("again", "k")])
    assert len(gateway.messages("s")) == 2


@pytest.mark.parametrize(
    ("text", "status", "index"),
    [("x " * 12_501, 422, 1), ("<|endoftext|>", 422, 1), ("<|fim_prefix|>", 500, None)],
    ids=["long", "endoftext", "fim"],
)
def test_a_bad_message_fails_its_whole_batch_until_made_acceptable(gateway, text, status, index):
    with pytest.raises(RemoteError) as raised:
        gateway.add_messages("s", [message("good"), message(text)])
    assert (raised.value.kind, raised.value.status, raised.value.bad_index) == (errors.REFUSED, status, index)
    assert gateway.messages("s") == []

    gateway.add_messages("s", [message(part) for part in wire.split(text)])
    assert "".join(found.text for found in gateway.messages("s")).replace("\u200b", "") == text


def test_search_has_no_floor_and_keeps_to_one_person_and_other_machines(gateway):
    gateway.add_messages(
        "s",
        [
            message("bees here", hm_origin="this"),
            message("bees there", hm_origin="that"),
            message("bees by another tool"),
            message("bees answered", peer="agent", hm_about="user"),
            message("bees of a stranger", peer="stranger", hm_about="stranger"),
            message("bees answered to a stranger", peer="agent", hm_about="stranger"),
        ],
    )

    def found(query):
        return {
            hit.text
            for hit in gateway.search(query, "user", 10, not_from=Identity("this", 0, 0, ()), session="")
        }

    assert found("bees") == {"bees there", "bees by another tool", "bees answered"}
    assert eventually(lambda: found("zzqx"))


def test_an_unknown_peer_or_session_reads_as_empty(gateway):
    assert gateway.profile("nobody", 10) == ([], [])
    assert gateway.query_conclusions("tea", "nobody", 5, "") == []
    assert gateway.summary("nothing") == ""
    assert gateway.sessions_of("nobody") == []


def test_conclusions_and_the_card_are_written_read_and_deleted(gateway):
    gateway.prepare_peer("user")
    gateway.add_conclusion("user", "Drinks green tea")
    gateway.set_card("user", ["Name: Ada"])

    card, conclusions = gateway.profile("user", 10)
    assert (card, [item.text for item in conclusions]) == (["Name: Ada"], ["Drinks green tea"])
    (found,) = gateway.conclusions(observed_id="user", content="Drinks green tea")
    assert gateway.query_conclusions("tea", "user", 5, "") == [found]

    gateway.delete_conclusion("user", found.id)
    gateway.set_card("user", [])
    assert gateway.profile("user", 10) == ([], [])


def test_a_deleted_session_goes_in_its_own_time(gateway):
    gateway.add_messages("s", [message("soon gone")])
    assert gateway.sessions_of("user") == ["s"]

    gateway.delete_session("s")
    gateway.delete_session("s")

    assert gateway.latest_sessions(1) == ([], 0)
    assert eventually(lambda: gateway.messages("s") == [], 90)
    assert eventually(lambda: gateway.sessions_of("user") == [])


def test_the_probe_leaves_no_session(gateway, any_honcho):
    gateway.try_writing("agent-zero", time.time())
    assert any_honcho.sessions() == set()


def test_a_wrong_path_is_not_a_missing_session(any_honcho):
    with (
        closing(Gateway(f"{any_honcho.url}/v3", "w", "", 30)) as gateway,
        pytest.raises(RemoteError) as raised,
    ):
        gateway.queue_status()
    assert raised.value.kind == errors.WRONG_ADDRESS
