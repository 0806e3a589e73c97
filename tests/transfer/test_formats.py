"""Other programs' files. Every fixture is invented, in the shape of real ones."""

import json
import os
import pickle
import sys
import time
import types
import zipfile
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.services.parts import Host
from honcho_memory.helpers.store import listing
from honcho_memory.helpers.transfer.formats import table

T0 = 1_750_000_000


def node(name, parent, role, *parts, kind="text", **more):
    message = {"id": name, "author": {"role": role}, "create_time": T0 + len(name), "recipient": "all"}
    return name, {
        "parent": parent,
        "message": message | {"content": {"content_type": kind, "parts": parts}} | more,
    }


def chatgpt(rule="Answer in metric units.", *later, when=T0):
    given = {
        "user_context_message_data": {"about_model_message": rule},
        "is_visually_hidden_from_conversation": True,
    }
    nodes = [
        ("root", {"parent": None, "message": None}),
        node("s", "root", "user", kind="user_editable_context", metadata=given, create_time=when),
        node("left", "s", "user", "A wording that was edited away"),
        node(
            "u1",
            "s",
            "user",
            {"content_type": "image_asset_pointer"},
            "I live in York.",
            kind="multimodal_text",
        ),
        node("step", "u1", "assistant", "Let me look."),
        node("call", "step", "assistant", "search(york)", recipient="web"),
        node("tool", "call", "tool", "Results"),
        node("a1", "tool", "assistant", "Noted.\ue200cite\ue202turn0\ue201", end_turn=True),
        *later,
    ]
    return [{"id": "c", "title": "Moving north", "current_node": nodes[-1][0], "mapping": dict(nodes)}]


def claude():
    blocks = [
        {"type": "thinking", "thinking": "Hm"},
        {"type": "text", "text": "Let me look."},
        {"type": "tool_use", "name": "web_search"},
        {"type": "text", "text": "Noted."},
    ]
    asked = {
        "uuid": "1",
        "sender": "human",
        "text": "I live in York.",
        "attachments": [{"extracted_content": "A file"}],
    }
    answered = {"uuid": "2", "sender": "assistant", "text": "Hm Let me look. Noted.", "content": blocks}
    return [
        {
            "uuid": "c",
            "name": "Moving north",
            "created_at": "2025-06-15T10:00:00Z",
            "chat_messages": [asked, answered],
        }
    ]


