import time

import pytest

from support.fake_host import TELEGRAM
from support.rig import eventually

GOAL = "Save 9000 euros for a boat by June"


def first_items(prompt):
    return prompt.system.partition("<memory-briefing>")[2].splitlines()[2:4]


def record(chat):
    return chat.command("/companions").answer


def test_nobody_pays_for_companions_that_they_never_asked_for(host):
    chat = host.chat()
    chat.say("I keep bees")
    for _ in range(4):
        chat.agent0.use("code_execution_tool", "error: no")

    assert "companion" not in host.chat().say("what do I keep?").text
    assert not host.run(chat.agent0.step()).recall
    assert {role for _, role, text in host.stored() if not text} == set()
    assert not any(model.asked for model in host.models.values())


def test_its_goals_lead_its_own_briefing_after_a_restart_and_all_share_the_user(host, penny):
    penny.say("hello")
    penny.tool("honcho_remember", text=GOAL, type="goal")
    host.chat().command("/remember I take tea without milk")
    host.restart()

    own, other = host.chat(profile="penny").say("hello"), host.chat().say("hello")

    assert first_items(own)[0] == "## Their goals, which you keep as Penny"
    assert GOAL in first_items(own)[1]
    assert "tea without milk" in own.system
    assert GOAL in other.system
    assert "Penny" not in other.system


def test_it_keeps_its_own_note_of_what_another_has_noted(host, penny):
    host.chat().command(f"/remember {GOAL}")

    assert "Saved as note" in penny.tool("honcho_remember", text=GOAL, type="goal")
    assert "Already known" in penny.tool("honcho_remember", text=GOAL, type="goal")
    assert host.chat(profile="penny").say("hello").system.count(GOAL) == 1


def test_its_own_last_chat_is_not_crowded_out(host, penny):
    penny.say("Let us plan the mortgage")
    for number in range(6):
        host.chat().say(f"Other business {number}")

    assert "plan the mortgage" in host.chat(profile="penny").say("hello").system


def test_as_a_subordinate_it_is_briefed_and_keeps_its_notes_and_others_get_nothing(host, penny):
    chat = host.chat()
    chat.say("Ask Penny")
    chat.tool("honcho_remember", chat.agent0.delegate("penny"), text=GOAL, type="goal")

    assert GOAL in first_items(host.run(chat.agent0.delegate("penny").step()))[1]
    assert "<memory-" not in host.run(chat.agent0.delegate("developer").step()).text
    worker = host.chat(profile="penny", _parallel_parent_context_id=chat.id)
    assert GOAL in first_items(host.run(worker.agent0.step()))[1]


