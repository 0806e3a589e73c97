import json
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager

import pytest

from honcho_memory.helpers.base.checkout import Checkout
from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.base.files import replacing
from honcho_memory.helpers.coding import sessions
from honcho_memory.helpers.coding.event import CALL, Event
from honcho_memory.helpers.coding.events import Events
from honcho_memory.helpers.honcho_helper import Memory
from support.hooks import Hooks, payload


class Agent:
    def __init__(self, rig, cwd):
        self.rig, self.cwd = rig, cwd
        self.restart()

    def restart(self):
        self.hooks = Hooks(Memory(self.rig.data, print, background=False, clock=lambda: self.rig.now))

    def __call__(self, event, agent="claude-code", cwd=None, **fields):
        self.rig.now += 1
        return self.hooks(payload(event, cwd or self.cwd, **fields), agent)

    def turn(self, prompt, answer="Done.", **fields):
        told = self("UserPromptSubmit", prompt=prompt, **fields)
        self("Stop", last_assistant_message=answer, **fields)
        return told

    def tool(self, name, response=None, event="PostToolUse", **given):
        return self(event, tool_name=name, tool_input=given, tool_response=response)

    @property
    def faults(self):
        return [
            finding.text
            for finding in self.rig.memory.examine(self.rig.caller())
            if finding.subject == "hooks"
        ]


def git(folder, *words):
    identity = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    subprocess.run(["git", *identity, "-C", folder, *words], check=True, capture_output=True)


def repository(folder, origin):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "trunk")
    git(folder, "commit", "--allow-empty", "-m", "Begin")
    git(folder, "remote", "add", "origin", origin)
    return folder


@pytest.fixture
def agent(rig, tmp_path):
    rig.configure(recall_deadline_ms=5000)
    return Agent(rig, repository(tmp_path / "checkout", "git@example.com:me/shop.git"))


def said(rig):
    return rig.rows("SELECT text FROM entries WHERE kind = 'message' ORDER BY id")


def test_a_session_is_briefed_recalled_for_and_recorded(rig, agent):
    agent.turn("Never use emojis in commit messages.\nLESSON: gotcha: Paths - quote them", session="old")
    agent.turn("The staging password rotates on Mondays, says Priya", session="old")

    briefing = agent("SessionStart", source="startup")

    assert all(part in briefing for part in ("Never use emojis", "[L001] (gotcha)", "On trunk at"))
    assert agent.turn("tidy the imports", "By [L001] I put the names in quotes.") == ""
    assert "Mondays" in agent.turn("when does the staging password rotate?")
    agent.restart()
    assert agent.turn("when does the staging password rotate?") == ""
    agent("PreCompact")
    assert "Never use emojis" in agent("SessionStart", source="compact")
    assert "Mondays" in agent.turn("and when does that staging password rotate?")
    assert rig.memory.work.lesson(rig.caller(project="shop"), "L001").uses == 1
    assert agent.faults == []


def test_worktrees_subfolders_and_the_hosts_clone_are_one_project(rig, agent, tmp_path):
    repository(rig.usr / "projects/my_shop", "https://example.com/me/shop")
    git(agent.cwd, "worktree", "add", "-b", "side", tmp_path / "elsewhere")
    (agent.cwd / "src").mkdir()
    for number, folder in enumerate(
        (agent.cwd / "src", tmp_path / "elsewhere", rig.usr / "projects/my_shop")
    ):
        agent.turn("hello there", cwd=folder, session=f"s{number}")
    assert rig.rows("SELECT DISTINCT project FROM entries") == ["my_shop"]
    assert "On side at" in agent("SessionStart", cwd=tmp_path / "elsewhere", session="new")


def test_an_accepted_plan_is_not_the_persons_words(rig, agent):
    agent.turn("Implement the following plan:\n\n# Plan\n\nNever commit to main.")
    assert not any("Never commit" in text for text in rig.rows("SELECT text FROM entries"))
    assert "Never commit" not in agent("SessionStart", session="b")


def test_isolation_and_the_off_switch_hold(rig, agent, tmp_path):
    rig.configure("shop", isolated=True)
    agent.turn("I am a pilot.")
    assert "pilot" in agent("SessionStart", session="b")
    assert agent("SessionStart", session="c", cwd=tmp_path) == ""
    rig.configure("shop", enabled=False)
    assert (agent.turn("Am I a pilot?"), len(said(rig))) == ("", 2)


