import json
import shutil
import subprocess
import sys

import pytest

from honcho_memory.helpers.base import completions, eventlog, tokens
from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.base.writer import NoAnswer
from support.writing import Model, add

EXAMPLES = PLUGIN_DIR / "examples"


@pytest.fixture
def run(cli, tmp_path):
    return lambda *arguments, **options: cli("--data", tmp_path / "data", *arguments, **options)


@pytest.fixture
def connect(monkeypatch):
    def to(server):
        monkeypatch.setenv("HONCHO_URL", f" {server.url}/v3/ ")
        monkeypatch.setenv("HONCHO_WORKSPACE_ID", server.workspace)

    return to


def test_the_demo_shows_both_blocks_and_touches_nothing_of_the_users(cli, honcho, connect, tmp_path):
    connect(honcho)

    result = cli("demo")

    assert result.status == 0
    assert all(part in result.out for part in ("<memory-briefing>", "<memory-recall>", "port 6543"))
    assert "to be followed\n- don't ever force-push" in result.out
    assert "(nothing is added)\n\nNo model was used" in result.out
    assert honcho.requests == []
    assert list((tmp_path / "home").iterdir()) == []


def test_the_demo_shows_what_a_configured_model_adds(cli, mocker):
    paid = {"type": "amount", "unit": "EUR", "labels": ["spending"], "cues": "spent total"}
    changes = [
        add("two years sober", "Dana is sober.", subject="Dana", names=["sister"]),
        add("89 euros", "A disk cost 89 euros.", value=89, **paid),
        add("34 euros", "A case cost 34 euros.", value=34, **paid),
    ]
    mocker.patch.object(completions, "configured", return_value=Model(changes).writer)

    out = cli("demo").out

    assert "Dana is sober." in out.partition("a present for my sister")[2]
    assert ("123 EUR" in out, "No model" in out) == (True, False)


def test_the_default_folder_is_the_users_own(cli, tmp_path):
    cli("remember", "tea")
    assert list((tmp_path / "home").rglob("memory.db"))


def test_import_briefing_recall_and_search(run):
    assert "Imported 12 messages" in run("import", EXAMPLES).out
    assert "Imported 0 messages" in run("import", EXAMPLES).out
    run("remember", "I", "drink", "tea", "--type", "preference")

    briefing = json.loads(run("briefing", "--json", "--tokens", 110).out)
    assert briefing["tokens"] == tokens.count(briefing["text"]) <= 110
    assert briefing["items"][0]["kind"] == "note"
    recall = json.loads(run("recall", "which ticket was the umlaut bug in the invoice export?", "--json").out)
    assert {"kind": "message", "chat": "invoice-export", "source_id": "m1"}.items() <= recall["items"][
        0
    ].items()
    assert "export_csv.py" in run("search", "export_csv").out
    assert (
        json.loads(run("status", "--json").out).items()
        >= {"endpoint": "embedded", "messages": 12, "queued": 0, "rejected": 0}.items()
    )


def test_recall_answers_each_piped_line(run):
    run("import", EXAMPLES)

    answers = run("recall", "-", typed='\ufeffstaging port\r\n\nok\n"AND (*\n').out.splitlines()

    assert [bool(json.loads(line)["text"]) for line in answers] == [True, False, False, False]


def test_sync_exits_zero_only_when_nothing_waits(run, any_honcho, connect):
    run("import", EXAMPLES)
    assert run("sync", "--backlog").status == 1
    connect(any_honcho)
    assert run("sync").status == 0
    assert any_honcho.sessions() == set()

    any_honcho.stop()
    down = run("sync", "--backlog", "--timeout", 0)
    assert down.status == 1
    assert all(words in down.err for words in ("12 entries", "about $", "Honcho is down"))

    any_honcho.start()
    assert run("sync").status == 0
    assert len(any_honcho.texts("chat-staging-database")) == 4


def test_forget_asks_first(run):
    run("import", EXAMPLES)

    refused = run("forget", "--match", "moselle")
    assert (refused.status, "Moselle" in refused.err) == (1, True)
    assert run("forget", "--match", "moselle", typed="y\n").status == 0
    assert "Forgot 5 entries" in run("forget", "--chat", "invoice-export", "--yes").out
    key = json.loads(run("search", "6543", "--json").out)["items"][0]["id"]
    assert "Forgot 1 entry" in run("forget", "--entry", key, "--yes").out
    assert "vegetarian" in run("search", "vegetarian").out
    assert "Forgot 8 entries" in run("forget", "--all", "--yes").out


def test_forget_by_words_reaches_the_owners_isolated_projects_only(cli, rig):
    rig.configure("client", isolated=True)
    rig.say("quokka", project="client")
    rig.say("quokka", sender="telegram:1")

    assert "Forgot 1 entry" in cli("--data", rig.data, "forget", "--match", "quokka", "--yes").out
    assert "quokka" in cli("--data", rig.data, "--person", "telegram:1", "search", "quokka").out


