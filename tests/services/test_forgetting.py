import json
import random

import pytest

from honcho_memory.helpers.services.forgetting import Target
from honcho_memory.helpers.store.errors import LOCKED, StoreError
from support.rig import eventually


def remains(rig):
    return rig.status().remains


def test_no_byte_is_left_in_the_data_folder(rig, honcho):
    rig.connect(honcho, debug=True)
    chance = random.Random(3)
    for number in range(400):
        secret = "quokkafruit " if number % 40 == 0 else ""
        rig.say(
            secret + " ".join(f"w{chance.randrange(999)}" for _ in range(chance.randrange(3, 300))),
            f"c{number % 7}",
        )
        if number % 25 == 0:
            rig.sync()
    rig.memory.remember(rig.caller(), "Likes quokkafruit")
    rig.memory.remember(rig.caller(), "Likes plums", replaces="quokkafruit")
    honcho.set_card(["Sells quokkafruit jam at the harbour market"])
    rig.sync()
    assert "quokkafruit" in rig.briefing()
    rig.say("still in the spill file: quokkafruit")

    assert rig.forget("match", "Quokkafruit").forgotten == 12

    assert "quokka" not in rig.briefing() + rig.recall("quokkafruit") + rig.tool(
        "search", {"query": "quokkafruit"}
    )
    assert not rig.holds_bytes("quokka")
    rig.sync()
    assert "quokka" not in rig.briefing()
    assert not rig.holds_bytes("quokka")


def test_a_rewrite_that_fails_is_reported_and_made_up_for(rig, mocker):
    rig.say("quokka")
    clear = mocker.patch.object(rig.memory.store.snapshots, "compact")
    clear.side_effect = [StoreError(LOCKED, rig.data), None]

    with pytest.raises(Exception, match="may hold traces"):
        rig.forget("all")
    rig.status()
    rig.status()

    assert clear.call_count == 2


def test_a_chat_goes_with_its_queue_its_session_and_its_conclusions(rig, any_honcho):
    rig.connect(any_honcho)
    any_honcho.set_card(["Hobby: bees"])
    rig.briefing()
    rig.say("Remember that my locker code is quokka 4471")
    rig.say("I keep bees", chat="other")
    rig.sync()
    any_honcho.conclude("has a locker", session="chat-c1")
    any_honcho.conclude("keeps bees", session="chat-other")
    any_honcho.set_card(["Locker code: quokka 4471", "Hobby: bees"])
    rig.say("still queued: wombat")

    outcome = rig.forget("chat", "c1")

    # Two messages, and the note of the first.
    assert (outcome.forgotten, outcome.erasures) == (3, 1)
    assert rig.sync_in_real_time().waiting == 0
    assert any_honcho.texts("chat-c1") == []
    assert any_honcho.texts("chat-other") == ["I keep bees"]
    assert not any_honcho.has_concluded("locker")
    assert "keeps bees" in any_honcho.conclusions()
    assert "Hobby: bees" in rig.briefing()
    assert "quokka" not in rig.briefing()
    assert not any_honcho.saw("wombat")
    assert remains(rig) == []
    assert rig.notices == ["Honcho's deletions are done and checked."]


def test_a_shared_session_keeps_what_others_put_there(rig, any_honcho):
    rig.connect(any_honcho, session_strategy="project")
    rig.say("The shop alarm code is quokka", project="shop")
    rig.say("The shop opens at nine", chat="c2", project="shop")
    rig.sync()
    any_honcho.write("project-shop", "user", "The shop closes at five", hm_key="theirs", hm_origin="laptop")
    any_honcho.conclude("alarm is quokka", session="project-shop")

    rig.forget("chat", "c1")
    rig.sync_in_real_time()

    assert any_honcho.texts("project-shop") == ["The shop opens at nine", "The shop closes at five"]
    assert not any_honcho.has_concluded("quokka")
    assert remains(rig) == []


