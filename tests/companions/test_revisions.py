import json
import threading

import pytest

from support.fake_host import TELEGRAM

REVISED = {"revise": True, "reason": "They asked for less cheer.", "voice": "Dry.", "tools": ["*"]}


@pytest.fixture
def pace(host, draft):
    """A chat with a purpose-made companion, whose role may be revised."""
    host.configure(revise_companions=True)
    host.models["utility"].replies.append(draft())
    host.command('/hatch "run a marathon"')
    host.models["utility"].asked.clear()
    return host.chat(profile="pace")


def talk(chat, turns, **options):
    for number in range(turns):
        prompt = chat.say(f"Less cheering, please, on lap {number}", **options)
        for thread in threading.enumerate():
            if thread.name == "honcho-memory-writing":
                thread.join(10)
    return prompt


def test_every_ten_turns_the_role_may_be_revised_and_the_reason_is_kept(host, pace):
    model = host.models["utility"]
    model.replies += [REVISED, {"revise": False}]
    before = talk(pace, 9)
    assert not model.asked

    assert talk(pace, 10).system == before.system
    assert len(model.asked) == 1
    assert "lap 8" in json.dumps(json.loads(model.asked[0].message)["messages"])
    talk(pace, 1)
    assert len(model.asked) == 2

    fresh = host.chat(profile="pace")
    assert "voice: Dry.\npay attention to: Weekly distance." in fresh.say("hello").system
    assert "outside the role" in fresh.agent0.use("code_execution_tool")
    assert "They asked for less cheer." in fresh.command("/companions show Pace").answer


def test_a_revision_is_the_owners_and_goes_with_its_messages(host, pace):
    host.models["utility"].replies.append(REVISED)
    talk(pace, 10)

    stranger = host.chat(profile="pace", telegram_user_id=1001)
    assert "voice: Upbeat." in stranger.say("hello", door=TELEGRAM).system

    pace.command("/forget lap 7")
    pace.command("/forget confirm")
    assert "voice: Upbeat." in host.chat(profile="pace").say("hello").system
    assert not host.holds_bytes("asked for less cheer")


def test_the_users_own_edit_wins_over_a_revision(host, pace):
    host.models["utility"].replies.append(REVISED)
    talk(pace, 10)
    path = host.usr / "agents/pace/companion.yaml"

    path.write_text(path.read_text().replace("Upbeat.", "Solemn."))

    assert "voice: Solemn." in host.chat(profile="pace").say("hello").system


@pytest.mark.parametrize("reply", ["no", {"revise": True}, REVISED | {"voice": {"a": 1}}, OSError()])
def test_a_bad_answer_changes_nothing_and_is_not_asked_for_again_at_once(host, pace, reply):
    host.models["utility"].replies.append(reply)

    talk(pace, 12)

    assert len(host.models["utility"].asked) == 1
    assert "voice: Upbeat." in host.chat(profile="pace").say("hello").system
    assert ["stays as it is" in text for text in host.notifications] == [True]


def test_no_call_is_made_unasked_for_a_catalogue_role_or_from_others_words(host, pace):
    host.command("/hatch organiser")
    host.configure("secret", isolated=True)
    talk(host.chat(profile="organiser"), 10)
    talk(host.chat(profile="pace", telegram_user_id=1001), 10, door=TELEGRAM)
    talk(host.chat(profile="pace", project="secret"), 10)
    scheduled = host.chat(profile="pace")
    host.running_tasks.add(scheduled.id)
    talk(scheduled, 10, door=None)
    talk(pace, 1)
    host.configure(revise_companions=False)
    talk(pace, 10)

    assert not host.models["utility"].asked