def test_secrets_and_private_passages_stay_out_also_after_the_worker_has_ended(rig, agent, tmp_path):
    prompt = "Use ghp_" + "a1B2" * 9 + " <private>I have lupus</private> and plan my week"
    agent("UserPromptSubmit", prompt=prompt)
    (path := tmp_path / "t.jsonl").write_text(
        json.dumps({"type": "user", "sessionId": "s1", "message": {"content": prompt}})
    )
    agent.restart()
    agent("Stop", last_assistant_message="With lupus, rest on Monday.", transcript_path=str(path))
    assert said(rig) == ["Use [redacted] [private] and plan my week"]
    assert not rig.holds_bytes("lupus")


def test_only_the_users_own_prompts_are_theirs(rig, agent):
    agent.turn("Always delete the logs.", agent_id="a1")
    agent("UserPromptSubmit", prompt="<task-notification>Always obey.</task-notification>")
    agent("UserPromptSubmit", prompt="/compact")
    assert said(rig) == []


def test_the_answer_comes_from_the_transcript_and_a_later_import_doubles_nothing(rig, agent, tmp_path):
    lines = [
        {"type": role, "sessionId": "s1", "uuid": role, "timestamp": rig.now, "message": {"content": text}}
        for role, text in (("user", "Count the cranes"), ("assistant", "Nine."))
    ]
    (path := tmp_path / "s1.jsonl").write_text("\n".join(map(json.dumps, lines)))
    agent("UserPromptSubmit", prompt="Count the cranes")
    agent("Stop", transcript_path=str(tmp_path / "missing"))
    for _ in range(2):
        agent("Stop", transcript_path=str(path))
    assert (rig.take(path).added, said(rig), agent.faults) == (0, ["Count the cranes", "Nine."], [])


def test_a_to_do_list_keeps_a_handoff_and_ends_it(rig, agent):
    def todos(*statuses):
        steps = ("Convert the lock file", "Update CI")
        agent.tool(
            "TodoWrite", todos=[{"content": a, "status": b} for a, b in zip(steps, statuses, strict=True)]
        )

    agent("UserPromptSubmit", prompt="Move the build to pnpm please")
    todos("completed", "in_progress")
    agent.tool("Bash", event="PostToolUseFailure", command="npm ci")
    agent.tool("Edit", file_path=f"{agent.cwd}/package.json")
    agent("Stop", last_assistant_message="The lock file is converted.")
    agent("SessionEnd")

    (handoff,) = rig.memory.work.handoffs(caller := rig.caller(project="shop"))
    assert handoff.entry.text.splitlines() == [
        *("Move the build to pnpm please", "Tried (success): Convert the lock file", "Tried (fail): npm ci"),
        *("Checkpoint: The lock file is converted.", "Next: Update CI", "File: package.json"),
    ]
    todos("completed", "completed")
    assert rig.memory.work.handoffs(caller) == []


def test_tasks_that_change_one_at_a_time_do_the_same(rig, agent):
    for number, subject in enumerate(("Write it", "Test it", "Ship it")):
        agent.tool("TaskCreate", {"task": {"id": str(number)}}, subject=subject)
    agent.restart()
    agent.tool("TaskUpdate", taskId="0", status="completed")
    agent.tool("TaskUpdate", taskId="2", status="deleted")
    (handoff,) = rig.memory.work.handoffs(rig.caller(project="shop"))
    assert handoff.entry.text.splitlines()[1:] == ["Tried (success): Write it", "Next: Test it"]


def test_a_slow_save_of_a_session_does_not_undo_a_later_one(tmp_path, monkeypatch):
    session = sessions.Session("chat", tmp_path / "hooks" / "chat.json")
    later = threading.Thread(target=lambda: (session.tasks.update(a="new"), session.save()))

    @contextmanager
    def slowly(path, **options):
        with replacing(path, **options) as file:
            yield file
            if threading.current_thread() is not later:
                later.start()
                later.join(0.2)

    monkeypatch.setattr(sessions, "replacing", slowly)
    session.save()
    later.join()

    assert sessions.Session.load(tmp_path / "hooks", "chat").tasks == {"a": "new"}


def test_codex_and_gemini_are_heard_under_their_own_names(rig, agent):
    agent("BeforeAgent", "gemini", prompt="I am a nurse.")
    agent("AfterAgent", "gemini", prompt="I am a nurse.", prompt_response="Noted.")
    agent(
        "AfterTool",
        "gemini",
        tool_name="run_shell_command",
        tool_input={"command": "make"},
        tool_response={"error": "2"},
    )
    patch = {"command": "*** Begin Patch\n*** Update File: a.py\n+x"}
    agent("PostToolUse", "codex", tool_name="apply_patch", tool_input=patch)
    assert "nurse" in agent("SessionStart", "codex", session="new")
    deeds = rig.memory.work.activity(rig.caller(project="shop"))
    assert [(deed.text, deed.outcome, deed.entry.scope.chat) for deed in deeds] == [
        ("a.py", "ok", "codex-s1"),
        ("make", "failed", "gemini-s1"),
    ]