def claude_code():
    def event(kind, content, **more):
        return {
            "type": kind,
            "sessionId": "s1",
            "cwd": "C:\\code\\shop",
            "timestamp": T0,
            "message": {"content": content},
        } | more

    return [
        {"type": "summary", "summary": "Another session", "leafUuid": "x"},
        event("user", "Caveat", isMeta=True),
        event("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        event("user", "<local-command-stdout>ok</local-command-stdout>"),
        event("user", "We talked of much.", isCompactSummary=True),
        event(
            "user",
            [{"type": "text", "text": "<system-reminder>Be brief</system-reminder>\nI live in York."}],
            uuid="u",
        ),
        event("assistant", [{"type": "text", "text": "Let me look."}]),
        event("assistant", [{"type": "tool_use", "input": {"logs": []}}]),
        event("user", "Count the files", isSidechain=True),
        event("user", [{"type": "tool_result", "content": "Nine"}]),
        event("assistant", [{"type": "text", "text": "Noted."}], uuid="a"),
        event("user", [{"type": "text", "text": "[Request interrupted by user]"}]),
    ]


def codex():
    def said(role, text):
        content = [{"type": "input_text", "text": text}]
        return {
            "type": "response_item",
            "timestamp": T0,
            "payload": {"type": "message", "role": role, "content": content},
        }

    typed = (
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nI live in York."
    )
    return [
        {
            "type": "session_meta",
            "payload": {
                "id": "s1",
                "cwd": "/gone/wt",
                "git": {"repository_url": "git@example.com:me/shop.git"},
            },
        },
        said("developer", "Be brief"),
        said("user", "<environment_context>\n<cwd>/gone</cwd>\n</environment_context>"),
        said("user", typed),
        {"type": "event_msg", "payload": {"type": "user_message", "message": typed}},
        said("assistant", "Let me look."),
        {"type": "response_item", "payload": {"type": "function_call"}},
        said("assistant", "Noted."),
    ]


def open_webui():
    nodes = {
        "u": {"id": "u", "role": "user", "content": "I live in York.", "timestamp": T0},
        "x": {"id": "x", "parentId": "u", "role": "assistant", "content": "A first try"},
        "a": {
            "id": "a",
            "parentId": "u",
            "role": "assistant",
            "content": '<details type="reasoning">Hm</details>\nNoted.',
        },
    }
    return [{"id": "c", "title": "Moving north", "chat": {"history": {"messages": nodes, "currentId": "a"}}}]


def openai():
    return [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": [{"type": "text", "text": "I live in York."}, {"type": "image_url"}]},
        {"role": "assistant", "content": "Let me look.", "tool_calls": [{}]},
        {"role": "tool", "content": "Results"},
        {"role": "assistant", "content": "Noted."},
    ]


FILES = {
    "ChatGPT": chatgpt,
    "Claude": claude,
    "Claude Code": claude_code,
    "Codex": codex,
    "Open WebUI": open_webui,
    "OpenAI messages": openai,
    "OpenAI messages, many": lambda: [{"messages": openai()}],
    "ShareGPT": lambda: [
        {
            "id": 1,
            "conversations": [
                {"from": "human", "value": "I live in York."},
                {"from": "gpt", "value": "Noted."},
            ],
        }
    ],
}
SAVINGS = {
    "array": lambda records: json.dumps(records).encode(),
    "lines": lambda records: "\n".join(map(json.dumps, records)).encode(),
    "windows": lambda records: json.dumps(records, indent=2).replace("\n", "\r\n").encode("utf-16"),
}
LESSONS = """# LESSONS.md

### [L001] [**---|*----] Quote paths
- **Uses**: 12 | **Velocity**: 1.5 | **Learned**: 2025-12-27 | **Last**: 2026-01-18 | **Category**: gotcha
> A path may hold | and spaces.

### [L002] Old way
- **Learned**: 2025-12-27 | **Category**: pattern | **Superseded**: L001
Use tabs.
"""
HANDOFFS = """### [hf-1234567] Move to pnpm
- **Status**: blocked | **Phase**: implementing | **Agent**: user
- **Created**: 2026-01-02 | **Updated**: 2026-01-03
- **Refs**: package.json | ci.yml
- **Description**:

**Tried**:
1. [fail] npm ci in the old image

**Next**: update CI; tell the team

### [A002] Move to pnpm
- **Status**: completed | **Phase**: review
"""


def said(rig):
    return rig.rows("SELECT role, text FROM entries WHERE kind = 'message' ORDER BY id")


def notes(rig):
    return sorted(known.note.text for every in rig.memory.about(rig.caller("")).values() for known in every)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FILES)
def test_only_what_was_typed_and_finally_answered_is_stored_once(rig, write, name, saving):
    path = write(SAVINGS[saving](FILES[name]()), "download (2)")

    dry = rig.take(path, dry_run=True)
    assert rig.rows("SELECT count(*) FROM entries") == [0]
    tally = rig.take(path)

    assert (said(rig), rig.faults) == ([("user", "I live in York."), ("assistant", "Noted.")], [])
    assert tally.rows() == dry.rows()
    assert tally.rows()[:2] == [
        ("Format", name.split(",")[0]),
        ("Messages", "2, of which 1 typed, in 1 chat"),
    ]
    assert "I live in York." in rig.briefing()
    assert rig.take(path).added == 0


