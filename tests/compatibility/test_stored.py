"""What every released version stored opens, whole, in this one."""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from honcho_memory.helpers.store import queries
from support.rig import Rig
from support.writing import add, texts, write_up

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/export.jsonl"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def opened(release, tmp_path):
    shutil.copytree(release / "usr", tmp_path / "old/usr")
    with Rig(tmp_path / "old") as rig:
        # It has an address, with which it could only queue.
        rig.configure(endpoint="embedded")
        yield rig


def records(path, *types):
    lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [record for record in lines if record.get("type") in types]


def assert_holds(rig, release, *types):
    """Later versions may add fields and records, and must keep these."""
    rig.memory.transfer.export(rig.root / "now.jsonl")
    now, then = records(rig.root / "now.jsonl", *types), records(release / "export.jsonl", *types)
    assert {record["type"] for record in then} == set(types)
    assert [old for old in then if not any(old.items() <= new.items() for new in now)] == []


def assert_remembers(rig):
    rig.now = 1_780_000_100.0
    assert "called Juniper" in rig.recall("東京 cafe")
    assert "bike is red" in rig.recall("my bike", sender="telegram:1001")
    briefing = rig.briefing() + rig.briefing(project="site")
    assert all(text in briefing for text in ("Tuesdays", "[L001]", "rsync timed out"))
    assert "Naming the release" in rig.tool("search", {"query": "naming the release"})
    assert not any(text in briefing for text in ("Fridays", "bike", "llamas", "quince"))


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0"


def test_its_settings_are_read_without_a_warning(release, tmp_path):
    shutil.copytree(release / "usr", tmp_path / "old/usr")
    with Rig(tmp_path / "old") as rig:
        settings = rig.caller(project="sealed").settings

    assert (settings.warnings, settings.isolated, settings.chat_notes) == ((), True, True)


def test_its_store_and_spill_file_open_whole(opened, release):
    assert_holds(opened, release, "entry", "forgotten", "delivery", "state")
    assert_remembers(opened)
    assert "egret" in opened.recall("the egret")


def test_its_entries_get_their_links(opened):
    fields = ("sources", "replaced_by", "outdated_by", "corrects", "chats")
    with opened.memory.store.reading() as db:
        read = partial(queries.select, db, queries.EVERYTHING, archived=None)
        linked = [entry for field in fields for entry in read(link=(field, None))]
        assert linked == [entry for field in fields for entry in read() if entry.data.get(field)] != []


def test_its_export_restores_whole(rig, release, cli):
    assert cli("--data", rig.data, "import", release / "export.jsonl").status == 0

    assert_holds(rig, release, "entry", "forgotten", "state")
    assert_remembers(rig)


def test_its_companion_opens_from_its_profile_and_from_its_file(opened, rig, release):
    rig.memory.companions.import_from(rig.caller(), str(release / "usr/exports/pace.companion.json"))

    for each in (opened, rig):
        (card,) = each.memory.companions.cards(each.caller())
        assert (card.companion.name, card.companion.role.voice) == ("Pace", "Dry.")
        assert str(card.record) == "10 turns, 50% of 20 tool calls worked, 1 note, steady"
    prompt = (opened.usr / "agents/pace/prompts/agent.system.main.specifics.md").read_text(encoding="utf-8")
    assert "voice: Dry." in card.companion.put_into(prompt)


def test_its_vault_is_known_again_and_an_edit_comes_back(opened, release, cli):
    vault = shutil.copytree(release / "vault", opened.root / "vault")
    pages = sorted(vault.rglob("*.md"))
    (page,) = [page for page in pages if "Tuesdays" in page.name]
    page.write_text(page.read_text(encoding="utf-8").replace("on Tuesdays", "on Mondays"), encoding="utf-8")
    opened.configure(vault_path=str(vault))

    assert cli("--data", opened.data, "vault").status == 0

    (subject,) = set(vault.rglob("*.md")) - set(pages)
    assert all(each.exists() for each in pages)
    assert "- We deploy on Mondays" in subject.read_text(encoding="utf-8")
    assert "We deploy on Mondays" in opened.briefing()


def test_what_it_put_into_honcho_reaches_a_new_machine(rig, release, any_honcho):
    put = json.loads((release / "honcho.json").read_text())
    for session, messages in put["sessions"].items():
        assert any_honcho.call("POST", f"/sessions/{session}/messages", {"messages": messages})[0] == 201
    for text in put["conclusions"]:
        any_honcho.conclude(text)
    rig.now = 1_780_000_100.0
    rig.connect(any_honcho)

    rig.sync()

    rig.configure(endpoint="embedded")
    assert "called Juniper" in rig.recall("東京 cafe")
    assert all(text in rig.briefing() for text in ("Tuesdays", "clear it after a deploy", "rsync timed out"))
    assert "Fridays" not in rig.briefing()
    assert not rig.holds_bytes("quince")


