import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.store.errors import StoreError
from honcho_memory.helpers.work import activity
from honcho_memory.helpers.work.handoffs import Change, Step

DAY = 86_400


def id_in(text):
    return re.search(r"hf-[0-9a-f]{7}\b", text)[0]


@pytest.fixture
def tool(rig):
    return lambda chat="c1", **arguments: rig.tool("handoff", arguments, chat, project="shop")


@pytest.fixture
def did(rig, work, shop):
    def deed(action, text, outcome="ok", chat="c1", answered=True, **origin):
        rig.now += 1
        work.log_activity(shop(chat, **origin), action, text, outcome)
        work.tidy(shop(chat, **origin), answered=answered)

    return deed


def test_an_open_handoff_is_in_its_projects_briefing_with_what_failed(rig, typed):
    name = id_in(typed("HANDOFF: Move to pnpm"))
    typed(f"HANDOFF UPDATE {name}: tried fail - npm ci in the old image\nHANDOFF UPDATE {name}: next a; b")
    typed("PLAN MODE: Plan the garden", project="")

    assert re.search(
        rf"- {name} Move to pnpm \(open, research, [-\d]+\) "
        r"\| FAILED: npm ci in the old image \| next: a \| next: b",
        rig.briefing(project="shop"),
    )
    assert "garden" not in rig.briefing(project="shop")
    assert "Plan the garden (open, planning" in rig.briefing()
    assert "hf-" not in rig.briefing(project="blog")


def test_the_agent_keeps_a_handoff_with_one_tool(rig, tool, work, shop):
    name = id_in(tool(action="start", title="Move to pnpm", next=["convert", "fix CI"], id="", tried=None))
    tool(tried="npm ci", outcome="failed", checkpoint="half way", files=["package.json"], next="")
    tool("c2", action="update", id=name, tried="pnpm import", outcome="success", files="pnpm-lock.yaml")

    shown = tool("c3", action="show", id=name)
    for part in (
        "FAILED: npm ci",
        "worked: pnpm import",
        "half way",
        "next: fix CI",
        "package.json, pnpm-lock.yaml",
    ):
        assert part in shown
    assert name in tool("c3", action="list")
    assert name in rig.tool("search", {"query": "pnpm import"})
    assert name in tool("c4", action="start", title="move to PNPM")

    assert "type lesson" in tool(action="complete")
    assert "pnpm" not in rig.briefing(project="shop") + rig.recall("move to pnpm", project="shop")
    (kept,) = work.handoffs(shop(), archived=True)
    assert (kept.status, len(kept.tried)) == ("done", 2)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"action": "fly"}, "one of start, update"),
        ({"action": "start"}, "needs a title"),
        ({"action": "update"}, "at least one"),
        ({"id": "hf-0000000", "checkpoint": "x"}, "no handoff “hf-0000000”"),
        ({"tried": "x"}, "needs `outcome`"),
        ({"tried": [{"what": "x"}]}, "plain text"),
        ({"phase": "dreaming"}, "a phase is one of"),
        ({"status": "asleep"}, "a status is one of"),
        ({"checkpoint": "x " * 2000}, "at most"),
        ({"action": "start", "title": "x" * 300}, "at most"),
    ],
)
def test_a_bad_call_says_what_is_right_and_changes_nothing(tool, work, shop, arguments, told):
    tool(title="Move to pnpm")
    before = work.handoffs(shop())
    assert told in tool(**arguments)
    assert work.handoffs(shop()) == before


def test_two_chats_updating_one_handoff_lose_nothing(rig, work, shop):
    handoff, _ = work.begin_handoff(shop(), Change("Move to pnpm"))

    def update(chat):
        memory = rig.open()
        for number in range(15):
            change = Change(tried=(Step("fail", f"{chat} {number}"),), files=(f"{chat}.py",))
            memory.work.update_handoff(shop(chat), handoff.id, change)
        memory.close()

    with ThreadPoolExecutor() as pool:
        list(pool.map(update, ["c1", "c2"]))

    body = work.handoff(shop(), handoff.id)
    assert (len(body.tried), sorted(body.files)) == (30, ["c1.py", "c2.py"])