def test_a_message_that_honcho_still_holds_is_in_no_answer(rig, honcho):
    rig.connect(honcho)
    rig.say("The alarm code is quokka")
    rig.say("The shop opens at nine")
    rig.sync()
    honcho.space.summaries["chat-c1"] = honcho.reasoning = "The alarm code is quokka."
    # As after a move to another machine, where the store's own uploads are no longer told apart.
    honcho.space.sessions["chat-c1"][0]["metadata"]["hm_origin"] = "old machine"
    honcho.deletes_at_once = False

    rig.forget("match", "quokka")

    for _ in ("while the deletion waits", "once it is stuck"):
        answers = [rig.recall("what is my alarm code?"), rig.tool("session_summary", chat="c1")]
        answers += [rig.tool(name, {"query": "alarm code, and the shop"}) for name in ("search", "chat")]
        assert not any("quokka" in answer for answer in answers)
        assert "opens at nine" in answers[-1]
        rig.sync(3600)


def test_words_that_only_honcho_holds_are_listed_and_deleted(rig, honcho):
    rig.connect(honcho)
    honcho.write("elsewhere", "user", "hello")
    honcho.set_card(["Pet: quokka", "Hobby: bees"])
    honcho.conclude("probably owns a quokka")
    honcho.conclude("feeds the quokka daily", session="elsewhere")
    rig.briefing()
    plan = rig.memory.forgetting.plan(rig.caller(), Target("match", "quokka"))
    assert plan.size == "3 of Honcho's conclusions"

    rig.memory.forget(plan)
    rig.sync()

    assert honcho.conclusions() == []
    assert "Hobby: bees" in rig.briefing()
    assert "quokka" not in rig.briefing() + rig.recall("what do I feed my quokka?")
    assert not rig.holds_bytes("quokka")


def test_deletions_last_through_an_outage_and_keep_their_place_in_the_order(rig, honcho):
    rig.connect(honcho)
    honcho.fail_uploads("lose-reply")
    rig.say("in doubt when it is forgotten")
    rig.sync(0)
    honcho.stop()
    rig.forget("chat", "c1")
    rig.say("said afterwards")
    assert rig.sync().waiting == 2

    rig.restart()
    honcho.start()
    honcho.deletes_at_once = False
    assert rig.sync(20).waiting == 2
    honcho.finish_deleting()

    assert rig.sync().waiting == 0
    assert honcho.texts("chat-c1") == ["said afterwards"]


def test_a_deletion_that_does_not_hold_is_not_called_done(rig, honcho):
    rig.connect(honcho)
    note = rig.memory.remember(rig.caller(), "Likes plums").note
    rig.sync()
    honcho.fault = lambda request: 200 if request.method == "DELETE" else None

    rig.forget("entry", note.key)

    assert rig.sync().erasures == 1
    assert not any("done" in notice for notice in rig.notices)
    honcho.mend()
    assert rig.sync().erasures == 0
    assert honcho.conclusions() == []


def test_a_person_goes_and_nobody_else(rig, any_honcho):
    rig.connect(any_honcho)
    rig.say("the bike is red", sender="telegram:1001")
    rig.say("the bike is green")
    rig.sync()
    any_honcho.conclude("is cheerful", peer="telegram-1001")
    any_honcho.set_card(["Name: Kim"], peer="telegram-1001")

    assert rig.forget("person", "telegram:1001").forgotten == 1

    assert rig.sync_in_real_time().waiting == 0
    assert (any_honcho.sessions(), any_honcho.conclusions()) == ({"chat-c1"}, [])
    assert not any_honcho.has_concluded("is red")
    assert rig.briefing(sender="telegram:1001") == ""
    assert "green" in rig.recall("bike")
    assert remains(rig) == ["The name of peer telegram-1001 stays: Honcho cannot delete a peer."]


def test_forgetting_everything_spares_and_reports_another_machines_sessions(rig, honcho):
    rig.connect(honcho)
    rig.say("mine")
    rig.sync()
    honcho.write("chat-elsewhere", "user", "theirs")
    honcho.conclude("from the other machine", session="chat-elsewhere")

    rig.forget("all")
    rig.sync()

    assert (honcho.sessions(), honcho.conclusions()) == ({"chat-elsewhere"}, ["from the other machine"])
    assert "keeps 1 session that other machines" in remains(rig)[0]