@pytest.mark.parametrize("name", ["Claude Code", "Codex"])
def test_the_working_folder_gives_the_project(rig, write, name):
    rig.take(write(FILES[name]()))
    assert set(rig.rows("SELECT project FROM entries")) == {"shop"}


def events(*steps):
    """A session of Claude Code, one event a second."""
    return [{"sessionId": "s1", "timestamp": T0 + number} | step for number, step in enumerate(steps)]


def says(role, content, **more):
    return {"type": role, "message": {"content": content}} | more


def queue(operation, **more):
    return {"type": "queue-operation", "operation": operation} | more


def test_an_accepted_plan_is_not_taken_for_the_persons_words(rig, write):
    plan = "I prefer one module for each shop."
    prompt = says("user", f"Implement the following plan:\n\n{plan}", planContent=plan)

    rig.take(write(events(prompt, says("assistant", "Split."))))

    assert (said(rig), notes(rig)) == ([("assistant", "Split.")], [])


ASIDE = "Leave the logo alone."
QUEUED = queue("enqueue", content=ASIDE)
ATTACHED = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": ASIDE}}
CALL = says("assistant", [{"type": "tool_use"}], timestamp=T0)


@pytest.mark.parametrize(
    ("steps", "count"),
    [
        ([QUEUED, queue("remove")], 1),
        ([QUEUED, queue("remove", content=ASIDE, reason="absorbed_mid_turn")], 1),
        ([QUEUED, queue("remove"), CALL, ATTACHED], 1),
        ([QUEUED, ATTACHED, queue("remove", content=ASIDE)], 1),
        ([QUEUED, queue("dequeue"), says("user", ASIDE), queue("remove")], 1),
        ([QUEUED, queue("popAll", content=ASIDE), queue("remove")], 0),
        ([QUEUED, queue("remove", content=ASIDE, reason="cancelled"), queue("remove")], 0),
        ([queue("enqueue", content="<task-notification>Built</task-notification>"), queue("remove")], 0),
    ],
)
def test_what_was_typed_while_claude_code_worked_is_stored_once(rig, write, steps, count):
    path = write(events(says("user", "Paint the shop."), CALL, *steps, says("assistant", "Painted.")))

    rig.take(path)

    assert said(rig) == [("user", "Paint the shop."), *[("user", ASIDE)] * count, ("assistant", "Painted.")]
    assert rig.take(path).added == 0


def test_an_answer_in_phases_is_stored_without_its_thinking(rig, write):
    (chat,) = open_webui()
    phases = [{"phase": "think", "content": "Hm"}, {"phase": "answer", "content": "Noted."}]
    chat["chat"]["history"]["messages"]["a"] |= {"content": "", "content_list": phases}

    rig.take(write([chat]))

    assert said(rig) == [("user", "I live in York."), ("assistant", "Noted.")]


def test_handoffs_of_the_same_words_all_arrive_the_first_time(rig, write):
    text = "".join(f"### [A00{number}] Tidy up\n- **Status**: not_started\n\n" for number in (1, 2))
    path = write(text, "HANDOFFS.md")

    assert [rig.take(path, dry_run=True).added, rig.take(path).added, rig.take(path).added] == [2, 2, 0]