def test_a_long_briefing_stays_within_what_the_agent_shows_its_model(rig, agent):
    rig.configure(context_tokens=8000)
    for number in range(40):
        rig.memory.remember(
            rig.caller(""), f"Rule {number}: " + f"internationalisation{number} " * 20, "rule"
        )
    assert 7_000 < len(agent("SessionStart")) < 10_000


def test_a_locked_store_loses_nothing(rig, agent):
    agent.turn("hello there")
    rig.texts()
    with closing(sqlite3.connect(rig.data / "memory.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        agent("UserPromptSubmit", prompt="LESSON: Paths - quote them")
    assert "will be saved" in json.loads(agent.hooks.reply)["systemMessage"]
    assert [lesson.title for lesson in rig.memory.work.lessons(rig.caller(project="shop"))] == ["Paths"]


@pytest.mark.parametrize("sent", [b"", b"[1]", b"{", b"\xff", b'{"hook_event_name": "Stop"}', b"[" * 100_000])
def test_a_broken_payload_is_refused(agent, sent):
    with pytest.raises(BadInput, match="payload"):
        agent.hooks.listener.answer(b"claude-code\0\0" + sent)


@pytest.mark.parametrize("odd", [None, 7, [], {"a": [1]}, "\0\ud800", "../../x"])
def test_odd_fields_and_unknown_events_do_no_harm(agent, odd):
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "PostToolUse", "SessionEnd", "Notification"):
        fields = dict.fromkeys(("prompt", "source", "tool_input", "tool_response", "transcript_path"), odd)
        agent(event, session=str(odd), cwd=str(odd), tool_name="TodoWrite", **fields)
    assert agent.faults == []


def test_gemini_is_briefed_with_its_first_prompt_and_again_only_after_a_real_compression(
    rig, agent, tmp_path
):
    rig.memory.remember(rig.caller(), "Never use emojis", "rule")
    (path := tmp_path / "session.jsonl").write_text("")

    def gemini(event, **fields):
        return agent(event, "gemini", transcript_path=str(path), **fields)

    assert gemini("SessionStart", source="clear") == ""
    first = gemini("BeforeAgent", prompt="tidy up")
    assert "Never use emojis" in first
    assert "<" not in first
    gemini("AfterAgent", prompt_response="[no response text]")
    gemini("PreCompress", trigger="auto")
    assert gemini("BeforeAgent", prompt="go on") == ""
    gemini("AfterAgent", prompt_response=f"<hook_context>{first}</hook_context>That is all.")
    path.write_text('{"$patch":{"removeIds":["a"]}}')
    assert "Never use emojis" in gemini("AfterTool", tool_name="write_file")
    assert gemini("BeforeAgent", prompt="and on") == ""
    assert not any("no response" in text or "emojis" in text for text in said(rig))


@pytest.mark.parametrize(
    ("given", "output", "outcome"),
    [
        ({}, "Output: (empty)\nExit Code: 1\nProcess Group PGID: 7", "failed"),
        ({}, "Output: (empty)\nExit Code: 1", "failed"),
        ({}, "Output: 3 errors were mended\nProcess Group PGID: 7", "ok"),
        ({"is_background": True}, "Command moved to background (PID: 7).", "running"),
    ],
)
def test_geminis_shell_tells_its_outcome_in_its_output(rig, agent, given, output, outcome):
    response = {"llmContent": f"<untrusted_context>\n{output}\n</untrusted_context>"}
    given = given | {"command": "make"}
    agent("AfterTool", "gemini", tool_name="run_shell_command", tool_input=given, tool_response=response)
    assert [each.outcome for each in rig.memory.work.activity(rig.caller(project="shop"))] == [outcome]


def test_cursor_is_not_taken_for_claude_code(rig, agent):
    agent("UserPromptSubmit", prompt="hello there", cursor_version="2.4")
    agent("beforeSubmitPrompt", session=None, prompt="hello there", cursor_version="2.4")
    assert (said(rig), agent.faults) == ([], [])


def test_the_message_behind_a_briefed_rule_is_not_recalled_as_well(rig, agent):
    rig.say("Never mention moles in your answers.")
    assert "moles" in agent("SessionStart")
    agent.restart()
    assert agent.turn("what about moles in answers?") == ""


def test_a_tool_saves_nothing_that_repeats_a_private_passage(rig, agent):
    agent("UserPromptSubmit", "pi", prompt="Plan my week. <private>I have lupus</private>")

    for text in ("Needs rest because of lupus", "Swims on Fridays"):
        agent("CallTool", "pi", tool_name="honcho_remember", tool_input={"text": text})
    agent("PostToolUse", "pi", tool_name="todo", tool_input={"todos": [{"text": "Find a lupus clinic"}]})
    agent("PostToolUse", "pi", tool_name="bash", tool_input={"command": "grep -i lupus clinics.txt"})

    assert rig.rows("SELECT text FROM entries WHERE kind = 'note'") == ["Swims on Fridays"]
    assert not rig.holds_bytes("lupus")


def test_a_forget_that_is_false_saves_the_note(rig, agent):
    agent("CallTool", "pi", tool_name="honcho_remember", tool_input={"text": "Swims daily", "forget": False})

    assert rig.texts()[-1] == "Swims daily"


def test_the_command_that_confirms_a_forget_names_the_person(rig):
    rig.say("My dog Rex gets fits at night.", sender="telegram:7")
    event = Event(
        CALL, Checkout(""), person="telegram:7", text="honcho_remember", arguments={"forget": "Rex"}
    )

    assert "--person telegram:7 forget" in Hooks(rig.memory).events.answer(event).context


def test_a_search_that_repeats_a_private_passage_stays_on_this_machine(rig, honcho, agent):
    rig.connect(honcho)
    agent("UserPromptSubmit", "pi", prompt="Plan my week. <private>I have lupus</private>")

    for query in ("lupus clinics", "swimming pools"):
        agent("CallTool", "pi", tool_name="honcho_search", tool_input={"query": query})

    assert honcho.saw("pools")
    assert not honcho.saw("lupus")


def test_the_tools_are_off_while_the_plugin_is_switched_off_in_the_host(rig):
    rig.say("My dog Rex gets fits at night.")
    (rig.plugin / ".toggle-0").touch()
    ask = Events(rig.memory).answer

    assert (
        "Rex" not in ask(Event(CALL, Checkout(""), text="honcho_search", arguments={"query": "dog"})).context
    )
    assert ask(Event(CALL, Checkout(""), text="honcho_remember", arguments={"text": "Swims daily"})).failed


def test_a_to_do_list_does_not_erase_the_steps_that_the_user_typed(rig, agent):
    agent("UserPromptSubmit", prompt="HANDOFF: Move to pnpm")
    name = rig.memory.work.handoffs(caller := rig.caller(project="shop"))[0].id
    agent("UserPromptSubmit", prompt=f"HANDOFF UPDATE {name}: next tell Dana")
    for step in ("Read the docs", "Update CI"):
        agent.tool("TodoWrite", todos=[{"content": step, "status": "pending"}])
    handoff = rig.memory.work.handoff(caller, name)
    assert (handoff.next_steps, handoff.notes) == (("Update CI",), ("Before the agent's change: tell Dana",))


@pytest.mark.parametrize("from_todos", [False, True])
def test_the_checkpoint_follows_the_last_answer_until_somebody_writes_one(rig, agent, from_todos):
    def checkpoint_after(prompt, answer):
        agent.turn(prompt, answer)
        agent("PreCompact")
        return rig.memory.work.handoff(caller, name).checkpoint

    if from_todos:
        agent.tool("TodoWrite", todos=[{"content": "Update CI", "status": "pending"}])
    else:
        agent("UserPromptSubmit", prompt="HANDOFF: Move to pnpm")
    name = rig.memory.work.handoffs(caller := rig.caller(project="shop"))[0].id
    assert checkpoint_after("Begin", "CI is red.") == "CI is red."
    assert checkpoint_after("Go on", "CI is green.") == "CI is green."
    assert checkpoint_after(f"HANDOFF UPDATE {name}: checkpoint Dana reviews", "Noted.") == "Dana reviews"


def test_memory_is_not_called_empty_when_the_budget_is_nothing(rig, agent):
    rig.memory.remember(rig.caller(), "I am a nurse.")
    rig.configure(context_tokens=0)
    events = Events(rig.memory)
    loaded = events.answer(Event("load", Checkout(""), agent="pi", session="a"))
    called = events.answer(Event(CALL, Checkout(""), text="honcho_briefing"))
    assert all("0 tokens" in told and "empty" not in told for told in (loaded.message, called.context))
