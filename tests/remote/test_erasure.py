"""What a forget does in Honcho, on one machine and on several."""

import json
from datetime import datetime

import pytest

from honcho_memory.helpers.services.forgetting import Target
from honcho_memory.helpers.store import forgotten, outbox, state
from support.rig import eventually, in_step

SECRET = "The alarm code is quokka"


@pytest.fixture
def join(make_machine):
    def make(server, **settings):
        machine = make_machine()
        machine.connect(server, **settings)
        return machine

    return make


@pytest.fixture
def a(join, honcho):
    """A machine whose chat has a secret between two other messages, all delivered."""
    machine = join(honcho)
    for text in ("one", SECRET, "three"):
        machine.say(text)
    machine.sync()
    return machine


def key_of(machine, text):
    return machine.rows(f"SELECT key FROM entries WHERE text = '{text}' AND kind = 'message'")[0]


def forget(machine, text=SECRET):
    return machine.forget("entry", key_of(machine, text))


def said(machine):
    return machine.rows("SELECT text FROM entries WHERE kind = 'message' ORDER BY time")


def is_deletion(request):
    return request.method == "DELETE" and request.path.endswith("/sessions/chat-c1")


def deletions(server):
    return sum(map(is_deletion, server.requests))


def holds(honcho, text):
    return text in json.dumps([honcho.space.sessions, honcho.space.conclusions, honcho.space.cards])


def infer(honcho, text, **fields):
    """Add a conclusion that Honcho has drawn across sessions."""
    honcho.conclude(text)
    honcho.space.conclusions[-1] |= {"level": "inductive", **fields}


def let_reason(server):
    """Wait until a real server has drawn its own conclusions."""
    units = ("pending_work_units", "in_progress_work_units")
    eventually(lambda: not any(map(server.call("GET", "/queue/status")[1].get, units)), 120)


def run_until(machine, check):
    for _ in range(100):
        if check():
            return
        machine.pause(machine.memory.delivery.step() or 0)
    raise AssertionError("it did not happen")


def test_a_forget_takes_one_message_and_its_paraphrase_and_nothing_else(join, any_honcho):
    server = any_honcho
    a, b = join(server), join(server)
    a.say("one")
    a.say(SECRET)
    a.sync()
    server.write("chat-c1", "user", "from another tool", tool={"name": "x", "runs": [1, 2]})
    server.call("POST", "/sessions", {"id": "chat-c1", "metadata": {"title": "Shop"}})
    b.say("from the desk")
    b.sync()
    b.pull()
    let_reason(server)
    server.conclude("guards the premises with a marsupial's name", session="chat-c1")
    server.conclude("written by another tool")
    before = [each for each in server.messages("chat-c1") if each["content"] != SECRET]

    forget(a)
    a.say("said afterwards")
    for machine in (a, b, a):
        assert machine.sync_in_real_time().waiting == 0
    b.pull()

    let_reason(server)
    *after, last = server.messages("chat-c1")
    for old, new in zip(before, after, strict=True):
        assert all(old[name] == new[name] for name in ("content", "peer_id"))
        assert datetime.fromisoformat(old["created_at"]) == datetime.fromisoformat(new["created_at"])
        assert old["metadata"].items() <= new["metadata"].items()
    assert last["content"] == "said afterwards"
    assert server.call("POST", "/sessions/list", {"filters": {"id": "chat-c1"}})[1]["items"][0][
        "metadata"
    ] == {"title": "Shop"}
    assert not any(server.has_concluded(word) for word in ("marsupial", "quokka"))
    assert sorted(said(b)) == ["from another tool", "from the desk", "one", "said afterwards"]
    assert server.conclusions() == ["written by another tool"]
    assert not a.holds_bytes("from another tool")
    assert (deletions(server), a.status().remains) == (1, [])
    assert eventually(
        lambda: not any("held" in each["id"] for each in server._listed("/sessions/list", None))
    )


def test_the_cost_is_estimated_and_several_forgets_pay_it_once(a, honcho):
    a.configure(price_per_million_tokens=1000)
    a.say("four")
    a.sync()
    one, whole = (Target("entry", key_of(a, SECRET)), Target("chat", "c1"))
    assert "about 3 tokens, or $0.0030" in "".join(a.memory.forgetting.plan(a.caller(), one).notes)
    assert "uploaded" not in "".join(a.memory.forgetting.plan(a.caller(), whole).notes)
    a.configure(monthly_cap=1000)
    assert "even at your monthly cap" in "".join(a.memory.forgetting.plan(a.caller(), one).notes)
    paid = a.rows("SELECT total(cost) FROM usage")[0]

    forget(a)
    a.sync(1)
    forget(a, "three")
    a.sync()

    assert (honcho.texts("chat-c1"), deletions(honcho)) == (["one", "four"], 1)
    assert a.rows("SELECT total(cost) FROM usage")[0] - paid == pytest.approx(0.002)