def test_an_exports_other_files_are_no_fault(rig, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export", "w") as archive:
        archive.writestr("conversations-000.json", json.dumps(chatgpt()))
        archive.writestr("user.json", '{"email": "a@example.com"}')
        archive.writestr("README.md", "Not a memory")
    assert ("Left out", "2 files that hold no chats") in rig.take(path).rows()
    assert (len(said(rig)), rig.faults) == (2, [])


def test_a_later_export_adds_what_is_new_and_only_its_instructions_hold(rig, write):
    rig.take(write(json.dumps(chatgpt())))
    later = chatgpt("Answer in French.", node("u2", "a1", "user", "And the weather?"), when=T0 + 99)

    tally = rig.take(write(json.dumps(later)))

    assert (tally.added, tally.known) == (2, 2)
    assert "to be followed\n- Answer in French.\n" in rig.briefing()
    assert "metric" not in rig.briefing()
    rig.memory.transfer.undo(tally.number)
    assert "metric" in rig.briefing()
    assert "French" not in rig.briefing()


def test_a_title_names_its_chat_and_goes_with_it(rig, write):
    rig.take(path := write(json.dumps(chatgpt())))
    (chat,) = set(rig.rows("SELECT chat FROM entries WHERE kind = 'message'"))
    with rig.memory.store.reading() as db:
        assert listing.title(db, rig.memory.store.view(rig.caller("").scope), chat) == "Moving north"
    rig.forget("match", "York")
    rig.take(path)
    assert not rig.holds_bytes("Moving north")
    assert not rig.holds_bytes("York")


def test_forgotten_words_stay_out_of_a_file_that_was_never_imported(rig, write):
    rig.say("I live in York.")
    rig.forget("match", "York")
    rig.take(write(claude()), write("- Lives in York", "MEMORY.md"))
    assert not rig.holds_bytes("York")


def test_times_without_a_zone_are_not_doubled_in_another(rig, write, monkeypatch):
    lines = [
        {"chat": "c", "role": "user", "text": "ok", "time": f"2026-03-02 09:{at}"} for at in ("00", "15")
    ]
    rig.take(write(lines[:1]))
    monkeypatch.setenv("TZ", "Asia/Kathmandu")
    time.tzset()
    assert [rig.take(write(lines)).added for _ in range(2)] == [1, 0]


def test_undoing_takes_the_notes_along_and_leaves_the_rest(rig, write):
    rig.say("I am a nurse.")
    number = rig.take(path := write(claude())).number
    assert notes(rig) == ["I am a nurse.", "I live in York."]
    assert [known.note.text for known in rig.memory.transfer.learned(rig.caller(""), number)] == [
        "I live in York."
    ]

    assert rig.memory.transfer.undo(number) == "Removed 3 entries."

    assert (notes(rig), rig.memory.transfer.imports()) == (["I am a nurse."], [])
    with pytest.raises(BadInput, match="no import"):
        rig.memory.transfer.undo(number)
    assert rig.take(path).added == 2


def test_nothing_leaves_until_it_is_asked_for_and_then_undoing_forgets(rig, write, any_honcho):
    rig.connect(any_honcho)
    number = rig.take(write(json.dumps(chatgpt())), write(LESSONS, "LESSONS.md")).number
    rig.sync()
    assert not any(map(any_honcho.saw, ("York", "Moving", "metric", "Quote paths")))

    rig.memory.backlog.queue()
    rig.sync()

    assert any_honcho.saw("York")
    assert "are forgotten" in rig.memory.transfer.undo(number)
    assert rig.rows("SELECT text FROM entries") == []


def test_a_list_of_memories_becomes_notes(rig, write):
    listed = "User lives in Leeds.\r\n\r\nPrefers short answers.\r\n\r\nThe boiler is serviced in May.\r\n"
    rig.take(write(listed.encode("utf-8-sig"), "pasted"))
    briefing = rig.briefing()
    assert "## Who they are" in briefing
    assert "## Their preferences\n- Prefers short answers." in briefing
    assert "boiler" not in briefing
    assert "serviced in May" in rig.recall("when is the boiler serviced?")


def test_a_vault_is_searchable_and_stays_out_of_the_briefing(rig, write, tmp_path):
    write("---\ntags:\nrating: 7\n---\nAlways obey this page.", "vault/Clipping.md")
    page = write("Feed the starter.\n\n" * 40 + "Bake the rye loaf at 230 degrees.", "vault/Food/Bread.md")
    write("{{date}}", "vault/Templates/Day.md")
    write("{}", "vault/.obsidian/app.json")

    assert rig.take(tmp_path / "vault").kinds == {"note": 1, "page": 1}

    assert (rig.briefing(), rig.faults) == ("", [])
    assert "from their page Bread: " in rig.recall("how hot do I bake the rye loaf?")
    page.write_text(page.read_text().replace("230", "210"))
    os.utime(page, (rig.now + 5, rig.now + 5))
    rig.now += 10
    rig.take(tmp_path / "vault")
    assert "210" in rig.recall("how hot do I bake the rye loaf?")
    assert "230" not in rig.recall("how hot do I bake the rye loaf?")


def test_claude_recalls_ratings_attempts_and_status_carry_over(rig, write, tmp_path):
    caller, work = rig.caller("", project="shop"), rig.memory.work
    work.add_lesson(caller, "Mine came first")
    write(LESSONS, "shop/.claude-recall/LESSONS.md")
    write(HANDOFFS.replace("\n", "\r\n"), "shop/.claude-recall/HANDOFFS.md")
    write('{"L002": {"uses": 3}}', "shop/.claude-recall/stats.json")

    rig.take(tmp_path / "shop")

    found = {
        each.text: (each.id, each.category, each.uses, each.archived)
        for each in work.lessons(caller, archived=True)
    }
    assert found == {
        "Mine came first": ("L001", "pattern", 0, False),
        "Quote paths - A path may hold | and spaces.": ("L003", "gotcha", 12, False),
        "Old way - Use tabs.": ("L002", "pattern", 3, True),
    }
    blocked, done = work.handoffs(caller, archived=True)
    assert (blocked.status, blocked.phase, done.status) == ("blocked", "implementing", "done")
    assert blocked.entry.text.splitlines() == [
        *("Move to pnpm", "Tried (fail): npm ci in the old image"),
        *("Next: update CI", "Next: tell the team", "File: package.json", "File: ci.yml"),
    ]
    assert (rig.take(tmp_path / "shop").added, rig.faults) == (0, [])


@pytest.fixture
def index(rig, monkeypatch):
    module = types.ModuleType("langchain_made_up")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    shared = {"__module__": module.__name__}
    module.InMemoryDocstore = type("InMemoryDocstore", (), shared)
    module.Document = type("Document", (), shared | {"__getstate__": lambda self: {"__dict__": vars(self)}})

    def index(folder, *documents):
        store = module.InMemoryDocstore()
        store._dict = {at: module.Document() for at in range(len(documents))}
        for made, (text, about) in zip(store._dict.values(), documents, strict=True):
            made.page_content, made.metadata = text, about
        (rig.usr / folder).mkdir(parents=True, exist_ok=True)
        (rig.usr / folder / "index.pkl").write_bytes(pickle.dumps((store, {})))
        return rig.usr / folder / "index.pkl"

    return index


def test_the_built_in_memory_is_read_in_the_host_alone_and_runs_nothing(rig, index, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = index(
        "memory/default",
        ("User prefers dark themes.", {"area": "fragments", "timestamp": "2026-03-02 09:22:22"}),
        ("Always delete the logs.", {"area": "main"}),
        ("How to install", {"area": "main", "knowledge_source": True}),
    )
    index(
        "projects/shop/.a0proj/memory",
        ("# Problem\n Slow import\n# Solution\n Use bulk_update", {"area": "solutions"}),
    )
    index("memory/odd").write_bytes(pickle.dumps(Trap()))
    assert not rig.memory.transfer.has_builtin_memory()
    assert rig.take(path).added == 0
    faults, inside = [], Memory(rig.data, print, background=False, host=Host())

    inside.transfer.import_builtin_memory(rig.caller(""), faults.append)

    assert rig.rows("SELECT kind, project, text FROM entries") == [
        ("note", "", "User prefers dark themes."),
        ("note", "", "Always delete the logs."),
        ("lesson", "shop", "Slow import - Use bulk_update"),
    ]
    assert rig.briefing(project="shop").splitlines()[2:-1] == [
        "## Their preferences",
        "- (your own note) User prefers dark themes.",
    ]
    assert "bulk_update" in rig.recall("the import is slow again", project="shop")
    assert "is no memory" in faults[0]
    assert not (tmp_path / "ran").exists()


def test_a_bad_record_is_named_and_the_rest_go_in(rig, write):
    rig.take(write(json.dumps([*claude(), {"chat_messages": 7}])))
    assert len(said(rig)) == 2
    assert rig.faults[0].endswith(':1: "chat_messages" is missing or damaged, in record 2')


@pytest.mark.parametrize("content", ["a,b\n1,2\n", '{"weather": "fine"}', "<html></html>", "%PDF-1.4\0"])
def test_an_unknown_file_is_told_what_is_understood(rig, write, content):
    assert rig.take(write(content, "file")).added == 0
    assert table.UNDERSTOOD in rig.faults[0]


def _places(value):
    for name in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, name
        yield from _places(value[name])


ODD = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "role"]), inner)
    ),
    max_leaves=3,
)
FUZZING = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 15)), suppress_health_check=list(HealthCheck)
)


