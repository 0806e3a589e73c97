import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.model import NOTE, Entry, Item, Scope
from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.recall.sections import Section, compose


@pytest.fixture
def rig(rig):
    for chat in ("c1", "c2"):
        rig.say(f"The kiln in {chat} runs hot", chat)
    return rig


def hits(answer):
    return [line for line in answer.splitlines() if line.startswith("- ")]


def test_search_scoping(rig):
    def chats(**arguments):
        return sorted(
            line.split()[-3] for line in hits(rig.tool("search", {"query": "kiln"} | arguments, "c1"))
        )

    assert chats() == ["c1", "c2"]
    assert chats(**{"global": False}) == chats(**{"global": "False"}) == ["c1"]
    assert chats(session_id="chat-c2", **{"global": False}) == ["c2"]
    assert len(chats(search_limit="1")) == 1
    rig.configure(search_limit=1)
    assert len(chats()) == 1


def test_a_long_result_shows_its_head_its_match_and_its_tail(rig):
    rig.configure(tool_preview_length=120)
    rig.say(
        "HEAD "
        + "filler words here. " * 300
        + "The glaze is celadon. "
        + "more filler there. " * 300
        + "TAIL"
    )

    (line,) = hits(rig.tool("search", {"query": "glaze"}))

    assert all(part in line for part in ("HEAD", "glaze is celadon", "TAIL"))
    assert len(line.partition(") ")[2]) <= 120


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("search", {"query": "kiln"}),
        ("chat", {"query": "kiln"}),
        ("session_summary", {}),
        ("remember", {"text": "kiln"}),
    ],
)
def test_without_honcho_each_tool_answers_from_the_embedded_store_and_says_so(rig, name, arguments):
    answer = rig.tool(name, arguments, "c1")
    assert "embedded store" in answer
    assert "runs hot" in answer or name == "remember"


@pytest.mark.parametrize("name", ["search", "chat", "session_summary"])
def test_with_honcho_down_they_do_the_same(rig, honcho, name):
    rig.connect(honcho)
    honcho.stop()

    answer = rig.tool(name, {"query": "kiln"}, "c1")

    assert "runs hot" in answer
    assert "Honcho is down" in answer or "did not answer" in answer
    assert [day.reasoning_calls for day in rig.status().usage] in ([], [0])


def test_honcho_reasons_at_the_level_and_in_the_session_asked_for(rig, any_honcho):
    rig.connect(any_honcho)
    rig.say("I fire on Sundays")
    rig.sync()

    answer = rig.tool("chat", {"query": "When?", "reasoning_level": "Minimal", "global": False}, "c1")

    assert "Honcho's reasoning." in answer
    (request,) = [request for request in any_honcho.requests if request.path.endswith("/peers/user/chat")]
    assert (request.body["reasoning_level"], request.body["session_id"]) == ("minimal", "chat-c1")


def test_the_summary_of_a_named_session(rig, honcho):
    rig.connect(honcho)
    honcho.space.summaries["elsewhere"] = "They built a kiln."

    assert "They built a kiln." in rig.tool("session_summary", {"session_id": "elsewhere"})
    assert "holds nothing" in rig.tool("session_summary", {"session_id": "nowhere"})


def test_a_repeat_is_merged_and_a_correction_replaces(rig):
    rig.tool("remember", {"text": "We deploy on Fridays.", "type": "Decision"})
    assert "merged" in rig.tool("remember", {"text": "we deploy  on fridays"})
    assert "Saved" in rig.tool("remember", {"text": "We do not deploy on holidays"})
    assert "fits 2 notes" in rig.tool("remember", {"text": "We deploy on Tuesdays", "replaces": "deploy"})

    assert "It replaces: We deploy on Fridays." in rig.tool(
        "remember", {"text": "We deploy on Tuesdays", "replaces": "fridays"}
    )

    assert "Tuesdays" in rig.briefing()
    assert "Fridays" not in rig.briefing() + rig.recall("do we deploy on Fridays?")


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("search", {}, "`query` is required"),
        ("search", {"query": ["a"]}, "single value"),
        ("search", {"query": "a", "global": "sometimes"}, "true, false"),
        ("search", {"query": "a", "session_id": "../x"}, "only letters"),
        ("search", {"query": "a", "search_limit": -1}, "whole number"),
        ("search", {"query": "a", "person": "Kim"}, "telegram:1001"),
        ("chat", {"query": "a", "reasoning_level": "extreme"}, "minimal, low"),
        ("remember", {"text": " "}, "`text` is required"),
        ("remember", {"text": "a", "type": "rumour"}, "fact, preference"),
        ("remember", {"text": "a " * 2_000}, "Split it"),
        ("remember", {"text": "a", "replaces": "nothing like it"}, "no note holds"),
    ],
)
def test_wrong_arguments_get_a_message_to_act_on(rig, name, arguments, words):
    answer = rig.tool(name, arguments)
    assert answer.startswith("error: ")
    assert words in answer
    assert rig.status().notes == 0


def test_the_four_descriptions_stay_under_500_tokens():
    names = ("search", "chat", "session_summary", "remember")
    texts = [(PLUGIN_DIR / "prompts" / f"agent.system.tool.honcho_{name}.md").read_text() for name in names]
    assert tokens.count("\n\n".join(texts)) < 500


SCRIPTS = st.one_of(st.text(), st.text("漢字かな한글ไทย😀{<|§ \n"), st.text("abc ", min_size=30))


@given(st.lists(st.lists(SCRIPTS, max_size=12), max_size=4), st.integers(0, 400))
def test_a_briefing_fits_its_budget_in_any_script_with_whole_items(groups, budget):
    sections = [
        Section("Heading", 0.3, [Item(Entry(text, NOTE, text, 0, Scope()), text) for text in texts])
        for texts in groups
    ]

    block = compose(sections, budget)

    assert tokens.count(block.text) == block.tokens <= budget
    assert all(f"- {item.text}\n" in block.text for item in block.items)
