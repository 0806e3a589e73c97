"""/private and /forget. They run off the loop."""

from contextlib import suppress
from typing import Any

from ...base.errors import BadInput
from ...base.text import counted, preview
from ...intake.caller import Caller
from ...services.forgetting import Plan, Target
from ...store.errors import StoreError
from ..a0 import builtin_memory, chats, private_part
from ..a0.runtime import memory
from ..hooks import events, turns
from .requests import Answer, Request

_PENDING = "_honcho_forget"
_PENDING_SECONDS = 600
_USAGE = "Use /forget with some words, or with: entry ID, chat, person telegram:1001, all."


def private(request: Request) -> Answer:
    context, wish = request.chat(), request.arguments.lower()
    if wish not in ("", "on", "off"):
        raise BadInput("Use /private on, /private off, or /private alone to switch over.")
    return switch(context, wish == "on" if wish else not chats.state(context).get("private"), request.caller)


def switch(context: Any, on: bool, caller: Caller) -> Answer:
    private_part.switched(context, is_on=on)
    chats.set_private(context, on)
    turns.begin(context, None)
    if not on:
        if not caller.settings.save_messages:
            return Answer("This chat stays private, as Save messages is off in the settings.")
        return Answer("This chat is no longer private. What was said in private stays out of memory.")
    stored = "What it stored before could not be counted just now; /forget chat removes it."
    with suppress(StoreError):
        memory().forgetting.keep_private(context.id)
        count = len(memory().forgetting.plan(caller, Target("chat", context.id)).keys)
        stored = "Nothing of it was stored before."
        if count:
            stored = (
                f"Stored from it before: {counted(count, 'entry', 'entries')}. /forget chat removes that."
            )
    return Answer(
        "This chat is private: from now on, nothing of it is stored or sent to Honcho.", closing=stored
    )


def forget(request: Request) -> Answer:
    context = request.chat()
    verb, rest = request.verb()
    # Nobody confirms what another has asked for.
    pending = f"{_PENDING} {request.caller.scope.person}"
    plan, asked = chats.memo(context).pop(pending, (None, 0))
    if not rest and verb in ("cancel", "no"):
        return Answer("Nothing was forgotten.")
    if not rest and verb in ("confirm", "yes"):
        if not isinstance(plan, Plan) or memory().clock() - asked > _PENDING_SECONDS:
            raise BadInput(f"Nothing is waiting to be confirmed. {_USAGE}")
        outcome = memory().forget(plan)
        events.clear_briefings()
        return Answer(str(outcome), closing=_elsewhere(request))
    plan = memory().forgetting.plan(request.caller, _target(request, context.id))
    if not plan.size:
        return Answer("Nothing in memory matches that.")
    chats.memo(context)[pending] = (plan, memory().clock())
    lines = [plan.line(entry) for entry in plan.samples]
    if more := len(plan.keys) - len(lines):
        lines.append(f"and {more:,} more" if lines else "none of which can be shown in this chat")
    lines += [f"Honcho concluded: {preview(line, 160)}" for line in plan.conclusions]
    whole = " That is everything, of every person and project." if plan.target.kind == "all" else ""
    return Answer(
        f"This would forget {plan.size}.{whole}",
        tuple(lines),
        "Type /forget confirm to do it, or /forget cancel. It cannot be undone.",
    )


def _elsewhere(request: Request) -> str:
    history = "Agent Zero's own chat history is separate, and stays."
    if not (request.caller.is_owner and builtin_memory.is_on(request.context)):
        return history
    return (
        f"{history} Its built-in memory is on, and may hold this too: search for it and delete it under "
        "Memory, in the menu at the top of the sidebar."
    )


def _target(request: Request, chat: str) -> Target:
    verb, rest = request.verb()
    is_one_word = len(rest.split()) == 1
    match verb:
        case "":
            raise BadInput(_USAGE)
        case "all" | "everything" if not rest:
            return Target("all")
        case "expired" if not rest:
            return Target("expired")
        case "chat" if not rest or is_one_word:
            return Target("chat", rest or chat)
        case "this" if rest.lower() == "chat":
            return Target("chat", chat)
        case "entry" if is_one_word:
            return Target("entry", rest)
        case "person" if is_one_word:
            return Target("person", rest)
    return Target("match", request.arguments)
