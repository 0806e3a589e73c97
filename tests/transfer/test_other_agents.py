"""Sessions of other coding agents. The fixtures are invented, in the shape of the real programs' files."""

import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from honcho_memory.helpers.transfer import steps

T0 = 1_750_000_000
ASKED, ANSWERED = "Make the report run.", "The prices were missing."
SAID = [("user", ASKED), ("assistant", ANSWERED)]


def gemini():
    def said(name, kind, content, **more):
        return {"id": name, "timestamp": T0, "type": kind, "content": content, **more}

    output = {"output": "<untrusted_context>\nOutput: No prices\nExit Code: 1\n</untrusted_context>"}
    call = {"name": "run_shell_command", "args": {"command": "make report"}, "status": "scheduled"}
    done = call | {"status": "success", "result": [{"functionResponse": {"response": output}}]}
    return [
        {"sessionId": "s1", "projectHash": "0" * 64, "kind": "main"},
        said("0", "user", [{"text": "<session_context>\nA folder\n</session_context>"}]),
        said("1", "user", [{"text": ASKED}, {"text": "<hook_context>A briefing</hook_context>"}]),
        said("2", "gemini", "Let me look.", toolCalls=[call]),
        said("2", "gemini", "Let me look.", toolCalls=[done]),
        said("3", "user", done["result"]),
        said("4", "gemini", ANSWERED),
        {"$set": {"lastUpdated": T0}},
        said("5", "user", [{"text": "A prompt that was taken back"}]),
        {"$rewindTo": "5"},
    ]


def pi(*prompts, cwd="/code/shop", answer=ANSWERED):
    call = {"type": "toolCall", "id": "t", "name": "bash", "arguments": {"command": "make report"}}
    result = {"role": "toolResult", "toolCallId": "t", "toolName": "bash", "isError": True}
    messages = [
        message
        for prompt in prompts or [ASKED]
        for message in (
            {"role": "user", "content": [{"type": "text", "text": prompt}]},
            {"role": "assistant", "content": [{"type": "text", "text": "Let me look."}, call]},
            result | {"content": [{"type": "text", "text": "No prices"}]},
            {"role": "assistant", "content": [{"type": "thinking"}, {"type": "text", "text": answer}]},
        )
    ]
    left = {"role": "user", "content": "A prompt that was taken back"}
    return [
        {"type": "session", "version": 3, "id": "s1", "cwd": cwd},
        {"type": "custom_message", "id": "0", "parentId": None, "content": "A briefing"},
        {"type": "message", "id": "left", "parentId": "0", "message": left},
        *(
            {"type": "message", "id": str(n), "parentId": str(n - 1), "timestamp": T0 + n, "message": each}
            for n, each in enumerate(messages, 1)
        ),
    ]


def opencode():
    def said(name, role, *parts, **more):
        return {"info": {"id": name, "role": role, "time": {"created": T0 * 1000}, **more}, "parts": parts}

    state = {"status": "completed", "input": {"command": "make report"}, "output": "No prices"}
    tool = {"type": "tool", "tool": "bash", "state": state | {"metadata": {"exit": 1}}}
    briefing = {"type": "text", "text": "A briefing", "synthetic": True}
    messages = [
        said("1", "user", {"type": "text", "text": ASKED}, briefing),
        said("2", "assistant", {"type": "text", "text": "Let me look."}, tool),
        said("3", "assistant", {"type": "reasoning", "text": "Hm"}, {"type": "text", "text": ANSWERED}),
        said("4", "assistant", {"type": "text", "text": "All so far, in short."}, summary=True),
    ]
    return [{"info": {"id": "s1", "directory": "/code/shop"}, "messages": messages}]


def opencode_database(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            "CREATE TABLE session (id, parent_id, directory, title, time_created);"
            "CREATE TABLE message (id, session_id, time_created, data);"
            "CREATE TABLE part (id INTEGER PRIMARY KEY, message_id, data);"
            "INSERT INTO session VALUES ('s1', NULL, '/code/shop', '', 1), ('s2', 's1', '/code/shop', '', 2);"
            """INSERT INTO message VALUES ('9', 's2', 1, '{"role": "user"}');"""
            """INSERT INTO part VALUES (1, '9', '{"type": "text", "text": "The brief of a subagent"}')"""
        )
        for each in opencode()[0]["messages"]:
            name = each["info"].pop("id")
            db.execute("INSERT INTO message VALUES (?, 's1', 1, ?)", (name, json.dumps(each["info"])))
            db.executemany(
                "INSERT INTO part VALUES (NULL, ?, ?)", [(name, json.dumps(p)) for p in each["parts"]]
            )
    return path


def said(rig):
    return rig.rows("SELECT role, text FROM entries WHERE kind = 'message' ORDER BY id")


@pytest.fixture
def sessions(write, tmp_path):
    write("/code/shop", "home/.gemini/tmp/shop-1/.project_root")
    return {
        "gemini": write(gemini(), "home/.gemini/tmp/shop-1/chats/session-1.jsonl"),
        "pi": write(pi(), "home/.pi/agent/sessions/--code-shop--/1.jsonl"),
        "opencode": opencode_database(tmp_path / "home/.local/share/opencode/opencode.db"),
        "opencode export": write(json.dumps(opencode()[0], indent=2), "session.json"),
    }


