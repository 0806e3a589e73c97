"""What the dashboard changes: entries, the queue, the backlog, imports."""

import io
import json
import os
import tempfile
import threading
from concurrent.futures import wait

import pytest

from honcho_memory.helpers.base.progress import Progress
from honcho_memory.helpers.transfer.run import Tally
from honcho_memory.helpers.transfer.transfer import Transfer
from honcho_memory.helpers.web.background import background
from honcho_memory.helpers.web.jobs import Job
from honcho_memory.helpers.work.handoffs import Change
from support.rig import Rig, eventually
from support.writing import Model


def transcript(*texts):
    return "".join(
        json.dumps({"chat": "old", "role": "user", "text": text}) + "\n" for text in texts
    ).encode()


def imported(ask, content, name="chats.jsonl", **fields):
    return ask.import_(file=(io.BytesIO(content), name), **fields)


def backlog(ask, **fields):
    ask("flow", **fields)
    return eventually(lambda: "…" not in (page := ask("flow", polled="yes")) and page)


def test_an_edited_note_is_redacted_leaves_no_bytes_and_is_replaced_in_honcho(rig, ask, honcho):
    rig.connect(honcho)
    rig.set_secrets(DB="hunter2-of-ada")
    ask("note-add", text="My kayak is called Zanzibarth", type="fact")
    rig.sync()
    assert "Zanzibarth" in rig.briefing()
    epoch = rig.memory.epoch()

    page = ask("entry-save", key=ask.key_of("kayak"), text="My kayak is Osprey, hunter2-of-ada", type="goal")

    assert "note · goal" in page
    assert not rig.holds_bytes("zanzibarth")
    assert not rig.holds_bytes("hunter2")
    assert rig.memory.epoch() != epoch
    rig.sync()
    [copy] = honcho.space.conclusions
    assert copy["content"] == ask.texts(words="osprey")[0]
    assert "Zanzibarth" not in rig.briefing()


def test_an_edited_message_keeps_its_place_and_goes_to_honcho_anew(rig, ask, honcho):
    rig.connect(honcho)
    for text in ("first", "the port is Zanzibarth", "last"):
        rig.say(text)
    rig.sync()
    ask("entry-save", key=ask.key_of("port", kind="message"), text="the port is 6543")
    assert rig.sync().waiting == 0
    assert ask.texts("chat", chat="c1") == ["first", "the port is 6543", "last"]
    assert honcho.texts("chat-c1") == ["first", "the port is 6543", "last"]
    assert "Zanzibarth" not in rig.recall("Which port is it?")
    assert "forgotten message" not in ask("flow")
    assert not rig.holds_bytes("zanzibarth")


def test_an_edited_import_is_neither_uploaded_nor_brought_back(rig, ask, honcho):
    rig.connect(honcho)
    imported(ask, transcript("the port is Zanzibarth"))
    ask("entry-save", key=ask.key_of("port", kind="message"), text="the port is 6543")
    imported(ask, transcript("the port is Zanzibarth"))
    assert ask.texts() == ["the port is 6543"]
    assert rig.sync().uploaded == 0


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"text": " "}, "empty"),
        ({"text": "<private>all of it</private>"}, "empty"),
        ({"text": "word " * 500}, "at most 2,000"),
        ({"text": "fine", "type": "poem"}, "type is one of"),
        ({"text": "fine", "person": "telegram:7"}, "no longer in memory"),
    ],
)
def test_a_bad_edit_changes_nothing(ask, fields, why):
    ask("note-add", text="My kayak")
    assert why in ask.refused("entry-save", key=ask.key_of("kayak"), **fields)
    assert ask.texts() == ["My kayak"]


def test_a_pinned_note_leads_the_briefing_however_old(rig, ask):
    ask("note-add", text="The oldest kayak")
    for number in range(410):
        rig.pause(1)
        rig.memory.remember(rig.caller(project="garden"), f"Note {number}")
    key = ask.key_of("kayak")
    ask("entry-pin", key=key, pin="yes")
    assert rig.memory.edits.find(rig.caller(), key).data["pinned"] is True
    assert "kayak" in rig.briefing(project="garden").split("## Their notes\n")[1].splitlines()[0]
    ask("entry-pin", key=key, pin="")
    assert "kayak" not in rig.briefing(project="garden")


def test_edited_lessons_and_handoffs_leave_no_bytes(rig, ask):
    ask("lesson-add", text="Ports - use Zanzibarth", category="gotcha", project="garden")
    key = ask.key_of("ports")
    assert "use 6543" in ask("lesson-save", key=key, project="garden", text="Ports - use 6543")
    assert not rig.holds_bytes("zanzibarth")

    handoff, _ = rig.memory.work.begin_handoff(rig.caller(), Change("Move", next_steps=("Ask Quetzalor",)))
    ask(
        "handoff-save", key=handoff.id, next="Ask Bo\r\nShip", tried="rsync", outcome="fail", phase="research"
    )
    after = rig.memory.work.handoff(rig.caller(), handoff.id)
    assert after.entry.text == "Move\nTried (fail): rsync\nNext: Ask Bo\nNext: Ship"
    assert not after.entry.data.get("fixed")
    assert not rig.holds_bytes("quetzalor")