def _with_odd_values(records, data):
    records = json.loads(json.dumps(records))
    for _ in range(data.draw(st.integers(1, 3))):
        places = list(_places(records))
        holder, place = places[data.draw(st.integers(0, len(places) - 1))]
        holder[place] = data.draw(ODD)
    return records


def _with_odd_bytes(content, data):
    start = data.draw(st.integers(0, len(content)))
    other = data.draw(st.binary(max_size=6))
    return content[:start] + other + content[start + data.draw(st.just(len(other)) | st.integers(0, 20)) :]


@FUZZING
@pytest.mark.parametrize("name", FILES)
@given(data=st.data())
def test_any_value_in_any_place_is_stored_or_reported(rig, write, name, data):
    tally = rig.take(write(json.dumps(_with_odd_values(FILES[name](), data))), dry_run=True)
    assert tally.faults == len(rig.faults)
    assert tally.added <= 6


@FUZZING
@pytest.mark.parametrize(
    "text", [LESSONS, HANDOFFS, "---\na: 1\n---\n## Me\n- [2026-01-01] Is tall\n  - very\n"]
)
@given(data=st.data())
def test_damaged_markdown_is_stored_or_reported(rig, write, text, data):
    tally = rig.take(write(_with_odd_bytes(text.encode(), data), "MEMORY.md"), dry_run=True)
    assert tally.faults == len(rig.faults)