FIRST = pytest.mark.parametrize("release", RELEASES[:1], ids=["0.1.0"])


@FIRST
def test_its_messages_get_their_notes_and_the_news_is_told_once(opened):
    with closing(sqlite3.connect(opened.data / "memory.db")) as db, db:
        db.execute("UPDATE entries SET text = 'I am a luthier.' WHERE text LIKE '%called Juniper%'")

    for _ in range(2):
        opened.restart()
        opened.memory.upkeep._do_housework()
        opened.memory.upkeep.embed_all()

    assert "Who they are\n- [2026-05-28] I am a luthier." in opened.briefing()
    assert opened.memory.indexing.left() == 0
    assert len([text for text in opened.notices if text.startswith("New:")]) == 1


@FIRST
def test_the_snapshot_in_the_older_format_can_be_restored_and_undone(opened):
    opened.say("the kiln is lit")
    held, backups = opened.texts(), opened.memory.backups
    (older,) = [each.name for each in backups.listed() if each.reason == "update"]

    undo = backups.restore(older).split()[-1].rstrip(".")
    assert "Juniper it is." in opened.texts()
    assert "the kiln is lit" not in opened.texts()
    backups.restore(undo)
    assert opened.texts() == held


@FIRST
def test_a_snapshot_is_made_before_it_is_migrated_and_a_forget_leaves_no_word_in_either(opened):
    opened.forget("match", "Juniper")

    assert "update" in [each.reason for each in opened.memory.backups.listed()]
    assert not opened.holds_bytes("uniper")
    opened.memory.upkeep.embed_all()
    assert "egret" in opened.recall("the egret")
    assert "Tuesdays" in opened.recall("which day do we deploy?")


def test_the_snapshots_that_the_second_release_wrote_are_restored_and_forgotten_from(rig):
    """0.2.0 made a snapshot, stored the loom and the gate code, went back to it, and stored the glaze."""
    shutil.copytree(Path(__file__).parent / "0.2.0/restored", rig.data)
    backups, first = rig.memory.backups, {"the kiln is lit", "The day rate is 640 euro"}
    names = {each.reason: each.name for each in backups.listed()}
    backups.tend()

    rig.forget("match", "90210")
    assert not rig.holds_bytes("90210")
    undo = backups.restore(names["restore"]).split()[-1].rstrip(".")
    assert set(rig.texts()) == first | {"the loom is warped"}
    backups.restore(names["manual"])
    assert set(rig.texts()) == first
    backups.restore(undo)
    assert set(rig.texts()) == first | {"the glaze is dry"}


def test_an_upgrade_says_once_what_goes_to_the_model(opened):
    for _ in range(2):
        opened.restart()
        opened.memory.upkeep._do_housework()

    [news] = [text for text in opened.notices if text.startswith("New:")]
    assert ("utility model" in news) == opened.caller().settings.chat_notes


def test_an_upgrade_tells_only_of_the_rules_that_are_new(release, tmp_path):
    shutil.copytree(release / "usr", tmp_path / "old/usr")
    [path] = (tmp_path / "old").rglob("memory.db")
    with closing(sqlite3.connect(path)) as db, db:
        [(said,)] = db.execute("SELECT key FROM entries WHERE kind = 'message' AND text LIKE 'Our release%'")
        for words, data in (("Tuesdays", {}), ("Fridays", {"sources": [said]})):
            db.execute(
                "UPDATE entries SET data = ? WHERE kind = 'note' AND text = ?",
                (json.dumps({"type": "rule", **data}), f"We deploy on {words}"),
            )
        db.execute("DELETE FROM entries WHERE kind = 'chat-note'")

    with Rig(tmp_path / "old") as rig:
        rig.configure(endpoint="embedded")
        write_up(rig, add("release is called Juniper", "Call the release Juniper.", type="rule"))
        assert "Call the release Juniper." in texts(rig)
        rig.memory.remember(rig.caller(), "Sign as Bo", "rule")
        printed = rig.memory.news.rules_for(rig.caller().scope)
        rig.memory.news.tell_rules()

        for told in (printed, "".join(rig.notices)):
            assert (told.count("New rule"), "Sign as Bo" in told) == (1, True)