def test_a_forget_beside_the_host_clears_its_loaded_briefings(cli, host):
    host.command("/remember My quokka is called Biscuit")
    chat = host.chat()
    assert "quokka" in chat.say("hello").system

    cli("--data", host.data, "forget", "--match", "quokka", "--yes")

    assert "quokka" not in chat.say("hello").system


@pytest.mark.parametrize(
    "arguments",
    [
        ["nonsense"],
        ["recall"],
        ["briefing", "--tokens", "x"],
        ["forget"],
        ["forget", "--match", " "],
        ["forget", "--all", "--chat", "c"],
    ],
)
def test_bad_usage_exits_two(run, arguments):
    result = run(*arguments)
    assert (result.status, result.out) == (2, "")
    assert "Usage" in result.err


def test_no_failure_shows_a_traceback(cli, tmp_path, monkeypatch, mocker):
    monkeypatch.delenv("HONCHO_MEMORY_STRICT")
    (tmp_path / "file").touch()
    assert cli("--data", tmp_path / "file" / "below", "status").status == 1

    mocker.patch("honcho_memory.helpers.services.status.flow_of", side_effect=RuntimeError("unforeseen"))
    result = cli("status")
    assert (result.status, result.err.count("\n")) == (1, 1)


def test_stored_text_does_not_drive_the_terminal(run):
    run("remember", "quokka \x1b[2J\x07")
    assert not any("\x1b" in run(*arguments).out for arguments in (["search", "quokka"], ["briefing"]))


def test_a_corrupt_store_is_kept_aside_and_the_command_goes_on(run, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/memory.db").write_bytes(b"rubbish" * 1000)

    result = run("remember", "tea")

    assert (result.status, "is kept as" in result.err) == (0, True)


def test_doctor_says_how_to_mend_each_fault(cli, rig, honcho, mocker):
    rig.connect(honcho)
    assert cli("--data", rig.data, "doctor").status == 0

    honcho.key = "right"
    rig.configure(cache_ttl="soon")
    mocker.patch("honcho_memory.helpers.setup.packages.advice", return_value="Install htmx-flask.")
    result = cli("--data", rig.data, "doctor")

    assert result.status == 1
    faults = [line for line in result.out.splitlines() if line.startswith("MEND")]
    assert [line.split()[1] for line in faults] == ["packages", "settings", "connection"]
    assert "Set HONCHO_API_KEY" in faults[2]


def test_the_hosts_execute_button_runs_doctor(host):
    shutil.rmtree(host.plugin / "extensions")
    done = subprocess.run([sys.executable, "execute.py"], cwd=host.plugin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert str(host.data / "memory.db") in done.stdout


def test_the_debug_log_holds_neither_keys_nor_text(rig, honcho):
    rig.connect(honcho)
    rig.say("unlogged")
    rig.sync()
    assert not (rig.data / "debug.log").exists()

    rig.configure(debug=True)
    rig.set_secrets(HONCHO_API_KEY="velvet-otter")
    honcho.fail_uploads(503)
    rig.say("quokka")
    rig.sync()
    rig.recall("quokka")

    text = (rig.data / "debug.log").read_text()
    assert {json.loads(line)["event"] for line in text.splitlines()} == {
        "failed",
        "checked",
        "uploaded",
        "looked-up",
    }
    assert "quokka" not in text
    assert "velvet" not in text


def test_watch_follows_the_log_through_rotations(tmp_path, monkeypatch):
    monkeypatch.setattr(eventlog, "_MOST_BYTES", 200)
    log, numbers = eventlog.EventLog(tmp_path / "logs", lambda: True), iter(range(100))

    lines = log.follow(lambda _: log.write("event", number=next(numbers)))

    assert [json.loads(next(lines))["number"] for _ in range(20)] == list(range(20))
    assert {path.name for path in (tmp_path / "logs").iterdir()} <= {
        "debug.log",
        "debug.log.1",
        "debug.log.2",
    }


@pytest.mark.parametrize("option", ["--project", "--person"])
def test_an_endless_name_is_refused_before_anything_is_opened(run, tmp_path, option):
    result = run(option, "email:" + "x" * 105_000, "remember", "I keep bees")

    assert result.status == 1
    assert result.err == "Nothing was done: the name of a project or a person has at most 500 characters.\n"
    assert not (tmp_path / "data").exists()


def test_a_note_may_name_its_type_first_as_in_a_chat(run):
    run("remember", "Rule:", "tabs", "are", "banned")
    assert "to be followed\n- tabs are banned" in run("briefing").out


def test_a_write_up_says_why_the_model_failed_on_a_message(run, mocker):
    run("import", EXAMPLES)
    late = [NoAnswer("It took too long.")] * 100
    mocker.patch.object(completions, "configured", return_value=Model(*late).writer)

    result = run("write-up", "--yes")

    assert (result.status, result.err.count("It took too long.")) == (1, 1)
