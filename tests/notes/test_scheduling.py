"""When chats are written up unasked, and what that costs."""

import json
from datetime import datetime

import pytest

from honcho_memory.helpers.base.model import DAY
from honcho_memory.helpers.base.writer import NoAnswer
from honcho_memory.helpers.intake.origins import Origin
from honcho_memory.helpers.store import state
from support.rig import eventually
from support.writing import PASSING, Model, add, current, lines, texts

QUIET = 15 * 60


@pytest.fixture
def model(rig):
    rig.now = datetime(2027, 3, 1, 8).timestamp()  # noqa: DTZ001
    rig.configure(chat_notes=True)
    model = Model()
    rig.memory.scheduler.models = lambda scope: model.writer
    return model


def turn(rig, text, chat="c1", **origin):
    rig.say(text, chat, **origin)
    rig.say("Understood.", chat, "assistant", **origin)


def work(rig, after=0):
    """Do what the worker does, and return the seconds for which it would then sleep."""
    rig.pause(after)
    for _ in range(50):
        if (wait := rig.memory.scheduler.step()) != 0:
            return wait
    pytest.fail("it does not come to rest")


def read(model):
    return [[line["user"] for line in lines(request) if "user" in line] for request in model.asked]


def test_a_chat_is_read_once_it_is_quiet_or_left(rig, model):
    turn(rig, "I'm vegan now")
    assert (work(rig), model.asked) == (QUIET, [])
    assert (work(rig, QUIET), read(model)) == (None, [["I'm vegan now"]])

    turn(rig, "I keep bees", "c2")
    turn(rig, "My bike is red", "c3", sender="telegram:1001")
    work(rig)
    assert len(model.asked) == 1
    rig.say("Plan my week", "c4")
    work(rig)
    assert read(model)[1:] == [["I keep bees"]]


def test_no_call_begins_during_a_turn_and_a_long_one_holds_up_only_its_own_chat(rig, model):
    turn(rig, "I keep bees")
    turn(rig, "Port the whole app", "c2")
    rig.memory.scheduler.running = lambda: {"c2"}

    work(rig, QUIET)
    assert model.asked == []
    work(rig, 3_600)
    assert read(model) == [["I keep bees"]]


def test_a_slight_chat_rides_with_the_next_real_one(rig, model):
    turn(rig, "What is the capital of Peru?")
    turn(rig, "thanks!", "c2")
    work(rig, QUIET)
    assert model.asked == []

    turn(rig, "I keep bees", "c3")
    work(rig, QUIET)

    assert read(model) == [["What is the capital of Peru?", "I keep bees"]]


def test_there_is_at_most_one_call_for_each_day_of_a_real_chat_and_nothing_is_left_out(rig, model):
    said = []
    for days in range(3):
        for number in range(6):
            said.append(f"Step {days}.{number} is done")
            turn(rig, said[-1], "ab"[number % 2])
            work(rig, QUIET)
        assert len(model.asked) == 2 * (days + 1)
        rig.pause(DAY)
    turn(rig, "The last step is done", "a")
    work(rig, QUIET)

    assert sorted(text for batch in read(model) for text in batch) == [*said, "The last step is done"]


def test_the_daily_cap_holds_and_shows_in_the_status(rig, model):
    rig.configure(chat_notes_per_day=2)
    for chat in "abc":
        turn(rig, f"I keep {chat} bees", chat)
        work(rig, QUIET)

    assert (model.trials, len(model.asked)) == (1, 1)
    assert dict(rig.status().rows())["Write-ups"] == "2 of 2 calls today; 2 chats wait"
    work(rig, DAY)
    assert read(model)[1:] == [["I keep b bees", "I keep c bees"]]


def test_switched_off_it_reads_nothing_of_that_project_or_of_any(rig, model):
    rig.configure("quiet", chat_notes=False)
    turn(rig, "I keep wasps", "c2", project="quiet")
    turn(rig, "I keep bees")
    work(rig, QUIET)
    rig.configure(chat_notes=False)
    turn(rig, "I keep ants", "c3")
    work(rig, QUIET)

    assert read(model) == [["I keep bees"]]


def test_a_chat_is_read_however_long_the_host_was_off_after_it(rig, model):
    for chat, text in enumerate(("I keep bees", "I keep ants")):
        turn(rig, text, str(chat))
        work(rig)
        work(rig, 40 * DAY)

    assert read(model) == [["I keep bees"], ["I keep ants"]]


def test_what_was_said_after_the_days_call_is_read_even_after_a_holiday(rig, model):
    for text in ("I keep bees", "I keep ants"):
        turn(rig, text)
        work(rig, QUIET)
    work(rig, 14 * DAY)
    turn(rig, "I keep wasps", "c2")
    work(rig, QUIET)

    assert [text for batch in read(model) for text in batch] == ["I keep bees", "I keep ants", "I keep wasps"]


def test_chats_from_long_before_write_ups_were_switched_on_again_wait(rig, model):
    rig.configure(chat_notes=False)
    turn(rig, "I keep bees")
    work(rig)
    work(rig, 40 * DAY)
    rig.configure(chat_notes=True)
    work(rig, QUIET)

    assert model.asked == []


