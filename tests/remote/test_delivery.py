import pytest

from honcho_memory.helpers.base.files import exclusively
from honcho_memory.helpers.remote import errors, wire
from honcho_memory.helpers.remote.errors import RemoteError
from honcho_memory.helpers.remote.links import Timeouts, back_off
from support.fake_honcho import FakeHoncho
from support.rig import Rig


@pytest.fixture
def rig(rig, honcho):
    rig.connect(honcho)
    return rig


def uploads(server):
    return [request for request in server.requests if request.is_upload]


def refusing(word, status):
    return lambda request: status if request.is_upload and word.encode() in request.raw else None


def test_a_turn_is_one_upload_and_the_agent_is_not_modelled(rig, honcho):
    rig.say("I keep bees.")
    rig.say("Noted, you keep bees.", role="assistant")

    assert rig.sync().uploaded == 2
    assert [(item["peer_id"], item["content"]) for item in honcho.messages("chat-c1")] == [
        ("user", "I keep bees."),
        ("agent-zero", "Noted, you keep bees."),
    ]
    assert len(uploads(honcho)) == 1
    assert honcho.space.peers == {"agent-zero": {"observe_me": False}, "user": {}, "honcho-memory-marker": {}}

    rig.configure(observe_agent=True)
    rig.say("Anything else?", role="assistant")
    rig.sync()
    assert honcho.space.peers["agent-zero"] == {"observe_me": True}


@pytest.mark.parametrize("fault", ["drop", "lose-reply", "html", 408, (429, 30), 500, 502, 503, 504])
def test_each_fault_ends_with_one_copy_and_a_repeated_word_with_two(rig, honcho, fault):
    honcho.fail_uploads(fault, fault)
    for text in ("yes", "yes", "done"):
        rig.say(text)

    counts = rig.sync()

    assert honcho.texts("chat-c1") == ["yes", "yes", "done"]
    assert (counts.queued, counts.uploaded, counts.rejected) == (0, 3, 0)
    assert honcho.sessions() == {"chat-c1"}
    assert rig.status().usage[0].tokens == 3


def test_after_a_time_out_it_waits_for_the_server_before_asking(tmp_path, honcho):
    with Rig(tmp_path / "other", Timeouts(write=0.3)) as rig:
        rig.connect(honcho, sync=False)
        rig.say("slow")
        honcho.fault = lambda request: "hang" if request.is_upload else None
        rig.sync(0)
        honcho.mend()
        asked = len(honcho.requests)

        rig.sync(10)
        assert len(honcho.requests) == asked
        honcho.answer(uploads(honcho)[0])

        assert rig.sync().uploaded == 1
        assert honcho.texts("chat-c1") == ["slow"]


def test_retry_after_is_waited_out(rig, honcho):
    honcho.fail_uploads((429, 120))
    rig.say("patience")

    assert rig.sync(119).queued == 1
    assert len(uploads(honcho)) == 1
    assert rig.sync(130).queued == 0


@pytest.mark.parametrize("status", [400, 403, 413, 422, 500])
def test_an_outages_queue_goes_in_order_and_the_refused_message_is_set_aside(rig, honcho, status):
    texts = [f"message {n}" for n in range(230)]
    texts[40], texts[150] = "long words " * 5_500, "poison"
    honcho.stop()
    for text in texts:
        rig.say(text)
    assert rig.sync(300).queued == 230

    honcho.start()
    honcho.fault = refusing("poison", status)
    counts = rig.sync()

    arrived = honcho.texts("chat-c1")
    assert arrived[:40] + ["".join(arrived[40:43])] + arrived[43:] == texts[:150] + texts[151:]  # noqa: RUF005
    assert max(len(request.body["messages"]) for request in uploads(honcho)) == 100
    assert (counts.queued, counts.rejected) == (0, 1)
    assert str(status) in rig.status().set_aside[0].reason
    assert honcho.sessions() == {"chat-c1"}
    assert [notice.split(":")[0].split(".")[0] for notice in rig.notices] == [
        "Honcho is down",
        "Honcho works again",
        f"Honcho refused a message (HTTP {status})",
    ]

    honcho.mend()
    rig.memory.retry(set_aside=True)
    assert rig.sync().rejected == 0
    assert honcho.texts("chat-c1").count("poison") == 1


@pytest.mark.parametrize("status", [400, 403, 404, 500, 503])
@pytest.mark.parametrize("writes_only", [True, False])
def test_no_outage_sets_a_message_aside(rig, honcho, status, writes_only):
    honcho.fault = lambda request: status if request.is_upload or not writes_only else None
    for n in range(3):
        rig.say(f"good {n}")

    assert rig.sync(1200).rejected == 0
    honcho.mend()

    assert rig.sync().uploaded == 3
    assert honcho.texts("chat-c1") == ["good 0", "good 1", "good 2"]


def test_a_failing_session_does_not_hold_up_another(rig, honcho):
    honcho.write("chat-c1", "user", "old")
    honcho.deletes_at_once = False
    honcho.call("DELETE", "/sessions/chat-c1")
    rig.say("waits")
    rig.say("goes", chat="c2")

    assert rig.sync(60).queued == 1
    assert honcho.texts("chat-c2") == ["goes"]
    honcho.finish_deleting()
    assert rig.sync().queued == 0


