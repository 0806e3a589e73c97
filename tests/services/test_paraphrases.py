"""A forget's preview asks the model for what says the same in other words."""

import json
import threading

import pytest

from honcho_memory.helpers.base.writer import NoAnswer
from honcho_memory.helpers.services import paraphrases
from honcho_memory.helpers.services.forgetting import Target
from support.writing import Model, add, write_up


def choose(request):
    lines = json.loads(request)["lines"]
    return json.dumps({"forget": [999, None, *(int(n) for n, line in lines.items() if "Rex" in line)]})


@pytest.fixture
def model(rig):
    rig.configure("lab", isolated=True)
    rig.say("My dog Rex has epilepsy.")
    rig.say("Rex takes his pills at eight. The boiler is fixed.", "c2")
    rig.say("Does Rex still have fits? The plumber comes on Monday.", "c3", role="assistant")
    write_up(
        rig,
        add("has epilepsy", "The dog has epilepsy.", subject="Rex"),
        add("pills at eight", "Rex gets pills at eight.", subject="Rex"),
    )
    rig.say("Rex the lab dog has epilepsy too", "c4", project="lab")
    rig.say("My dog Rex is a stranger's", "c5", sender="telegram:2")
    model = Model(choose)
    rig.memory.scheduler.models = lambda scope: model.writer
    return model


def planned(rig, is_previewed=True, **origin):
    return rig.memory.forgetting.plan(
        rig.caller(**origin), Target("match", "my dog"), is_previewed=is_previewed
    )


def test_what_the_model_finds_goes_and_the_rest_of_its_message_stays(rig, model):
    plan = planned(rig)
    assert planned(rig) == plan
    rig.memory.forget(plan)

    assert len(model.asked) == 1
    assert not any(word in model.asked[0] for word in ("lab", "stranger"))
    assert sorted(rig.texts()) == [
        "My dog Rex is a stranger's",
        "Rex the lab dog has epilepsy too",
        "The boiler is fixed.",
        "The plumber comes on Monday.",
    ]


def test_a_private_chat_and_an_untried_model_without_a_preview_ask_nothing(rig, model):
    planned(rig, private=True)
    untried = Model(choose, name="new")
    rig.memory.scheduler.models = lambda scope: untried.writer
    planned(rig, is_previewed=False)

    assert model.asked == untried.asked == []


@pytest.mark.parametrize("reply", [NoAnswer("It is down."), "Sure!", '{"forget": "all"}', "slow"])
def test_without_an_answer_the_words_decide_and_the_preview_says_so(rig, model, reply, monkeypatch):
    released = threading.Event()
    if reply == "slow":
        monkeypatch.setattr(paraphrases, "SECONDS", 0)
    model.replies = [(lambda request: released.wait() and "") if reply == "slow" else reply]

    plan = planned(rig)
    released.set()

    assert plan.keys == planned(rig, private=True).keys
    assert "only what shares the words" in plan.notes[-1]


def test_nothing_goes_to_the_model_while_memory_is_switched_off(rig, model):
    rig.configure(enabled=False)

    assert planned(rig).keys
    assert model.asked == []