def test_an_import_and_old_chats_wait_for_the_users_word_and_then_pass_the_cap(rig, model, tmp_path):
    rig.configure(chat_notes_per_day=1)
    turn(rig, "I keep bees")
    rig.pause(30 * DAY)
    (path := tmp_path / "t.jsonl").write_text('{"chat": "t", "role": "user", "content": "I like jazz"}')
    rig.take(path)
    work(rig, QUIET)
    assert "2 chats wait, 2 of them until you ask for a write-up" in dict(rig.status().rows())["Write-ups"]

    rig.memory.scheduler.ask_for_all()
    rig.restart()
    rig.memory.scheduler.models = lambda scope: model.writer
    work(rig)

    assert read(model) == [["I keep bees", "I like jazz"]]
    assert dict(rig.status().rows())["Write-ups"] == "0 of 1 calls today"
    assert "written up" in rig.notices[-1]


def test_a_model_that_is_down_is_left_alone_longer_each_time_and_holds_up_no_other(rig, model):
    def reply(_):
        return NoAnswer("The model is down.") if is_down else json.dumps(PASSING)

    is_down, local = True, Model(name="local", trial=reply)
    rig.memory.scheduler.models = lambda scope: (local if scope.project else model).writer
    turn(rig, "I keep wasps", "c2", project="p")
    turn(rig, "I keep bees")

    assert [work(rig, QUIET), work(rig, 60), work(rig, 300)] == [60, 300, 1_800]

    assert read(model) == [["I keep bees"]]
    assert "The model is down. Nothing is lost" in rig.status().failing[0]
    is_down = False
    work(rig, 1_800)
    assert (read(local), rig.status().failing) == ([["I keep wasps"]], [])


def test_a_fault_after_the_call_does_not_repeat_it_at_once(rig, model, mocker):
    mocker.patch("honcho_memory.helpers.notes.write_ups.Applier", side_effect=KeyError)
    turn(rig, "I keep bees")
    rig.memory.scheduler.ask_for_all()

    with pytest.raises(KeyError):
        work(rig, QUIET)

    assert (work(rig), len(model.asked)) == (60, 1)


def test_the_user_is_told_once_of_a_weak_model(rig, model):
    rig.memory.scheduler.models = lambda scope: Model(trial={"changes": [], "chats": []}).writer
    for chat in "ab":
        turn(rig, "I keep bees", chat)
        work(rig, QUIET)

    assert ["in its trial it missed a correction" in text for text in rig.notices] == [True]


def test_an_upgrade_reviews_the_old_notes_by_their_messages_alone(rig, model):
    for chat, text in enumerate(("I live in Leeds", "Never use emojis", "Tidy the imports")):
        turn(rig, text, str(chat))
    rig.memory.upkeep.run_now()
    rig.memory.remember(rig.caller(), "Saved by hand")
    with rig.memory.store.writing() as db:
        state.put(db, "write-ups:review", 99)
    model.replies = [{"changes": [add("Leeds", "Lives in Leeds.")], "chats": [{"about": "A part."}]}]

    work(rig, 30 * DAY)

    assert read(model) == [["I live in Leeds", "Never use emojis"]]
    assert (texts(rig), current(rig, "chat-note")) == (["Lives in Leeds.", "Saved by hand"], [])


@pytest.fixture
def utility(host):
    host.models["utility"].config["name"] = "small"
    model = Model([add("keep bees", "Keeps bees.", type="identity", always=True)])
    host.models["utility"].replies += [lambda asked: model.ask(asked.system, asked.message)] * 9
    return model


def test_the_host_reads_a_chat_when_the_next_is_opened_but_not_one_that_is_private(host, utility):
    host.chat().say("I keep bees in the garden", "Good.")
    host.configure(chat_notes=False)
    (private := host.chat()).say("I keep wasps", "Good.")
    private.command("/private on")
    host.configure(chat_notes=True)

    host.chat()

    eventually(lambda: ("owner", "user", "Keeps bees.") in host.stored())
    assert read(utility) == [["I keep bees in the garden"]]
    assert "Keeps bees." in host.chat().say("hello").system


def test_the_host_reads_a_chat_of_another_program_in_its_data(host, utility):
    host.configure(chat_note_minutes=0)

    host.memory.record(host.memory.caller(Origin(chat="claude-code-1")), "user", "I keep bees")
    host.chat()

    eventually(lambda: ("owner", "user", "Keeps bees.") in host.stored())


def test_the_welcome_screen_offers_to_write_up_an_import_with_its_cost(host, utility, tmp_path):
    (path := tmp_path / "t.jsonl").write_text('{"chat": "t", "role": "user", "content": "I keep bees"}')
    host.memory.transfer.import_paths(host.memory.caller(Origin()), [path], print)

    host.run(host.afire("banners", None, banners=(banners := [])))

    assert ["Writing up 1 chat takes 2 calls" in card["html"] for card in banners] == [True]
    assert utility.trials == 0


def test_the_welcome_screen_estimates_anew_only_when_other_chats_wait(host, utility, tmp_path, mocker):
    host.run(host.afire("banners", None, banners=(cards := [])))
    estimate = mocker.spy(host.memory.write_ups, "estimate")

    for chat in "ab":
        (path := tmp_path / "t.jsonl").write_text(
            json.dumps({"chat": chat, "role": "user", "content": "I keep bees"})
        )
        host.memory.transfer.import_paths(host.memory.caller(Origin()), [path], print)
        for _ in range(3):
            host.run(host.afire("banners", None, banners=cards))

    assert estimate.call_count == 2
    assert "Writing up 2 chats" in cards[-1]["html"]
