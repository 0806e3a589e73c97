"""The cache of what Honcho knows, look-ups, and the connection test."""

import threading

import pytest

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.remote import probe
from support.rig import eventually


@pytest.fixture
def rig(rig, honcho):
    rig.connect(honcho)
    return rig


def fetches(server):
    return len([request for request in server.requests if request.path.endswith("/context")])


@pytest.mark.parametrize(
    ("line", "note", "is_shown"),
    [
        ("Name: Ada", "Ada's dog is Rex", True),
        ("Allergy: sesame", "Sesame Street is on at six", True),
        ("Dog: Rex", "Ada's dog is Rex", False),
        ("VEGAN", "Vegan", False),
    ],
)
def test_one_shared_word_does_not_hide_a_line_of_the_card(rig, honcho, line, note, is_shown):
    honcho.set_card([line])
    rig.memory.remember(rig.caller(), note)

    assert (line in rig.briefing()) == is_shown


def test_a_stale_profile_is_served_while_one_refresh_runs(rig, honcho):
    honcho.set_card(["Lives in Ghent"])
    assert "Ghent" in rig.briefing()
    honcho.set_card(["Lives in Porto"])
    assert "Ghent" in rig.briefing()
    assert fetches(honcho) == 1

    rig.now += 121
    gate = threading.Event()
    honcho.fault = lambda request: gate.wait(20) and None
    assert all("Ghent" in rig.memory.reader.briefing(rig.caller(f"c{n}")).text for n in range(5))
    refresh = rig.memory.warm(rig.caller())
    gate.set()
    refresh.result(20)

    assert "Porto" in rig.briefing()
    assert fetches(honcho) == 2


def test_a_refresh_is_due_every_thirty_messages(rig, honcho):
    rig.configure(cache_ttl=3600)
    rig.briefing()
    for _ in range(29):
        rig.say("hello")
    assert rig.memory.warm(rig.caller()) is None
    rig.say("hello")
    rig.memory.warm(rig.caller()).result(20)
    assert fetches(honcho) == 2


def test_the_last_good_profile_survives_a_restart_and_an_outage(rig, honcho):
    honcho.set_card(["Lives in Ghent"])
    rig.briefing()
    honcho.stop()
    rig.restart()

    loaded = rig.memory.reader.load(rig.caller(), fresh=True)

    assert "Ghent" in loaded.block.text
    assert "Honcho is down" in loaded.trouble


def test_a_corrected_note_leaves_the_cached_profile_and_the_card_stays(rig, honcho):
    honcho.set_card(["Lives in Ghent"])
    rig.memory.remember(rig.caller(), "We deploy on Fridays")
    rig.sync()
    rig.briefing()

    rig.memory.remember(rig.caller(), "We deploy on Tuesdays", replaces="Fridays")

    for _ in ("before Honcho knows", "after"):
        assert "Fridays" not in rig.briefing()
        assert "Ghent" in rig.briefing()
        rig.sync()


def test_a_large_profile_is_trimmed_to_whole_items_and_keeps_the_card(rig, honcho):
    card = [f"Card line {n}: something worth knowing" for n in range(5)]
    honcho.set_card(card)
    for n in range(60):
        honcho.conclude(f"Conclusion {n} " + "with many words " * 50 + "END")
    rig.configure(context_tokens=600)

    text = rig.briefing()

    assert tokens.count(text) <= 600
    assert all(line in text for line in card)
    assert text.count("Conclusion ") == text.count("END") > 0
    assert "left out" in text


def test_other_machines_and_conclusions_join_recall_once_each(rig, any_honcho):
    rig.connect(any_honcho)
    for _ in range(2):
        any_honcho.write(
            "elsewhere", "user", "The kiln runs at 1240 degrees.", hm_key="k1", hm_origin="laptop"
        )
    any_honcho.write("theirs", "telegram-1", "The kiln runs at 900 degrees.", hm_about="telegram-1")
    any_honcho.conclude("Fires the kiln on Sundays")

    text = rig.recall("When and how hot do I run the kiln?")

    assert text.count("1240") == 1
    assert "Sundays" in text
    assert "900" not in text


def test_honchos_hits_must_pass_the_relevance_floor(rig, honcho):
    honcho.write("elsewhere", "user", "My lucky number is 17.")
    honcho.conclude("Has the lucky number 17")

    assert rig.recall("Write a CSV parser in Python") == ""
    assert any(request.path.endswith("/search") for request in honcho.requests)


def test_a_huge_prompt_becomes_a_short_redacted_query(rig, honcho):
    rig.recall("deploy failed with sk-abcdefghijklmnop1234567890 " + "traceback line " * 14_000)

    (search,) = [request for request in honcho.requests if request.path.endswith("/search")]
    assert len(search.body["query"]) <= 2_000
    assert not honcho.saw("sk-abcdefghijklmnop")


def test_no_turn_waits_once_honcho_is_known_to_be_down_or_late(rig, honcho):
    def look_up():
        return rig.memory.reader.look_up(rig.caller(), "kiln temperature")

    gate = threading.Event()
    honcho.fault = lambda request: gate.wait(20) and 503
    first = look_up()
    assert first.is_worth_waiting
    eventually(lambda: len(honcho.requests) == 2)
    rig.now += 3
    assert look_up().answers == ()

    gate.set()
    eventually(lambda: all(answer.done() for answer in first.answers))
    assert look_up().answers == ()

    honcho.mend()
    rig.now += 60
    trial = look_up()
    assert not trial.is_worth_waiting
    eventually(lambda: all(answer.done() for answer in trial.answers))
    assert look_up().is_worth_waiting


def test_failing_search_stops_neither_delivery_nor_embedded_recall(rig, honcho):
    honcho.fault = lambda request: 500 if request.path.endswith(("/search", "/query")) else None
    rig.say("The release is called Juniper.")

    assert "Juniper" in rig.recall("What is the release called?")
    assert rig.sync(0).uploaded == 1
    assert rig.notices == []


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        (None, "ok", "Connected"),
        (401, "refused", "refused the key"),
        (402, "refused", "payment"),
        ("hang", "timeout", "did not answer"),
        ("html", "wrong-address", "other than Honcho"),
        (503, "failing", "HTTP 503"),
        ("cold", "refused", "resume it"),
        ("stopped", "wrong-address", "host.docker.internal"),
    ],
)
def test_the_connection_test_tells_outcomes_apart(honcho, fault, kind, words):
    honcho.fault = lambda request: fault
    if fault == "stopped":
        honcho.stop()

    verdict = probe.check(honcho.url, "w", "key", timeout=0.3 if fault == "hang" else 20)

    assert verdict.kind == kind
    assert words in verdict.text