def test_a_stranger_who_reaches_it_gets_nothing_of_the_owners(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    penny.command("/companions primary Penny")
    chat = host.chat(profile="penny", telegram_user_id=1001)

    assert "9000" not in chat.say("what is the boat goal?", door=TELEGRAM).text
    assert "9000" not in host.run(chat.agent0.delegate("penny").step()).text


def test_forgetting_reaches_a_subordinates_briefing(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    chat = host.chat()
    below = chat.agent0.delegate("penny")
    below.data["ctx_window"] = host.run(below.step()).system

    penny.command("/forget boat")
    penny.command("/forget confirm")

    assert "boat" not in repr({key: value for key, value in below.data.items() if key != "_superior"})
    assert "boat" not in host.run(below.step()).text


def test_explicit_mode_keeps_the_role_and_gives_no_briefing(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    host.configure(mode="explicit")

    prompt = host.run(host.chat().agent0.delegate("penny").step())

    assert "you are Penny" in prompt.system
    assert "<memory-" not in prompt.text


def test_it_writes_to_honcho_as_a_peer_of_its_own(host, penny, any_honcho):
    host.connect(any_honcho)

    penny.say("How much is left?", "Four thousand.")

    session = f"chat-{penny.id}"
    eventually(lambda: len(any_honcho.messages(session)) == 2)
    assert [message["peer_id"] for message in any_honcho.messages(session)] == ["user", "companion-penny"]
    assert "penny: Four thousand." in host.chat().say("Is four thousand left?").recall


def test_a_tool_outside_the_role_is_refused_and_never_runs(host, penny):
    penny.say("hello")

    refusal = penny.agent0.use("code_execution_tool", runtime="terminal", code="rm -r savings")

    assert "outside the role of Penny" in refusal
    assert "search_engine" in refusal
    assert [penny.agent0.use(name) for name in ("search_engine", "honcho_search", "response")] == ["done"] * 3
    assert host.tools_run == ["search_engine", "honcho_search", "response"]
    assert not any("rm -r" in text for _, _, text in host.stored())


def test_whoever_works_for_it_is_held_to_its_role(host, penny):
    worker = host.chat(_parallel_parent_context_id=penny.id)

    for agent in (penny.agent0.delegate("developer"), worker.agent0, host.chat().agent0.delegate("penny")):
        assert "outside the role" in agent.use("text_editor")
    assert host.chat().agent0.use("text_editor") == "done"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_its_file_can_be_edited_with_any_editor(host, penny, encoding):
    path = host.usr / "agents/penny/companion.yaml"
    text = path.read_text().replace("- search_engine", "- bank.*").replace("Calm and exact", "Très calme")
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))

    assert penny.agent0.use("bank.balance") == "done"
    assert "outside the role" in penny.agent0.use("search_engine")
    assert "Très calme" in penny.say("hello").system


@pytest.mark.parametrize("broken", ["tools: [", "tools: !!bool x", "tools: !!timestamp x"])
def test_a_broken_file_opens_no_tool_and_says_so_once(host, penny, broken):
    (host.usr / "agents/penny/companion.yaml").write_text(broken)

    assert all("outside the role" in penny.agent0.use("search_engine") for _ in range(2))
    assert "you are Penny" in penny.say("hello").system
    assert ["companion.yaml must be mended" in text for text in host.notifications] == [True]
    assert "must be mended" in record(penny)


def test_an_edited_prompt_is_left_as_the_user_wrote_it(host, penny):
    path = host.usr / "agents/penny/prompts/agent.system.main.specifics.md"
    path.write_text(path.read_text().replace("Calm and exact", "Gruff"))

    assert "Gruff" in penny.say("hello").system


def test_the_record_counts_turns_tools_and_notes_and_sees_a_trend(host, penny):
    for result in ["error: no"] * 3 + ["done"] * 3:
        penny.agent0.use("search_engine", result)
        penny.say("again")
    penny.tool("honcho_remember", text=GOAL)
    assert "6 turns, 50% of 6 tool calls worked, 1 note, improving" in record(penny)

    penny.command("/private on")
    penny.say("in private")
    assert "6 turns" in record(penny)


def test_a_run_of_failures_asks_for_simple_steps_after_the_history(host, penny):
    before = penny.say("hello")
    penny.agent0.use("search_engine", "Error: nothing")
    penny.agent0.use("browser")
    assert not host.run(penny.agent0.step()).recall
    with pytest.raises(OSError, match="down"):
        penny.agent0.use("document_query", OSError("down"))

    prompt = host.run(penny.agent0.step())
    assert "last 3 tool calls failed. Take one simple step" in prompt.recall
    assert prompt.system == before.system
    penny.agent0.data["responses_state"] = {"response_id": "r1"}
    penny.agent0.use("browser")
    assert "simple step" in host.run(penny.agent0.step()).sent
    penny.agent0.data["responses_state"] = {"response_id": "r2"}
    assert not host.run(penny.agent0.step()).sent

    penny.agent0.use("search_engine")
    assert not host.run(penny.agent0.step()).recall


@pytest.mark.parametrize("is_delegated", [False, True])
def test_a_scheduled_run_saves_at_most_three_notes(host, penny, is_delegated):
    chat = host.chat() if is_delegated else penny
    agent = chat.agent0.delegate("penny") if is_delegated else chat.agent0
    host.running_tasks.add(chat.id)

    for run in ("first", "second"):
        time.sleep(0.002)
        host.run(chat.hear("## Task:\nReview the week", door=None))
        answers = [chat.tool("honcho_remember", agent, text=f"{run} run, note {n}") for n in range(5)]
        assert ["at most 3 notes" in answer for answer in answers] == [False] * 3 + [True] * 2

    host.run(chat.hear("and one from me"))
    assert "Saved" in chat.tool("honcho_remember", agent, text="The owner's own")


def test_a_task_that_it_schedules_runs_in_its_own_chat(host):
    host.command("/hatch organiser")
    arguments = {"action": "create_scheduled_task", "dedicated_context": True}

    host.run(
        host.afire(
            "tool_execute_before",
            host.chat(profile="organiser").agent0,
            tool_name="scheduler",
            tool_args=arguments,
        )
    )

    assert arguments == {"action": "create_scheduled_task", "dedicated_context": False}


def test_it_can_finish_a_goal_on_every_host(penny):
    assert [penny.agent0.use(name) for name in ("goal", "update_goal")] == ["done"] * 2


def test_an_edited_role_reaches_a_provider_that_keeps_the_conversation(host, penny):
    penny.provider_keeps = True
    penny.say("hello")
    assert not penny.say("and again").sent
    path = host.usr / "agents/penny/companion.yaml"

    path.write_text(path.read_text().replace("Calm and exact", "Gruff"))

    assert "Gruff" in penny.say("once more").sent