def test_a_long_handoff_still_shows_its_latest_failure(rig, tool):
    tool(title="Move to pnpm", next=["ship it"])
    tool(tried="the decisive failure", outcome="fail")
    tool(tried=[f"step {number} " + "with many words " * 20 for number in range(40)], outcome="success")

    for budget in (1200, 300):
        rig.configure(context_tokens=budget)
        assert "FAILED: the decisive failure" in rig.briefing(project="shop")
    assert "is full" in tool(tried=[f"{number} " + "more " * 300 for number in range(10)], outcome="partial")
    assert "is complete" in tool(action="complete", checkpoint="more " * 300)


def test_a_stale_handoff_leaves_the_briefing_until_it_is_resumed(rig, typed, work, shop):
    name = id_in(typed("HANDOFF: Move to pnpm"))
    rig.pause(15 * DAY)
    assert name not in rig.briefing(project="shop")
    assert work.handoffs(shop())[0].is_stale

    work.resume_handoff(shop("c2"), name)
    for number in range(6):
        typed(f"HANDOFF: Other job {number}", chat="c3")

    assert id_in(rig.briefing("c2", project="shop")) == name
    assert rig.briefing("c2", project="shop").count("- hf-") == 5


def test_nobody_else_reaches_a_handoff(rig, typed):
    name = id_in(typed("HANDOFF: Move to pnpm"))
    assert "no handoff" in typed(f"HANDOFF COMPLETE {name}", sender="telegram:1001")
    assert "no handoff" in rig.tool("handoff", {"action": "show", "id": name}, sender="telegram:1001")
    assert "private" in rig.tool("handoff", {"id": name, "note": "Quokka"}, private=True)

    rig.configure("shop", isolated=True)
    assert "no handoff" in typed(f"HANDOFF COMPLETE {name}", project="blog")
    assert name in rig.briefing(project="shop")


def test_the_phase_follows_tool_use_unless_it_is_set(typed, did, tool, work, shop):
    typed("HANDOFF: Move to pnpm")
    for action, text, outcome, phase in [
        ("ran", "pytest -q 2>/dev/null", "ok", "research"),
        ("wrote", "docs/plan.md", "ok", "planning"),
        ("wrote", "src/app.py", "ok", "implementing"),
        ("ran", "grep -r pnpm .", "ok", "implementing"),
        ("ran", "npm test", "failed", "implementing"),
        ("ran", "npm run test", "ok", "review"),
    ]:
        did(action, text, outcome)
        assert work.handoff(shop()).phase == phase

    did("wrote", "other.py", chat="c2")
    assert work.handoff(shop()).phase == "review"
    tool(phase="planning")
    did("wrote", "src/app.py")
    assert work.handoff(shop()).phase == "planning"
    tool(phase="auto")
    did("ran", "echo hi > notes.py")
    assert work.handoff(shop()).phase == "implementing"


def test_a_handoff_is_written_from_the_chats_activity(rig, did, work, shop):
    with pytest.raises(BadInput, match="no command"):
        work.handoff_from_activity(shop())
    rig.say("Move the build to pnpm", project="shop")
    did("ran", "npm ci", "failed")
    did("wrote", "package.json")
    did("wrote", "elsewhere.py", chat="c2")
    rig.say("thanks", project="shop")

    handoff, _ = work.handoff_from_activity(shop())

    assert handoff.entry.text == "Move the build to pnpm\nTried (fail): npm ci\nFile: package.json"
    assert handoff.phase == "implementing"


def test_the_log_keeps_the_last_fifty_of_each_project(rig, did, work, shop):
    work.log_activity(rig.caller(project="blog"), "ran", "hugo", "ok")
    for number in range(55):
        did("ran", f"echo {number}")

    assert [deed.text for deed in work.activity(shop())] == [f"echo {number}" for number in range(54, 4, -1)]
    assert rig.forget("all").forgotten == 51


def test_the_log_is_briefed_only_while_work_is_unfinished(rig, typed, did):
    did("ran", "npm ci", "failed", answered=False)
    assert "- ran npm ci (failed)" in rig.briefing(project="shop")
    assert "npm ci" not in rig.briefing(project="blog") + rig.briefing(project="shop", sender="telegram:1")

    did("wrote", "package.json")
    assert rig.briefing(project="shop") == ""
    assert "wrote package.json" in rig.briefing("c1", project="shop")

    typed("HANDOFF: Move to pnpm")
    assert "wrote package.json (no error seen)\n- ran npm ci" in rig.briefing(project="shop")


