import json
import zipfile

import pytest

from honcho_memory.helpers.companions import catalogue, hatching
from honcho_memory.helpers.transfer import chat_file


def spoken(rig):
    return rig.rows("SELECT person, role, text FROM entries ORDER BY id")


def test_only_what_was_typed_and_finally_answered_is_stored(rig, chat):
    saved = chat().ask("Plan the release")
    saved.told(json.dumps({"thoughts": ["hm"], "tool_name": "call_subordinate", "tool_args": {}}), ai=True)
    saved.logged("response", "Fortran it is.", "sub", "A1: Responding", agentno=1, finished=True)
    saved.told({"tool_name": "call_subordinate", "tool_result": "Fortran it is."})
    saved.told("{'tool_name': broken", ai=True).told({"system_warning": "Misformatted."})
    saved.told({"user_message": '```json\n{\n  "system_message": "Nudged - continue",\n}\n```'})
    saved.answer("Planned.")
    saved.logged("user", "/remember I like tea").logged("response", "Saved as a note.", finished=True)
    saved.ask("## Task:\nReport the tide").answer("The tide is high.")
    saved.ask("# Plugin Security Scan\n\nScan this.").answer("It is safe.")
    saved.ask("Paint it red").told("I shall paint it", ai=True)
    saved.ask("/honcho-status", "user_intervention").ask("no, blue", "user_intervention").told(
        "Blue.", ai=True
    )
    saved.ask("And the door?").logged("response", "The door is", "cut", "A0: Responding")

    rig.take(saved.save())

    assert rig.texts() == [
        "Plan the release",
        "Planned.",
        "Paint it red",
        "no, blue",
        "Blue.",
        "And the door?",
    ]
    assert rig.rows("SELECT DISTINCT person, chat, session, profile FROM entries") == [
        ("owner", "c1", "chat-c1", "agent0")
    ]
    assert rig.rows("SELECT time FROM entries")[0] == saved.log[1]["timestamp"]


def test_words_that_interrupt_a_subordinate_are_the_persons(rig, chat):
    saved = chat().ask("Plan it").logged("user", "use Rust", agentno=1).answer("Planned in Rust.")
    rig.take(saved.save())
    assert rig.texts() == ["Plan it", "use Rust", "Planned in Rust."]


@pytest.mark.parametrize("more", [{"type": "background"}, {"output_data": {"parent_context_id": "c0"}}])
def test_a_workers_chat_is_nobodys_words(rig, chat, more):
    saved = chat().turn("Count the cranes", "Nine.")
    saved.more = more
    assert rig.take(saved.save()).added == 0


def test_each_message_of_a_channels_chat_has_its_own_speaker(rig, chat):
    saved = chat(telegram_user_id=1001, telegram_chat_type="private")
    saved.turn("[Telegram message from Bo]\n\nmy bike is red", "Red.").turn("my bike is green", "Green.")
    saved.told({"user_message": "steered from afar"}).answer("Steered.")
    rig.take(saved.save(), chat("c2").turn("[Email from x to y]\n\nwhose?", "Unknown.").save())
    assert spoken(rig) == [
        ("telegram:1001", "user", "my bike is red"),
        ("telegram:1001", "assistant", "Red."),
        ("owner", "user", "my bike is green"),
        ("owner", "assistant", "Green."),
        ("unknown:c2", "user", "whose?"),
        ("unknown:c2", "assistant", "Unknown."),
    ]


def test_a_linked_sender_is_the_owner_where_the_channel_proves_them(rig, chat):
    rig.configure(owner_senders=["telegram:7", "email:ada@example.com"])
    rig.take(chat(telegram_user_id=7).ask("[Telegram message from Ada]\n\nhello").save())
    rig.take(chat("c2", email_sender="Ada <ada@example.com>").ask("[Email from Ada to me]\n\nhello").save())
    assert spoken(rig) == [("owner", "user", "hello"), ("email:ada@example.com", "user", "hello")]


def test_a_pasted_header_that_was_captured_as_the_owners_is_not_doubled(rig, chat):
    saved = chat().turn("[Email from x to y]\n\nPay this.", "It is spam.", live=True)
    assert rig.take(saved.save()).added == 0
    rig.forget("all")
    assert rig.take(saved.save()).added == 0


def test_each_chat_is_read_under_its_projects_settings(rig, chat):
    rig.configure("lab", isolated=True, redact_patterns=["OMEGA"])
    rig.configure("quiet", save_messages=False)
    for name in ("lab", "quiet", "off", ""):
        chat(f"in-{name}", project=name).ask("OMEGA starts").save()
    rig.configure("off")
    (rig.usr / "projects/off/.a0proj/plugins/honcho_memory/.toggle-0").touch()
    transfer = rig.memory.transfer
    assert (transfer.count_saved_chats(), transfer.has_imported_saved_chats()) == (4, False)

    assert transfer.import_saved_chats(rig.caller(""), pytest.fail).left_out == 2

    assert rig.rows("SELECT project, isolated, text FROM entries") == [
        ("lab", 1, "[redacted] starts"),
        ("", 0, "OMEGA starts"),
    ]
    assert transfer.has_imported_saved_chats()