def test_an_edited_message_keeps_its_place(a, join, honcho):
    b = join(honcho)
    in_step(a, b)

    b.memory.edits.reword(b.caller(), key_of(b, SECRET), "two")
    in_step(b, a)

    assert honcho.texts("chat-c1") == said(a) == ["one", "two", "three"]
    assert not holds(honcho, "quokka")


@pytest.mark.parametrize("fault", ["drop", "lose-reply"])
def test_a_rewrite_survives_a_crash_at_every_request(join, honcho, fault):
    machine = join(honcho, sync=False)
    for number in range(1, 100):
        session = f"chat-c{number}"
        for text in ("one", SECRET, "three"):
            machine.say(text, f"c{number}")
        machine.sync()
        honcho.write(session, "user", "theirs")
        forget(machine)
        last = len(honcho.requests) + number
        honcho.fault = lambda request, last=last: fault if len(honcho.requests) == last else None
        run_until(machine, lambda last=last: len(honcho.requests) >= last or not machine.sync(-1).waiting)
        is_past_the_end = len(honcho.requests) < last
        honcho.mend()
        machine.restart()

        assert machine.sync().waiting == 0
        assert honcho.texts(session) == ["one", "three", "theirs"]
        assert not any(holds(honcho, text) for text in ("quokka", "hm_held"))
        if is_past_the_end:
            break
    assert 15 < number < 99


def test_writes_during_a_rewrite_are_kept_in_order(a, honcho):
    honcho.deletes_at_once = False
    honcho.fault = lambda request: (
        honcho.write("chat-c1", "user", "just before") if is_deletion(request) else None
    )
    forget(a)
    run_until(a, lambda: deletions(honcho))
    honcho.mend()
    honcho.finish_deleting()
    honcho.write("chat-c1", "user", "just after")
    honcho.deletes_at_once = True

    assert a.sync().waiting == 0
    assert honcho.texts("chat-c1") == ["one", "three", "just before", "just after"]


def test_a_machine_sends_again_what_a_deletion_overtook(a, join, honcho):
    b = join(honcho)
    in_step(a, b)
    b.now = a.now
    b.say("overtaken")
    honcho.fault = lambda request: b.sync() and None if is_deletion(request) else None
    forget(a)
    a.sync()
    honcho.mend()

    in_step(b, a)

    assert honcho.texts("chat-c1") == said(a) == ["one", "three", "overtaken"]


@pytest.mark.parametrize("steps", range(1, 5))
def test_two_machines_that_forget_in_one_session_take_turns(a, join, honcho, steps):
    a.say("four")
    b = join(honcho)
    in_step(a, b)
    forget(a)
    forget(b, "three")
    for _ in range(steps):
        a.pause(a.memory.delivery.step() or 0)
    b.sync(60)

    in_step(a, b)

    assert honcho.texts("chat-c1") == said(b) == ["one", "four"]


def test_another_machine_finishes_the_rewrite_of_one_that_is_lost(a, join, honcho):
    b = join(honcho)
    in_step(a, b)
    forget(a)
    a.sync(0)
    run_until(a, lambda: deletions(honcho))
    assert honcho.texts("chat-c1") == []

    assert b.sync(3600).waiting == 0
    assert honcho.texts("chat-c1") == ["one", "three"]


def test_a_deletion_that_never_ends_is_shown_and_tried_again_when_it_can_be(a, honcho):
    honcho.deletes_at_once = False
    honcho.conclude("guards the premises", session="chat-c1")
    honcho.conclude("keeps bees")
    forget(a)
    a.say("meanwhile")

    assert a.sync(3600).waiting == 2

    (report,) = a.status().remains
    assert "has not finished deleting session chat-c1" in report
    assert a.notices == [report]
    assert honcho.conclusions() == ["keeps bees"]
    assert "keeps bees" in a.briefing()
    honcho.space.deleting.clear()
    honcho.deletes_at_once = True
    assert a.sync().waiting == 0
    assert (honcho.texts("chat-c1"), a.status().remains) == (["one", "three", "meanwhile"], [])


def test_forgetting_everything_takes_the_conclusions_although_a_deletion_is_slow(a, honcho):
    honcho.deletes_at_once = False
    honcho.conclude("keeps bees")
    a.forget("all")

    a.sync(3600)

    assert honcho.conclusions() == []
    assert not any("other machines or tools" in report for report in a.status().remains)


def test_a_session_is_not_deleted_while_honcho_reasons_about_it(a, honcho):
    honcho.running_work = 1
    forget(a)
    a.sync(300)
    assert not deletions(honcho)
    honcho.running_work, honcho.pending_work = 0, 1
    assert (a.sync().waiting, deletions(honcho)) == (0, 1)


