"""Adds the solution of an error to the tool's result that holds it, for every agent of a chat.

There it reaches any provider with the result itself, and leaves the prompt before it as it was.
"""

from functools import partial
from typing import Any

from ...base.text import counted
from ...base.worker import spawn
from ...services import digest
from ...services.reading import turn_deadline
from ...store.errors import StoreError
from ...work import activity
from ...work.solutions import Watch, is_wanted
from ..a0 import agents, chats
from ..a0.hook_call import HookCall
from ..a0.runtime import memory, settled
from . import work

# In an agent's memo.
_WATCH, _COMMAND = "_honcho_watch", "_honcho_command"
# These return what an agent or a memory has said, and not what happened.
_NO_WORK = ("response", "honcho_", "memory")


def before_tool(hook: HookCall, tool_name: str = "", tool_args: Any = None, **_: Any) -> None:
    """Note the command. In a turn's first step, have the known errors read while the tool runs."""
    if not hook.agent or tool_name.startswith(_NO_WORK) or not isinstance(tool_args, dict):
        return
    if not activity.is_waiting(tool_name, tool_args):
        given = " ".join(value for value in tool_args.values() if isinstance(value, str))
        agents.memo(hook.agent)[_COMMAND] = str(tool_args.get("code") or f"{tool_name} {given}")
    if (watch := _watch(hook)).errors is None and (caller := hook.caller) and is_wanted(caller):
        spawn("solutions", partial(memory().work.solutions.read, caller, watch))


async def after_tool(hook: HookCall, tool_name: str = "", response: Any = None, **_: Any) -> None:
    result = getattr(response, "message", None)
    if not (hook.agent and isinstance(result, str)) or tool_name.startswith(_NO_WORK):
        return
    if text := await _solved(hook, result):
        response.message = f"{result}\n\n{text}"


async def on_exception(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    """Add the solution after the host's warning about a tool that raised, and so has no result."""
    error = data["kwargs"].get("exception") or data["args"][-1]
    if not hook.agent or data.get("exception"):
        return
    if text := await _solved(hook, f"{type(error).__name__}: {error}", activity.FAILED):
        agents.warn(hook.agent, text)


async def _solved(hook: HookCall, result: str, outcome: str = "") -> str:
    """Return the solutions for a step's result, and show them in the chat."""
    watch = _watch(hook)
    if watch.is_idle(result, has_failed=False) or not ((caller := hook.caller) and is_wanted(caller)):
        return ""
    outcome = outcome or activity.outcome(activity.RAN, result)
    command = "" if outcome == activity.RUNNING else agents.memo(hook.agent).get(_COMMAND, "")
    ask = partial(memory().work.solutions.after_step, caller, watch, command, result)
    made = spawn("solutions", partial(ask, outcome == activity.FAILED))
    await settled([made], turn_deadline(caller))
    if not made.done() or isinstance(made.exception(), StoreError) or not (block := made.result()).text:
        return ""
    memory().digest.count(digest.TOKENS, block.tokens)
    heading = f"Recalled {counted(len(block.items), 'solution')} · {counted(block.tokens, 'token')}"
    chats.show(hook.context, heading, block.text)
    return block.text


def _watch(hook: HookCall) -> Watch:
    chat, memo = chats.root(hook.context), agents.memo(hook.agent)
    turn = own.id if chat and (own := work.current(chat)) else ""
    watch = memo.get(_WATCH)
    if not isinstance(watch, Watch) or watch.turn != turn:
        watch = memo[_WATCH] = Watch(turn)
    return watch
