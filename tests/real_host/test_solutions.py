"""The fix at the moment of failure, in a real Agent Zero."""

from contextlib import closing

import pytest

from honcho_memory.helpers.base.model import ASSISTANT, LESSON, SOLUTION
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake import intake
from honcho_memory.helpers.intake.origins import Origin
from honcho_memory.helpers.work import lessons
from support.real_host import wait_until
from support.scripted_model import answer, tool_call


def solve(host, fix, error):
    with closing(Memory(host.data, print, background=False)) as memory:
        caller = memory.caller(Origin())
        with memory.work._transactions.writing(caller) as tx:
            data = {"drawn": SOLUTION, "error": error}
            lessons.put(tx, intake.entry(caller, LESSON, ASSISTANT, fix, tx.now, **data))


def shell(code):
    return tool_call("code_execution_tool", {"runtime": "terminal", "session": 0, "code": code})


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_next_request_has_the_fix_beside_the_error(host, model, api):
    fix, tool = f"Defining the function {api}lint made it run.", f"{api}lint"
    solve(host, fix, f"./ci.sh: line 9: {tool}: command not found")
    host.use(api=api)
    chat = host.new_chat()
    model.queue(
        shell(tool),
        shell(f"{tool}() {{ echo fine; }}; {tool}"),
        tool_call("call_subordinate", {"message": "Check it too", "reset": "true"}),
        shell(f"bash -c {tool}"),
        answer("It is missing here."),
        answer("Checked."),
    )

    host.say(chat, "Please check the sources")

    first, failed, fixed, _, below, last = model.prompts
    assert [each.text.count(fix) for each in (first, failed, fixed, below, last)] == [0, 1, 1, 1, 1]
    before, _, _ = failed.text.partition(fix)
    assert "command not found" in before[-400:]
    assert fixed.text.startswith(before + fix)
    assert failed.system_text == first.system_text
    assert not host.stored(f"%{tool}%")
    assert "Recalled 1 solution" in "".join(item["heading"] for item in host.chat_log(chat))
    wait_until(
        lambda: any(fix in each and "1 use" in each for each in host.say(chat, "/lessons").split("\n")), 10
    )


@pytest.mark.parametrize("kind", ["RepairableException", "RuntimeError"])
def test_the_fix_follows_an_error_that_a_tool_raises(host, model, kind):
    name, fix = f"raise_{kind.lower()}", f"Opening the ledger first avoided the {kind}."
    error = f"{kind}: the {name} ledger is closed for this month"
    (tools := host.plugin.parents[1] / "tools").mkdir(exist_ok=True)
    (tools / f"{name}.py").write_text(
        "from helpers.errors import RepairableException\nfrom helpers.tool import Tool\n"
        f"class Raising(Tool):\n  async def execute(self, **_): raise {kind}({error.split(': ')[1]!r})\n"
    )
    solve(host, fix, error)
    host.use(api="chat")
    model.queue(tool_call(name, {"month": "May"}), answer("It is closed."))

    host.say(chat := host.new_chat(), "Please book it")

    assert [each.text.count(fix) for each in model.prompts] == [0, 1]
    log = [(item["type"], item["content"]) for item in host.chat_log(chat)]
    assert error in log[log.index(("tool", "")) + 1][1]
