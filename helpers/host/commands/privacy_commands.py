"""Answers /private, /forget and the privacy switch, off the host's loop."""

import re
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from ...base.errors import BadInput
from ...base.text import counted
from ...intake.caller import Caller
from ...services.forget_plan import Plan, Target, numbers_in
from ...store.errors import StoreError
from ..a0 import chats, private_part
from ..a0.runtime import memory, off_loop
from ..hooks import events, forget_previews, model_writing, turns
from ..hooks.forget_previews import HOW
from .requests import Answer, Request

_USAGE = "Use /forget with some words, or with: entry ID, chat, person telegram:1001, all."


def private(request: Request) -> Answer:
    context, wish = request.context, request.arguments.lower()
    if wish not in ("", "on", "off"):
        raise BadInput("Use /private on, /private off, or /private alone to switch over.")
    return _switch(context, wish == "on" if wish else not chats.state(context).get("private"), request.caller)


def _switch(context: Any, on: bool, caller: Caller) -> Answer:
    private_part.note_switch(context, is_on=on)
    chats.set_private(context, on)
    turns.begin(context, None)
    if not on:
        if not caller.settings.save_messages:
            return Answer("This chat stays private, as “Remember my chats” is off in the settings.")
        return Answer("This chat is no longer private. What was said in private stays out of memory.")
    stored = "What it stored before could not be counted just now; /forget chat removes it."
    with suppress(StoreError):
        memory().forgetting.keep_private(context.id)
        count = len(memory().forgetting.plan(caller, Target("chat", context.id)).keys)
        before = f"Stored from it before: {counted(count, 'entry', 'entries')}. /forget chat removes that."
        stored = before if count else "Nothing of it was stored before."
    return Answer(
        "This chat is private: from now on, nothing of it is stored or sent to Honcho.", closing=stored
    )


def forget(request: Request) -> Answer:
    context = request.context
    verb, rest = request.verb()
    caller, waiting = request.caller, forget_previews.held(context, request.caller)
    if not rest and verb in ("cancel", "no"):
        forget_previews.drop(context, caller)
        return Answer("Nothing was forgotten.")
    leaving_out = re.fullmatch(r"(?:except|but|without|außer|ohne)\b(.*)", rest, re.IGNORECASE)
    if verb in ("confirm", "yes") and (leaving_out or not rest):
        if waiting is None:
            raise BadInput(f"Nothing is waiting to be confirmed. {_USAGE}")
        if waiting.is_agents and not request.in_browser:
            return _previewed(request, waiting.plan)
        plan = waiting.plan.without(numbers_in(leaving_out[1])) if leaving_out else waiting.plan
        forget_previews.drop(context, caller)
        try:
            outcome = memory().forget(plan)
        finally:
            events.clear_briefings()
        return Answer(str(outcome))
    is_typo = get_close_matches(verb, ("confirm", "cancel", "except"), cutoff=0.8)
    is_number = verb.isdigit() and len(verb) < 4
    if waiting and (is_typo or is_number or not verb):
        raise BadInput(f"Nothing was forgotten, and the list is still waiting. {HOW}")
    model_writing.scheduler()
    plan = memory().forgetting.plan(caller, _target(request, context.id), is_previewed=True)
    if not plan.size:
        still = [f"The earlier list, of {waiting.plan.size}, is still waiting. {HOW}"] if waiting else []
        return Answer("Nothing in memory matches that.", closing=" ".join([*plan.notes, *still]))
    return _previewed(request, plan)


def _previewed(request: Request, plan: Plan) -> Answer:
    preview = forget_previews.hold(request.context, request.caller, plan)
    lines = tuple(item.line for item in plan.items)
    return Answer(preview.headline, lines, preview.closing, is_numbered=True)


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


async def on_switch(request: dict[str, Any]) -> dict[str, Any]:
    """Return the state of the switch by the message box, after setting it if `private` is given."""
    context = chats.find(str(request.get("context") or ""))
    if context and isinstance(request.get("private"), bool):
        answer = await off_loop("command", lambda: _switch(context, request["private"], chats.owner(context)))
        answer.show_in(context)
    caller = chats.owner(context)
    settings = caller.settings
    chat = chats.root(context)
    project = chats.project_of(chat) if chat else ""
    is_on = memory().settings.is_switched_on(project, caller.scope.profile)
    # The switch cannot undo what the settings, a parent chat or another project's content have decided.
    is_locked = not settings.save_messages or (caller.private and not chats.state(context).get("private"))
    return {
        "enabled": settings.enabled and is_on,
        "kept_in": caller.scope.project if caller.scope.project != project else "",
        "private": caller.private or not settings.save_messages,
        "locked": is_locked,
    }