def test_activity_is_redacted_never_recalled_and_forgotten_by_its_words(rig, did):
    did("ran", "psql postgres://ada:hunter2secret@db/zanzibar")
    did("ran", "echo quokka", private=True)

    assert not rig.holds_bytes("hunter2secret")
    assert not rig.holds_bytes("quokka")
    assert "zanzibar" not in rig.recall("psql zanzibar", project="shop")
    assert "Nothing matches" in rig.tool("search", {"query": "zanzibar"}, project="shop")
    assert rig.forget("match", "zanzibar").forgotten == 1
    assert not rig.holds_bytes("zanzibar")


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("bash: pnpm: command not found", "failed"),
        ("Traceback (most recent call last):\n  File", "failed"),
        ("===== 2 failed, 8 passed =====", "failed"),
        ("fatal: not a git repository", "failed"),
        ("ModuleNotFoundError: No module named 'x'", "failed"),
        ("10 passed, 0 failed, 0 errors", "ok"),
        ("errors.py  main.py", "ok"),
        ("bash: x: command not found\n[SYSTEM: Process might be still running.]", "failed"),
        ("[SYSTEM: Returning control to agent after 30 seconds. Process might be still running.]", "running"),
    ],
)
def test_a_commands_outcome_is_read_from_its_output(answer, outcome):
    assert activity.outcome("ran", answer) == outcome


def test_only_writes_and_commands_are_deeds_and_a_files_content_is_none_of_it():
    shell = {"runtime": "terminal", "code": "cat > a.txt <<'EOF'\nthe content\nEOF"}
    assert activity.of_tool_call("code_execution_tool", shell) == ("ran", "cat > a.txt <<'EOF'\n …")
    assert activity.of_tool_call("text_editor", {"action": "patch", "path": "a.py", "content": "x"}) == (
        "wrote",
        "a.py",
    )
    assert activity.of_tool_call("text_editor", {"action": "read", "path": "a.py"}) is None
    assert activity.of_tool_call("code_execution_tool", {"runtime": "output"}) is None


def test_typed_lines_outlast_a_locked_store_and_a_crash_and_count_once(rig, work, shop):
    work.lessons(shop())
    other = sqlite3.connect(rig.data / "memory.db", isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    request = work.pending.add_typed(
        shop(), "LESSON: Packages - use pnpm\nHANDOFF: Move\nHANDOFF COMPLETE hf-0000000"
    )
    with pytest.raises(StoreError):
        work.pending.settle(request, wait=0.01)
    spilled = (rig.data / "spill.jsonl").read_bytes()
    other.close()
    rig.restart()

    text = rig.briefing(project="shop")
    assert "[L001]" in text
    rig.memory.work.complete_handoff(shop(), id_in(text))
    (rig.data / "spill.jsonl").write_bytes(spilled)
    rig.pause(60)
    assert rig.memory.work.handoffs(shop()) == []
    assert "no handoff “hf-0000000”" in rig.notices[-1]


def test_the_briefing_has_room_for_each_part(rig, typed, did, work, shop):
    long = "and it goes on with a good many more words than anyone would need to say this"
    for number in range(25):
        typed(f"LESSON: Rule {number} - {long}")
        tried = tuple(Step("fail", f"attempt {each} {long}") for each in range(6))
        work.begin_handoff(shop(), Change(f"Job {number}", tried=tried, checkpoint=long))
        rig.memory.remember(shop(), f"Note {number} {long}")
        rig.say(f"Chat {number} {long}", chat=f"chat{number}", project="shop")
        rig.say("Let's stop here.", chat=f"chat{number}", project="shop")
        did("ran", f"echo {number} {long}")

    for budget in (600, 1200, 2400):
        block = rig.memory.reader.load(shop("new"), budget=budget).block
        assert tokens.count(block.text) <= budget
        assert {item.entry.kind for item in block.items} == {"lesson", "handoff", "note", "activity"}


def test_the_tools_descriptions_are_small():
    sizes = {
        path.name: tokens.count(path.read_text()) for path in PLUGIN_DIR.glob("prompts/agent.system.tool.*")
    }
    assert len(sizes) == len(list(PLUGIN_DIR.glob("tools/honcho_*.py")))
    assert sum(sizes.values()) < 650
    assert sum(sizes.values()) - sizes["agent.system.tool.honcho_handoff.md"] < 500
