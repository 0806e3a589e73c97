"""A request that describes a symptom, or quotes an error, recalls its solution."""

import pytest

from honcho_memory.helpers.base.model import ASSISTANT, LESSON, Scope

FIX = "The report script cannot import billing - Fixed by: `PYTHONPATH=src python report.py`."
DATA = {"id": "S001", "drawn": "solution", "cues": ["module", "package", "missing", "crashes"]}


@pytest.fixture
def solution(memory):
    complaint = memory.say("The monthly numbers never come out, the report script is broken", chat="old")
    data = DATA | {"error": "KeyError: 'billing_region'", "sources": [complaint.key]}
    return memory.say(FIX, kind=LESSON, role=ASSISTANT, chat="old", data=data)


@pytest.mark.parametrize(
    "request_",
    [
        "python can't find the billing package",
        "The monthly numbers don't come out, that report is broken again",
        "I get KeyError: 'billing_region' from the nightly job on the staging machine, any idea why?",
        "What now?\n"
        + "".join(f'  File "step_{n}.py", in do_{n}\n' for n in range(99))
        + "KeyError: 'billing_region'",
    ],
)
def test_the_fix_comes_as_information_and_the_old_complaint_does_not(memory, solution, request_):
    block = memory.block(request_)
    assert [item.entry for item in block.items] == [solution]
    assert f"- [S001] (solution from Agent Zero, 2026-05-04, chat old) {FIX}" in block.text


@pytest.mark.parametrize(
    "request_",
    [
        "The python report script crashes:\nKeyError: 'billing_token'",
        "Write a short script that renames my holiday photos in python",
    ],
)
def test_another_error_or_task_with_the_same_words_does_not_bring_it(memory, solution, request_):
    assert solution not in memory.recalled(request_)


def test_an_isolated_project_keeps_its_solutions(memory):
    home = Scope(project="vault", isolated=True)
    solution = memory.say(
        FIX, kind=LESSON, role=ASSISTANT, scope=home, data=DATA | {"error": "KeyError: 'pin'"}
    )
    assert memory.recalled("KeyError: 'pin'", scope=home) == [solution]
    assert not memory.recalled("KeyError: 'pin'")


def test_a_finding_shows_its_origin(memory):
    data = {"id": "S002", "drawn": "finding"}
    memory.say("The shop deploys with make ship.", kind=LESSON, role=ASSISTANT, chat="codex-1", data=data)
    assert "[S002] (finding from Codex, 2026-05-04" in memory.block("How does the shop deploy?").text