def test_an_import_brings_back_neither_the_forgotten_nor_a_private_chat(rig, tmp_path, cli):
    rig.say("said live: quokka")
    rig.memory.forgetting.keep_private("c3")
    lines = [
        ("c1", "said live: quokka"),
        ("c2", "imported: quokka"),
        ("c2", "harmless"),
        ("c3", "private quokka"),
    ]
    path = tmp_path / "chats.jsonl"
    path.write_text(
        "".join(json.dumps({"chat": chat, "role": "user", "text": text}) + "\n" for chat, text in lines)
    )
    cli("--data", rig.data, "import", path)
    rig.forget("match", "quokka")

    cli("--data", rig.data, "import", path)

    assert rig.status().messages == 1
    assert not rig.holds_bytes("quokka")


def test_old_messages_expire_by_their_projects_setting_and_notes_stay(rig):
    rig.configure("archive", retention_days=0)
    rig.configure(retention_days=30)
    rig.say("old quokka")
    rig.say("old but kept", project="archive")
    rig.memory.remember(rig.caller(), "an old note")
    rig.now += 29 * 86_400
    rig.say("recent")
    assert rig.status().messages == 3

    rig.now += 3 * 86_400

    assert (rig.status().messages, rig.status().notes) == (2, 1)
    assert not rig.holds_bytes("quokka")


def test_the_host_expires_messages_by_itself(host):
    host.chat().say("old")
    host.stored()
    with host.memory.store.writing() as db:
        db.execute("UPDATE entries SET time = time - 10 * 86400")

    host.configure(retention_days=7)
    host.memory.wake()

    assert eventually(lambda: host.stored() == [])


def test_forgetting_a_linked_sender_spares_the_owner(rig):
    rig.say("before the link", sender="telegram:1001")
    rig.configure(owner_senders=["telegram:1001"])
    rig.say("the owner's")

    assert rig.forget("person", "telegram:1001").forgotten == 1
    assert rig.texts() == ["the owner's"]


def test_an_answer_that_repeats_a_forgotten_fact_does_not_save_its_conclusion(rig, honcho):
    rig.connect(honcho)
    rig.say("I have diabetes")
    rig.say("Noted, you have diabetes.", role="assistant")
    rig.sync()
    honcho.conclude("user has diabetes", session="chat-c1")
    honcho.set_card(["Health: diabetes"])

    rig.forget("entry", honcho.messages("chat-c1")[0]["metadata"]["hm_key"])
    rig.sync()

    assert "diabetes" not in rig.briefing()


def test_another_machines_earlier_message_with_the_words_is_no_longer_recalled(rig, honcho):
    rig.connect(honcho)
    honcho.write("elsewhere", "user", "My zebra is called Stripes")
    rig.say("I feed my zebra")
    assert "Stripes" in rig.recall("what is my zebra called?")

    rig.forget("match", "zebra")
    rig.sync()

    assert rig.recall("what is my zebra called?") == ""


def test_forgetting_everything_reaches_honcho_with_nothing_stored_here(rig, honcho):
    rig.connect(honcho)
    honcho.set_card(["Name: Ada"])

    rig.forget("all")
    rig.sync()

    assert rig.briefing() == ""


def test_the_cap_does_not_hold_back_deletions(rig, honcho):
    rig.connect(honcho)
    rig.say("my quokka bites")
    rig.sync()
    honcho.conclude("quokka bites", session="chat-c1")
    rig.configure(monthly_cap=0.001, price_per_million_tokens=1000)
    rig.say("held back by the cap")

    rig.forget("match", "quokka")

    counts = rig.sync()
    assert (counts.erasures, counts.queued, honcho.conclusions()) == (0, 1, [])


def test_the_host_drops_saved_briefings_after_a_forget_beside_it(host, cli):
    host.command("/remember My quokka is called Biscuit")
    chat = host.chat()
    chat.say("hello")
    cli("--data", host.data, "forget", "--match", "quokka", "--yes")

    host.run(host.afire("job_loop", None))

    assert "quokka" not in str(eventually(lambda: host.saved.get(chat.id)))


def test_a_session_is_not_deleted_at_the_moment_that_honcho_reasons_about_it(rig, honcho):
    rig.connect(honcho)
    rig.say("the bike is red")
    rig.sync()
    honcho.pending_work = 1
    rig.forget("chat", "c1")
    rig.sync(3)
    assert honcho.sessions() == {"chat-c1"}
    assert (rig.sync().waiting, honcho.sessions()) == (0, set())