def test_text_that_honcho_would_refuse_is_made_acceptable(rig, any_honcho):
    rig.connect(any_honcho)
    rig.say("a\0b \ud83d <|fim_middle|> <|endofprompt|>")
    rig.say("x" * 24_000 + "\n" + "y " * 10_000)

    assert rig.sync().uploaded == 2
    first, *parts = any_honcho.texts("chat-c1")
    assert first.replace("\u200b", "") == "ab \ufffd <|fim_middle|> <|endofprompt|>"
    assert parts == ["x" * 24_000 + "\n", "y " * 10_000]


def test_a_message_larger_than_a_batch_resumes_where_it_stopped(rig, honcho):
    text = " ".join(f"w{n}" for n in range(150_000))
    honcho.fail_uploads(None, "lose-reply", 503)
    rig.say(text)

    assert rig.sync().uploaded == 1
    assert "".join(honcho.texts("chat-c1")) == text


def test_the_upload_limit_cuts_only_the_upload(rig, honcho):
    rig.configure(max_message_length=10)
    rig.say("0123456789 zeppelin")
    rig.sync()

    assert honcho.texts("chat-c1") == ["0123456789"]
    assert "zeppelin" in rig.recall("zeppelin")


def test_one_notice_per_change_with_the_number_waiting(rig, honcho):
    for status in (503, 503, 503, 401):
        honcho.fault = lambda request, status=status: status
        rig.say(f"during {status}")
        rig.sync(70)
    honcho.mend()
    rig.sync()

    down, refused, well = rig.notices
    assert "Honcho is down" in down
    assert "1 message." in down
    assert "refused the key" in refused
    assert "4 messages." in refused
    assert "works again" in well


@pytest.mark.parametrize("status", [401, 402])
def test_a_refused_key_pauses_delivery_until_it_changes(rig, honcho, status):
    honcho.fault = lambda request: None if "new-key" in request.headers["authorization"] else status
    rig.set_secrets(HONCHO_API_KEY="old-key")
    rig.say("waits")
    rig.sync(290)
    assert len(honcho.requests) == 1

    rig.set_secrets(HONCHO_API_KEY="new-key")

    assert rig.sync(5).uploaded == 1
    assert not rig.holds_bytes("old-key")


def test_a_retry_also_ends_the_wait_of_a_lane_that_failed_alone(rig, honcho):
    honcho.fault = lambda request: 500 if request.path.endswith("/conclusions") else None
    rig.memory.remember(rig.caller(), "A note")
    assert rig.sync(200).queued == 1
    honcho.mend()
    rig.pause(2)

    rig.memory.retry()

    assert rig.sync(0).uploaded == 1


def test_a_project_has_its_own_key(rig, honcho):
    rig.set_secrets(HONCHO_API_KEY="global-key")
    rig.set_secrets("client", HONCHO_API_KEY="project-key")
    rig.say("one")
    rig.say("two", chat="c2", project="client")
    rig.restart()
    rig.sync()

    assert [request.headers["authorization"] for request in uploads(honcho)] == [
        "Bearer global-key",
        "Bearer project-key",
    ]


def test_a_message_stays_bound_to_its_destination_and_a_new_key_to_its_own(rig, honcho, monkeypatch):
    rig.say("taken")
    rig.sync()
    rig.say("for the first server")
    with FakeHoncho() as second:
        rig.connect(second)
        monkeypatch.setenv("HONCHO_API_KEY", "key-of-the-second")
        rig.say("for the second server")
        rig.sync()

        assert second.texts("chat-c1") == ["for the second server"]
    assert honcho.texts("chat-c1") == ["taken", "for the first server"]
    assert not any("authorization" in request.headers for request in honcho.requests)


def test_what_was_meant_for_an_old_address_and_key_is_held_until_moved(rig, honcho):
    rig.set_secrets(HONCHO_API_KEY="first-key")
    rig.say("taken")
    rig.sync()
    honcho.requests.clear()
    rig.say("stranded")
    with FakeHoncho() as second:
        rig.connect(second)
        rig.set_secrets(HONCHO_API_KEY="second-key")
        assert rig.sync().queued == 1
        assert "have changed" in rig.status().held[0]

        rig.memory.backlog.move()

        assert rig.sync().queued == 0
        assert second.texts("chat-c1") == ["stranded"]
    assert honcho.requests == []


@pytest.mark.parametrize(
    "switch_off",
    [
        lambda rig: rig.configure(enabled=False),
        lambda rig: rig.configure(endpoint="embedded"),
        lambda rig: rig.configure(endpoint="self-hosted", url="not an address"),
        lambda rig: rig.configure(save_messages="perhaps"),
        lambda rig: (rig.plugin / ".toggle-0").touch(),
        lambda rig: (rig.plugin / "plugin.yaml").unlink(),
    ],
)
def test_nothing_leaves_once_the_user_says_so(rig, honcho, switch_off):
    rig.say("held")
    switch_off(rig)

    assert rig.sync().queued == 1
    assert honcho.requests == []