@pytest.mark.parametrize(
    ("what", "question", "left"),
    [("entry", "this entry", 3), ("chat", "chat's 2 entries", 2), ("person", "3 entries of telegram:7", 1)],
)
def test_forgetting_asks_first(rig, ask, what, question, left):
    rig.say("mine")
    for text, chat in (("Zanzibarth", "t1"), ("second", "t1"), ("third", "t2")):
        rig.say(text, chat, sender="telegram:7")
    # Linked since: their old entries must not be mistaken for the owner's.
    rig.configure(owner_senders=["telegram:7"])
    fields = {"what": what, "chat": "t1", "person": "telegram:7"}
    fields["key"] = ask.key_of("Zanzibarth", person="*")

    assert question in ask("forget-ask", **fields)
    assert "not confirmed" in ask.refused("forget", **fields)
    assert len(ask.texts(person="*")) == 4
    assert "Forgot" in ask("forget", confirmed="yes", **fields)
    assert len(ask.texts(person="*")) == left
    assert ask.texts() == ["mine"]
    assert not rig.holds_bytes("zanzibarth")


def test_a_conclusion_is_forgotten_here_and_in_honcho(rig, ask, honcho):
    rig.connect(honcho)
    rig.say("hello")
    rig.sync()
    for text in ("Ada lives in Zanzibarth", "Ada keeps herons"):
        honcho.conclude(text)
    ask("profile")
    ask("forget", what="conclusion", conclusion="Ada lives in Zanzibarth", confirmed="yes")
    assert "Zanzibarth" not in ask("profile") + rig.briefing()
    assert not rig.holds_bytes("zanzibarth")
    rig.sync()
    assert (
        ask.texts("profile") == [item["content"] for item in honcho.space.conclusions] == ["Ada keeps herons"]
    )


def test_the_backlog_goes_only_as_it_was_shown(rig, ask, honcho):
    imported(ask, transcript("one", "two"))
    assert "Once Honcho is connected" in backlog(ask)
    rig.connect(honcho)
    assert "Nothing was uploaded" in ask.refused("backlog-upload", quote="")
    page = backlog(ask)
    assert "2 entries, 2 tokens, about $" in page

    imported(ask, transcript("three"))
    ask("backlog-upload", quote=ask.values(page, "quote")[0], polled="yes")
    page = backlog(ask, polled="yes")
    assert "3 entries" in page
    assert rig.sync().uploaded == 0

    ask("backlog-upload", quote=ask.values(page, "quote")[0])
    assert "Uploading: 0 of 3 entries" in backlog(ask)
    assert rig.sync().uploaded == 3
    assert "has left the queue: 3 entries" in ask("flow", polled="yes")


def test_only_the_request_that_starts_a_count_waits_for_it(rig, ask, honcho, monkeypatch, mocker):
    imported(ask, transcript("one"))
    rig.connect(honcho)
    may_end, estimate = threading.Event(), rig.memory.backlog.estimate
    monkeypatch.setattr(rig.memory.backlog, "estimate", lambda: may_end.wait(60) and estimate())
    waits = mocker.patch("honcho_memory.helpers.web.background.wait", wraps=wait)

    assert all(background(rig.memory).upload.status().is_counting for _ in range(3))
    assert waits.call_count == 1
    may_end.set()
    assert "1 entry" in backlog(ask)


def test_a_count_for_one_workspace_uploads_nothing_to_another(rig, ask, honcho):
    imported(ask, transcript("one"))
    rig.connect(honcho)
    [quote] = ask.values(backlog(ask), "quote")
    rig.configure(workspace="another")
    ask("backlog-upload", quote=quote)
    assert "Nothing was uploaded" in backlog(ask)
    assert rig.sync().uploaded == 0