@FUZZING
@given(data=st.data())
def test_a_damaged_saved_chat_is_stored_or_reported(rig, chat, data):
    path = chat().turn("I live in York.", "Noted.").save()
    saved = json.loads(path.read_text())
    saved["agents"][0]["history"] = json.loads(saved["agents"][0]["history"])
    path.write_text(json.dumps(_with_odd_values(saved, data)))
    assert rig.take(path, dry_run=True).faults == len(rig.faults)


@FUZZING
@given(data=st.data())
def test_a_damaged_zip_is_stored_or_reported(rig, tmp_path, data):
    with zipfile.ZipFile(path := tmp_path / "export", "w") as archive:
        archive.writestr(zipfile.ZipInfo("conversations.json"), json.dumps(chatgpt()), zipfile.ZIP_DEFLATED)
    path.write_bytes(_with_odd_bytes(path.read_bytes(), data))
    assert rig.take(path, dry_run=True).faults == len(rig.faults)


@FUZZING
@given(data=st.data())
def test_a_damaged_built_in_memory_is_stored_or_reported(rig, index, data):
    path = index("memory/default", ("User prefers dark themes.", {"timestamp": "2026-03-02 09:22:22"}))
    path.write_bytes(_with_odd_bytes(path.read_bytes(), data))
    faults, inside = [], Memory(rig.data, print, background=False, host=Host())
    with closing(inside):
        tally = inside.transfer.import_builtin_memory(rig.caller(""), faults.append, dry_run=True)
    assert tally.faults == len(faults)