def test_the_backlog_waits_for_consent_and_is_priced_first(rig, honcho):
    rig.configure(endpoint="embedded")
    for _ in range(250):
        rig.say("hello world")
    rig.memory.remember(rig.caller(), "tea")
    rig.configure(endpoint="auto")
    assert rig.sync().uploaded == 0

    backlog = rig.status().backlog
    assert (backlog.entries, backlog.tokens, backlog.cost) == (251, 501, pytest.approx(501 * 2e-6))

    assert (rig.memory.backlog.queue(), rig.memory.backlog.queue()) == (251, 0)
    assert rig.sync().uploaded == 251
    assert len(uploads(honcho)) == 3
    assert honcho.conclusions() == ["tea"]


def test_a_note_becomes_one_conclusion_though_the_reply_is_lost(rig, honcho):
    lost = ["lose-reply"]
    honcho.fault = lambda request: lost.pop() if lost and request.path.endswith("/conclusions") else None
    rig.memory.remember(rig.caller(), "We deploy on Fridays.")

    assert rig.sync().uploaded == 1
    assert honcho.conclusions() == ["We deploy on Fridays."]

    rig.memory.remember(rig.caller(), "We deploy on Tuesdays.", replaces="fridays")
    rig.sync()
    assert honcho.conclusions() == ["We deploy on Tuesdays."]


def test_a_note_that_is_always_refused_holds_up_no_other(rig, honcho):
    honcho.fault = lambda request: 500 if b"poison" in request.raw else None
    for text in ("poison", "tea"):
        rig.memory.remember(rig.caller(), text)

    assert rig.sync(60).queued == 1
    assert honcho.conclusions() == ["tea"]


def test_the_cap_pauses_paid_calls_and_loses_nothing(rig, honcho):
    rig.configure(monthly_cap=0.025, price_per_million_tokens=1000)
    rig.say("ten " * 9)
    rig.sync()
    assert "Reasoned answer." in rig.tool("chat", {"query": "who am I?"})
    rig.say("ten " * 9)

    assert rig.sync().queued == 1
    assert "monthly cap" in rig.tool("chat", {"query": "who am I?"})
    (day,) = rig.status().usage
    assert (day.tokens, day.reasoning_calls, day.cost) == (10, 1, pytest.approx(0.02))
    assert len([notice for notice in rig.notices if "monthly cap" in notice]) == 1

    rig.now += 32 * 86_400
    assert rig.sync().uploaded == 2


def test_only_the_holder_of_the_lock_delivers(rig, honcho):
    rig.configure(sync=False)
    rig.say("once")
    with exclusively(rig.data / "delivery.lock"):
        assert rig.sync(10).queued == 1
        assert honcho.requests == []
    assert rig.sync().uploaded == 1


def test_an_unknown_key_in_the_servers_answers_stops_nothing(rig, honcho):
    honcho.unknown_keys = {"added_later": {"x": 1}}
    honcho.write("elsewhere", "user", "The kiln runs at 1240 degrees.")
    rig.say("hello")
    rig.say("hi", role="assistant")
    rig.memory.remember(rig.caller(), "tea")

    assert rig.sync().uploaded == 3
    assert "1240" in rig.recall("how hot does the kiln run?")


def test_status_tells_queued_uploaded_and_processed_apart(rig, honcho):
    rig.say("one")
    rig.sync()
    rig.say("two")
    honcho.pending_work = 7

    status = rig.status()

    assert (status.messages, status.queued, status.uploaded, status.processed, status.processing) == (
        2,
        1,
        1,
        1,
        7,
    )


def test_back_off_grows_is_bounded_and_has_jitter():
    down = RemoteError(errors.UNREACHABLE)
    assert [back_off(down, failures, 0) for failures in (1, 2, 3, 8, 10_000)] == [0.5, 1, 2, 30, 30]
    assert back_off(down, 3, 0.5) == 3


def test_honchos_account_of_a_peer_is_read_without_its_grounds():
    markdown = (
        "## Explicit Observations\n\n[2026-03-02 09:15:00] keeps bees\nin two hives\n\n"
        "## Deductive Observations\n\n[2026-03-03 10:00:00] owns a smoker\n   Premises:\n   - keeps bees\n\n"
        "## Inductive Observations\n\n **Pattern** [high]: likes the outdoors\n   **Type**: trait\n"
    )
    found = wire.parse_representation(markdown)
    assert [item.text for item in found] == ["keeps bees in two hives", "owns a smoker", "likes the outdoors"]
    assert found[0].time == 1772442900


def test_editing_a_lesson_in_the_backlog_uploads_nothing_and_leaves_no_old_words(rig, honcho):
    rig.configure(endpoint="embedded")
    rig.memory.work.add_lesson(rig.caller(), "Pets - feed the quokka")
    rig.configure(endpoint="auto")

    rig.memory.work.edit_lesson(rig.caller(), "S001", "Pets - feed the wombat")

    assert (rig.sync().uploaded, rig.status().backlog.entries) == (0, 1)
    assert not rig.holds_bytes("quokka")