def test_an_import_names_bad_lines_and_leaves_no_upload_behind(ask, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    page = imported(ask, transcript("good") + b"{broken\n", "mine.jsonl", project="garden")
    assert "Imported 1 message, 1 bad." in page
    assert "mine.jsonl" in page.split("hm-faults")[1]
    assert ask.texts(project="garden") == ["good"]
    assert "photo.png" in imported(ask, b"\x89PNG\r\n\x1a\n" * 9, "photo.png").split("hm-faults")[1]
    assert "Choose a file" in ask.refused("import-check")
    assert not list(tmp_path.glob("honcho-memory-*"))


def test_one_import_runs_at_a_time_and_can_be_stopped(rig, ask):
    halfway, go_on = threading.Event(), threading.Event()

    def work(report, watch):
        watch(Progress(1, 2))
        halfway.set()
        go_on.wait(20)
        watch(Progress(2, 2))
        return Tally()

    background(rig.memory).jobs.start(Job("slow"), work)
    assert halfway.wait(20)
    assert "Importing: 50%" in ask("overview")
    assert "under way" in ask.refused("import-check", file=(io.BytesIO(b"{}"), "next.json"))
    ask("job-stop")
    go_on.set()
    assert eventually(lambda: "import the same again" in ask("job"))


def test_the_export_restores_everything(rig, ask, tmp_path):
    rig.say("a message", sender="telegram:7")
    ask("note-add", text="a note")
    with ask.post("export") as answer, Rig(tmp_path / "other") as other:
        assert answer.headers["Content-Disposition"].startswith("attachment")
        there = type(ask)(other)
        imported(there, answer.data)
        assert sorted(there.texts(person="*")) == ["a message", "a note"]


def test_the_workspace_is_pulled_and_the_vault_synced(rig, ask, honcho, tmp_path):
    with Rig(tmp_path / "other") as other:
        other.connect(honcho)
        other.say("said on another machine")
        other.sync()
    (tmp_path / "vault").mkdir()
    rig.connect(honcho, vault_path=str(tmp_path / "vault"))
    ask("pull")
    assert eventually(lambda: "Imported 1 message" in ask("job"))
    ask("note-add", text="My kayak")
    assert "Wrote" in ask("vault")
    assert any("My kayak" in path.read_text() for path in (tmp_path / "vault").rglob("*.md"))


@pytest.mark.parametrize("end", ["declined", "imported", "left alone"])
def test_the_welcome_card_goes_away(rig, ask, end):
    for chat in ("old", "c1"):
        (rig.usr / "chats" / chat).mkdir(parents=True)
        (rig.usr / "chats" / chat / "chat.json").write_text(json.dumps({"id": chat, "log": {"logs": []}}))
    rig.say("captured live")
    assert "does not know 1 saved chat" in ask("overview")
    if end == "declined":
        ask("welcome-decline")
    elif end == "imported":
        ask.import_(what="saved")
    else:
        rig.pause(15 * 86_400)
    rig.restart()
    assert "hm-welcome" not in type(ask)(rig)("overview")


def test_the_cost_of_the_saved_chats_is_worked_out_once_on_a_thread_and_in_the_data_folder(rig, ask, mocker):
    def save(chat):
        logs = [{"type": "user", "content": f"We keep {chat}.", "timestamp": rig.now - 60}]
        (rig.usr / "chats" / chat).mkdir(parents=True)
        (rig.usr / "chats" / chat / "chat.json").write_text(json.dumps({"id": chat, "log": {"logs": logs}}))

    def held(transfer, *arguments):
        folders.append(transfer.store.folder)
        gate.wait(20)
        return real(transfer, *arguments)

    folders, gate, real = [], threading.Event(), Transfer.import_saved_chats
    mocker.patch.object(Transfer, "import_saved_chats", held)
    rig.memory.scheduler.models = lambda scope: Model().writer
    save("bees")
    ask("overview")

    assert all("Working out" in ask("write-up", wish="cost") for _ in range(2))
    gate.set()
    assert eventually(lambda: "write up 1 chat" in ask("write-up", wish="cost", polled="1"))
    assert "write up 1 chat" in ask("write-up", wish="cost")
    assert [folder.parent for folder in folders] == [rig.memory.store.folder]
    assert not rig.holds_bytes("keep bees")

    save("hens")
    assert eventually(lambda: "write up 2 chats" in ask("write-up", wish="cost"))
    assert [folder.exists() for folder in folders] == [False, False]


def test_the_store_of_an_estimate_that_was_cut_off_is_deleted(rig):
    rig.say("hello")
    left, running = (rig.memory.store.folder / f"estimating-{name}" for name in "ab")
    for folder in (left, running):
        folder.mkdir()
        (folder / "memory.db").write_text("We keep bees.")
    os.utime(left, (0, 0))

    rig.memory.upkeep._do_housework()

    assert (left.exists(), running.exists()) == (False, True)


def test_after_an_empty_start_later_chats_are_not_offered(rig, ask):
    assert "Memory is empty" in ask("overview")
    rig.say("hello")
    (rig.usr / "chats/private").mkdir(parents=True)
    (rig.usr / "chats/private/chat.json").write_text("{}")
    assert "hm-welcome" not in ask("overview")


def test_the_page_lists_the_echoes_of_what_is_forgotten_or_corrected(ask, rig):
    rig.say("The staging database is on port 5544")
    rig.say("Noted, 5544.", role="assistant")
    key = rig.rows("SELECT key FROM entries ORDER BY id")[0]
    assert "repeats “5544”" in ask("forget-ask", what="entry", key=key)

    assert "Forget that too?" in ask("entry-save", key=key, text="The staging database is on port 6655")
    ask("forget", what="echoes", key=rig.rows("SELECT key FROM entries ORDER BY id")[0], confirmed="yes")

    assert not rig.holds_bytes("5544")