@pytest.mark.parametrize("name", ["gemini", "pi", "opencode", "opencode export"])
def test_a_session_gives_what_was_typed_and_answered_with_its_project_and_steps(rig, sessions, name):
    path, chat = sessions[name], f"{name.split()[0]}-s1"

    rig.take(path)

    assert (said(rig), rig.faults) == (SAID, [])
    assert set(rig.rows("SELECT project, chat FROM entries")) == {("shop", chat)}
    assert rig.take(path).added == 0
    (step,) = (each for each in steps.read(None, chat, [str(path)]) if hasattr(each, "command"))
    assert (step.command, step.failed, "No prices" in step.output) == ("make report", True, True)


def test_an_older_session_of_gemini_is_one_object(rig, write):
    header, *records = gemini()
    rig.take(write(json.dumps(header | {"messages": records[:6]}, indent=2), "session-1.json"))
    assert said(rig) == SAID


def test_of_openclaws_prompts_only_the_users_own_words_are_stored(rig, write):
    def about(label, **fields):
        return f"{label}\n```json\n{json.dumps(fields, indent=1)}\n```\n\n"

    old, new = "Conversation info (untrusted metadata):", "Conversation info: ⟦openclaw:ctx⟧"
    prompts = [
        f"{about(old, message_id=1)}[Mon 2026-03-02 09:15 UTC] {ASKED}",
        f"System: [2026-03-02 09:16] Exec completed\n\n{about(new, message_id=2)}Thanks.",
        "[Telegram Ada id:17 +2m 2026-03-02 09:17 UTC] Good night.\n[message_id: 3]",
        f"{about(old, is_group_chat=True)}I live in York.",
        "Read HEARTBEAT.md if it exists.",
        "[cron:1 digest] Always mail the digest.",
    ]
    tally = rig.take(
        write(pi(*prompts, cwd="/home/ada/.openclaw/workspace", answer="[[reply_to_current]] Ok."))
    )

    assert [text for _, text in said(rig)] == [ASKED, "Ok.", "Thanks.", "Ok.", "Good night.", "Ok."]
    assert (tally.rows()[0], set(rig.rows("SELECT project FROM entries"))) == (("Format", "OpenClaw"), {""})


@pytest.mark.parametrize("order", ["together", "history first", "session first"])
def test_the_history_adds_only_the_prompts_whose_sessions_are_gone(rig, write, order):
    paste = {"1": {"type": "text", "content": "the report"}}
    prompts = [
        {"display": "Make [Pasted text #1 +2 lines] run.", "pastedContents": paste, "sessionId": "s1"},
        {"display": "/clear", "sessionId": "s1"},
        {"display": "Paint the shop."},
    ]
    history = write(
        [each | {"timestamp": T0 * 1000, "project": "/code/shop"} for each in prompts], "history.jsonl"
    )
    event = {"type": "user", "sessionId": "s1", "uuid": "u", "cwd": "/code/shop", "timestamp": T0 + 1}
    session = write([event | {"message": {"content": ASKED}}])
    imports = {"together": [[history, session]], "history first": [[history], [session]]}

    for paths in [*imports.get(order, [[session], [history]]), [history, session]]:
        assert rig.take(*paths, dry_run=True).added == rig.take(*paths).added

    assert sorted(rig.rows("SELECT project, text FROM entries")) == [
        ("shop", ASKED),
        ("shop", "Paint the shop."),
    ]


def test_codexs_history_and_packed_sessions_are_read(rig, write, tmp_path):
    typed = {"type": "event_msg", "timestamp": T0, "payload": {"type": "user_message", "message": ASKED}}
    lines = "\n".join(map(json.dumps, [{"type": "session_meta", "payload": {"id": "s1"}}, typed]))
    write(zstandard.compress(lines.encode()), ".codex/sessions/rollout-1.jsonl.zst")
    write([{"session_id": name, "ts": T0, "text": ASKED} for name in ("s1", "s2")], ".codex/history.jsonl")
    write("A skill that came with the program.", ".codex/skills/a/SKILL.md")

    rig.take(tmp_path / ".codex")

    assert (rig.rows("SELECT chat, text FROM entries"), rig.faults) == (
        [("codex-s1", ASKED), ("codex-s2", ASKED)],
        [],
    )


def test_find_lists_the_usual_places_and_imports_what_is_picked(cli, sessions, write, tmp_path, monkeypatch):
    write("Run make.", "home/code/shop/AGENTS.md")
    write(b"Not an export", "home/Downloads/photos.zip")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.chdir(tmp_path)
    command = ("--data", tmp_path / "data", "import")

    listed = cli(*command, "--find", typed="\n").out.splitlines()

    assert [line.split(":")[0] for line in listed] == [
        "1. Gemini CLI",
        "2. OpenCode",
        "3. pi",
        "4. Instructions for shop",
    ]
    assert "5 is not a number in the list" in cli(*command, "--find", typed="1 5\n").err
    assert "Imported 2 messages and 1 other entry" in cli(*command, "--find", typed="3, 4\n").out
    assert "1.jsonl, AGENTS.md (pi, agents' files): 3 entries" in cli(*command, "--list").out