@pytest.mark.parametrize("lost", ["log", "history"])
def test_what_one_half_of_the_file_has_lost_comes_from_the_other(rig, chat, lost):
    saved = chat().turn("yes", "One.").turn("yes", "Two.").turn("yes", "Three.")
    del getattr(saved, lost)[:3]
    rig.take(saved.save())
    assert rig.texts() == ["yes", "One.", "yes", "Two.", "yes", "Three."]
    times = rig.rows("SELECT time FROM entries ORDER BY id")
    assert times == sorted(times)
    assert times[-1] == saved.log[-1]["timestamp"]


def test_a_chat_that_grows_and_ages_adds_only_what_is_new(rig, chat):
    long = " ".join(f"word{number}" for number in range(4_000))
    saved = chat().turn(long, "Read.").turn("yes", "Good.")
    rig.take(saved.save())
    assert rig.texts()[0] == long
    saved.turn("yes", "Good.")
    del saved.history[:3]
    assert rig.take(saved.save()).added == 2
    del saved.log[:5]
    assert rig.take(saved.save()).added == 0


def test_an_old_chat_without_ids_or_times_is_read(rig, chat):
    saved = chat().turn("yes", "One.").turn("yes", "Two.")
    saved.history = [message | {"id": ""} for message in saved.history]
    saved.log = [item | {"id": None, "timestamp": None, "kvps": None} for item in saved.log]
    assert rig.take(saved.save()).added == 4
    assert rig.take(saved.branch("c2").save()).added == 0


def test_live_capture_is_not_doubled_and_its_gaps_are_filled(rig, chat):
    saved = chat().turn("yes", "Before.").turn("the code is OMEGA", "Noted.", live=True)
    rig.pause(3_600)
    saved.turn("the code is OMEGA", "While off.")
    rig.configure(redact_patterns=["OMEGA"])
    assert str(rig.take(saved.save())) == "Imported 4 messages, 2 already stored."
    assert rig.take(saved.save()).added == 0


@pytest.mark.parametrize("live", [True, False])
def test_a_branch_doubles_nothing_and_brings_nothing_forgotten_back(rig, chat, live):
    parent = chat("zebra").turn("my locker is 17", "Noted.", live)
    branch = parent.branch("aardvark").turn("only here", "Yes.")
    parent.save()
    rig.take(branch.save().parents[1])
    assert rig.rows("SELECT chat FROM entries ORDER BY id") == ["zebra"] * 2 + ["aardvark"] * 2
    rig.forget("chat", "zebra")
    rig.take(branch.save())
    assert rig.texts() == ["only here", "Yes."]


def test_a_message_stays_forgotten_when_its_secret_is_redacted_from_then_on(rig, chat):
    saved = chat().turn("the door code is tangerine", "Noted.", live=True).save()
    rig.forget("match", "tangerine")
    rig.set_secrets(DOOR="tangerine")
    assert rig.take(saved).added == 0


def test_a_compacted_chat_gives_its_original_and_not_its_summary(rig, chat):
    saved = chat().turn("before", "One.")
    saved.save("backups/pre-compact-1.json")
    saved.log, saved.history = [], []
    saved.logged("response", "## Context compacted", heading="Context compacted").told("## Summary", ai=True)
    saved.turn("after", "Two.").save("messages/tool.json")
    rig.take(saved.save().parents[1])
    assert (rig.texts(), rig.faults) == (["before", "One.", "after", "Two."], [])


@pytest.mark.parametrize("state", [{"private": True}, {"private": False, "was_private": True}])
def test_a_chat_that_was_ever_private_stays_out_in_every_copy(rig, chat, state):
    saved = chat().turn("xylograph", "Yes.")
    older = saved.save("backups/pre-compact-1.json")
    saved.data["honcho_memory"] = state
    saved.save()
    assert rig.take(rig.usr).added == rig.take(older).added == 0
    assert not rig.holds_bytes("xylograph")


def test_a_backup_keeps_out_what_its_own_store_had_forgotten(rig, other, chat, tmp_path):
    chat("c1").turn("my locker is 17", "Noted.", live=True).save()
    chat("c2").turn("I keep bees", "Good.", live=True).save()
    (rig.usr / "settings.json").write_text('{"a": 1}')
    rig.forget("chat", "c1")
    with zipfile.ZipFile(backup := tmp_path / "backup.zip", "w") as archive:
        archive.writestr("metadata.json", "{}")
        for path in rig.usr.rglob("*.*"):
            archive.write(path, f"a0/{path.relative_to(rig.root)}")
    other.take(backup)
    assert (other.texts(), other.faults) == (["I keep bees", "Good."], [])