def test_expiry_rewrites_nothing_and_a_rewrite_keeps_what_has_expired(a, honcho):
    a.configure(retention_days=30)
    a.now += 20 * 86_400
    a.say("recent")
    a.say("regretted")
    a.sync()
    a.now += 12 * 86_400
    assert a.memory.forgetting.expire() == 3
    a.sync()
    assert not deletions(honcho)

    forget(a, "regretted")
    a.sync()
    assert honcho.texts("chat-c1") == ["one", SECRET, "three", "recent"]

    a.now += 20 * 86_400
    a.memory.forgetting.expire()
    a.sync()
    assert honcho.sessions() == set()


def test_a_note_that_outlived_its_message_still_takes_honchos_conclusions_along(join, honcho):
    a = join(honcho, retention_days=30)
    a.say("Remember that I am allergic to walnuts.")
    a.now += 20 * 86_400
    a.say("recent")
    a.sync()
    honcho.conclude("must avoid a tree nut", session="chat-c1")
    a.now += 12 * 86_400
    assert a.memory.forgetting.expire() == 1
    a.sync()

    a.forget("entry", a.rows("SELECT key FROM entries WHERE kind = 'note'")[0])
    a.sync()

    assert (honcho.conclusions(), honcho.texts("chat-c1")) == ([], ["recent"])


def test_what_honcho_drew_across_sessions_goes_unless_it_is_older_than_the_message(join, honcho):
    a = join(honcho)
    honcho.set_card(["Hobby: bees"])
    infer(honcho, "likes insects", created_at="2020-01-01T00:00:00+00:00")
    honcho.conclude("written by another tool")
    a.briefing()
    a.say(SECRET)
    a.say("two")
    a.sync()
    honcho.set_card(["Hobby: bees", "Security: a marsupial"])
    infer(honcho, "is fond of marsupials", session_id="chat-elsewhere")
    honcho.space.summaries["chat-c1"] = "It is about a marsupial."

    forget(a)

    for _ in ("while the deletions wait", "once they are done"):
        answers = [a.briefing(), a.recall("fond of what?"), a.tool("session_summary", chat="c1")]
        assert not any("marsupial" in answer for answer in answers)
        a.sync()
    assert honcho.conclusions() == ["likes insects", "written by another tool"]
    assert honcho.space.cards["user"] == ["Hobby: bees"]


def test_honcho_draws_nothing_more_from_the_message_behind_a_corrected_note(join, any_honcho):
    a, b = join(any_honcho), join(any_honcho)
    a.say("Remember that I am allergic to walnuts.")
    a.say("two")
    in_step(a, b)
    let_reason(any_honcho)
    any_honcho.conclude("must avoid a tree nut", session="chat-c1")
    (note,) = b.rows("SELECT key FROM entries WHERE kind = 'note'")

    b.memory.edits.reword(b.caller(), note, "Allergic to kiwi")
    in_step(b, a, new := join(any_honcho))

    let_reason(any_honcho)
    assert not any(any_honcho.has_concluded(word) for word in ("tree nut", "walnuts"))
    assert not any("tree nut" in each.briefing() + each.recall("what must I avoid?") for each in (a, b))
    assert any_honcho.texts("chat-c1") == ["", "two"]
    assert said(new) == ["Remember that I am allergic to walnuts.", "two"]


def test_a_removed_note_takes_its_sentence_and_paraphrase_out_of_honcho(join, any_honcho):
    a, b = join(any_honcho), join(any_honcho)
    a.say("Remember that I am allergic to walnuts. The bike is red.")
    a.say("two")
    in_step(a, b)
    let_reason(any_honcho)
    any_honcho.conclude("must avoid a tree nut", session="chat-c1")
    assert "tree nut" in a.briefing()

    b.forget("entry", b.rows("SELECT key FROM entries WHERE kind = 'note'")[0])
    in_step(b, a)
    let_reason(any_honcho)

    assert any_honcho.texts("chat-c1") == said(a) == ["The bike is red.", "two"]
    assert not any(any_honcho.has_concluded(word) for word in ("tree nut", "walnuts"))
    assert not any("tree nut" in each.briefing() + each.recall("what must I avoid?") for each in (a, b))
    assert deletions(any_honcho) == 1


def test_what_0_2_0_left_in_a_session_is_finished_unasked(a, honcho):
    with a.memory.store.writing() as db:
        forgotten.add(db, [honcho.messages("chat-c1")[1]["metadata"]["hm_key"]])
        outbox.remove(db, outbox.of_session(db, "chat-c1")[1:2])
        left = {
            "text": "Session chat-c1 keeps 1 forgotten message",
            "session": "chat-c1",
            "can_rewrite": True,
        }
        state.put(db, f"remains:{honcho.url} {honcho.workspace} user chat-c1.", left)

    a.sync()

    assert (honcho.texts("chat-c1"), a.status().remains) == (["one", "three"], [])


def test_the_rewrite_command_checks_a_session_and_pays_only_if_it_must(a, honcho, cli):
    a.memory.forgetting.rewrite("chat-c1")
    assert (a.sync().waiting, deletions(honcho)) == (0, 0)
    assert "knows no session" in cli("--data", a.data, "sync", "--rewrite", "chat-c9").err
