import re
import shlex
import sys

from jsonschema import Draft202012Validator

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.cli.main import main
from support.fake_host import TELEGRAM
from support.mcp_client import converse
from support.rig import eventually

GOAL = "Save 9000 euros for a boat by June"


def server(folders):
    return [sys.executable, "-P", "-m", "honcho_memory.helpers.cli.main", "--data", folders.data, "mcp"]


def test_a_real_client_shares_one_store_with_a_running_host(host):
    host.configure(embeddings="off")
    host.command("/hatch financial adviser Penny")
    chat = host.chat(profile="penny")
    chat.say("LESSON: Fees - compare the fees first")
    chat.tool("honcho_remember", text=GOAL, type="goal")
    host.chat(telegram_user_id=1001).say("My boat is red", door=TELEGRAM)
    calls = {
        GOAL: ("honcho_briefing", {}),
        ", saved by the agent;": ("honcho_about", {}),
        "for a boat": ("honcho_search", {"query": "boat", "search_limit": 5}),
        "these are search results": ("honcho_chat", {"query": "boat"}),
        "Fees": ("honcho_session_summary", {"session_id": f"chat-{chat.id}"}),
        "Saved as note": ("honcho_remember", {"text": "Zoë's rent is 900 €", "companion": "penny"}),
        "compare the fees": ("honcho_lessons", {"query": "fees"}),
        "Began handoff": ("honcho_handoff", {"action": "start", "title": "Open an account"}),
        "Open an account": ("honcho_handoff", {"action": "list"}),
        "Penny: Helps with budgets": ("honcho_companion_briefing", {}),
        "you are Penny": ("honcho_companion_briefing", {"companion": "Penny"}),
    }

    tools, results = converse(server(host), list(calls.values()))

    for wanted, (is_error, text) in zip(calls, results, strict=True):
        assert not is_error
        assert wanted in text
        assert "boat is red" not in text
    assert re.search(r"keep as Penny\n- \S+ Save 9000", results[-1][1])
    hosts = {path.stem for path in (PLUGIN_DIR / "tools").glob("honcho_*.py")}
    assert hosts < {tool["name"] for tool in tools} == {name for name, _ in calls.values()}
    for tool in tools:
        Draft202012Validator.check_schema(tool["inputSchema"])
    system = host.chat(profile="penny").say("hello").system
    assert re.search(r"own notes, as Penny\n- \S+ Zoë's rent is 900 €", system)
    assert "Open an account" in system


def test_wrong_calls_are_errors_that_a_model_can_act_on_and_the_server_goes_on(rig):
    rig.configure(embeddings="off")
    calls = {
        "`query` is required": ("honcho_search", {}),
        "single value": ("honcho_search", {"query": ["a"]}),
        "`session_id` is required": ("honcho_session_summary", None),
        "no companions": ("honcho_companion_briefing", {"companion": "Penny"}),
        "category is one of": ("honcho_lessons", {"category": "x"}),
        "must be one of honcho_briefing": ("honcho_forget", {}),
        "Memory has nothing so far": ("honcho_briefing", {}),
    }

    _, results = converse(server(rig), list(calls.values()))

    assert [is_error for is_error, _ in results] == [True] * 6 + [False]
    assert all(wanted in text for wanted, (_, text) in zip(calls, results, strict=True))


def test_a_note_reaches_honcho_once_beside_the_host(host, any_honcho):
    host.connect(any_honcho, embeddings="off")
    host.chat().say("hello")

    converse(server(host), [("honcho_remember", {"text": GOAL}), ("honcho_search", {"query": "boat"})])
    host.memory.tick()

    assert eventually(any_honcho.conclusions, 40) == [GOAL]


def test_switched_off_it_stores_nothing(rig):
    rig.configure(enabled=False)

    _, results = converse(server(rig), [("honcho_remember", {"text": GOAL})])

    assert results == [(True, "Memory is switched off in the settings.")]
    assert not rig.holds_bytes("boat")


def test_forget_gives_the_preview_and_a_command_with_which_the_user_confirms(rig):
    rig.configure(embeddings="off")
    rig.say("My dog Rex gets fits at night.")
    rig.memory.store.fold()
    calls = [("honcho_remember", {"forget": words}) for words in ("Rex's fits", "zebras")]

    _, [(is_error, listed), (_, nothing)] = converse(server(rig), calls)

    assert not is_error
    assert re.search(r"Nothing is forgotten yet.*\n1\. .*Rex gets fits at night", listed, re.DOTALL)
    assert nothing.startswith("Nothing in memory matches")
    assert rig.rows("SELECT 1 FROM entries WHERE text LIKE '%Rex%'")
    assert main([*shlex.split(listed.rpartition(": honcho-memory ")[2]), "--yes"]) == 0
    assert not rig.rows("SELECT 1 FROM entries WHERE text LIKE '%Rex%'")