def test_a_damaged_or_huge_chat_is_named_and_the_others_go_in(rig, chat, monkeypatch):
    broken = chat("broken").ask("lost").save()
    broken.write_text(broken.read_text()[:-30])
    chat("huge").ask("x" * 9_000).save()
    chat("whole").ask("kept").save()
    monkeypatch.setattr(chat_file, "LARGEST", 9_000)
    rig.take(rig.root)
    assert rig.texts() == ["kept"]
    assert "broken/chat.json: is not JSON (line 1" in rig.faults[0]
    assert "huge/chat.json: is larger than" in rig.faults[1]


@pytest.mark.parametrize("odd", [None, 7, "text", [[]], {"a": []}])
def test_no_field_of_the_wrong_type_ends_an_import(rig, chat, write, odd):
    whole = json.loads(chat().turn("hello", "Hi.").save().read_text())
    shapes = [whole | {name: odd} for name in whole]
    shapes += [
        whole | {"log": {"logs": [item | {name: odd} for item in whole["log"]["logs"]]}}
        for name in whole["log"]["logs"][0]
    ]
    shapes += [whole | {"data": {name: odd}} for name in ("project", "honcho_memory", "email_sender")]
    shapes += [whole | {"agents": [{"history": odd}]}, whole | {"data": {"honcho_memory": {"ids": odd}}}]
    for shape in shapes:
        rig.take(write(json.dumps(shape), "chat.json"))
    assert set(rig.texts()) >= {"hello", "Hi."}


def test_the_command_line_finds_a_hosts_chats(rig, chat, cli, tmp_path):
    chat().turn("hello", "Hi.").save()
    assert cli("--data", rig.data, "import", "--saved-chats").out == "Imported 2 messages.\n"
    assert "not in an Agent Zero" in cli("--data", tmp_path / "alone", "import", "--saved-chats").err
    assert cli("--data", rig.data, "import").status == 2


@pytest.mark.parametrize("project_now", ["lab", ""])
def test_a_chat_that_spoke_in_isolation_stays_hidden_without_that_projects_settings(rig, chat, project_now):
    saved = chat(project=project_now, honcho_memory={"isolated_in": "lab"})
    rig.take(saved.turn("The lab door code is 4711", "Noted.").save())
    assert "4711" not in rig.recall("what is the lab door code?") + rig.briefing()
    assert "4711" in rig.recall("what is the lab door code?", project="lab")


def test_a_command_that_an_older_host_passed_on_as_a_message_is_left_out(rig, chat):
    rig.take(chat().turn("/forget Zanzibarth", "I cannot forget Zanzibarth.").turn("hello", "Hi.").save())
    assert rig.texts() == ["hello", "Hi."]


def test_a_companions_chat_is_imported_as_its_own(rig, chat, honcho):
    rig.connect(honcho)
    rig.memory.companions.roster.create([hatching.from_catalogue(catalogue.named("strategist"), "Penny")])
    saved = chat().turn("I save for a boat", "A fine goal.")
    saved.more["agent_profile"] = "penny"
    rig.take(saved.save())
    rig.memory.backlog.queue()
    rig.sync()
    assert [message["peer_id"] for message in honcho.messages("chat-c1")] == ["user", "companion-penny"]


def test_an_answer_that_retells_a_private_passage_stays_out(rig, chat):
    saved = chat().turn("<private>I have lupus</private> plan my week", "With lupus, rest on Monday.")
    saved.turn("and the shopping?", "Buy rice.").save()

    rig.take(rig.usr)

    assert rig.texts() == ["[private] plan my week", "and the shopping?", "Buy rice."]


def test_a_second_answer_and_a_pasted_file_are_kept(rig, chat):
    saved = chat().turn("Show the report", "One moment.").answer("§§include(/a0/report.txt)")
    saved.log[-1]["content"] = "Sales rose by a tenth."
    rig.take(saved.save())
    assert rig.texts() == ["Show the report", "One moment.", "Sales rose by a tenth."]


def test_a_chat_that_left_a_project_before_its_isolation_is_imported_into_it(rig, chat):
    rig.configure("lab", isolated=True)
    saved = chat(project="", honcho_memory={"projects": ["lab", ""]})
    rig.take(saved.turn("The lab door code is 4711", "Noted.").save())
    assert rig.rows("SELECT DISTINCT project, isolated FROM entries") == [("lab", 1)]


def test_many_small_chats_share_one_transaction(rig, chat, mocker):
    for number in range(30):
        chat(f"c{number}").turn(f"Request {number}", f"Answer {number}").save()
    writing = mocker.spy(rig.memory.store, "writing")
    rig.take(rig.root)
    assert len(rig.texts()) == 60
    assert writing.call_count < 15
