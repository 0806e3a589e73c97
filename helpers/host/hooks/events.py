"""Chats come and go, and time passes."""

from typing import Any

from ...base.errors import Problem
from ...base.worker import spawn
from ...services.forgetting import Target
from ...setup import ensure
from ..a0 import agents, arrivals, builtin_memory, chats, private_part, pulled
from ..a0.occasion import Occasion
from ..a0.runtime import host_loop, memory
from . import briefing, companion_prompt, model_writing, older_plugin, turns

_JUST_LOOKED = 1.0


def on_agent_init(at: Occasion, **_: Any) -> None:
    """Runs twice for each restored chat, so everything here is cheap when there is nothing to do."""
    if not at.is_main:
        return
    # Left to a host's first two messages, this can race, the more so while our workers are busy.
    host_loop(type(at.context).__name__)
    memory().tick()
    memory().upkeep.look(_JUST_LOOKED)
    older_plugin.look_soon()
    pulled.reload_if_changed()
    model_writing.wake(at.context)
    caller = at.caller
    if caller and caller.settings.enabled:
        ensure.in_background(memory().notices, lambda: memory().wake())
        if caller.settings.mode == "auto":
            memory().warm(caller)


def on_tick(at: Occasion, **_: Any) -> None:
    """Once a minute: picks up what the command line queued, and settings that were edited by hand."""
    if any(_is_outdated(context) for context in chats.everyone()):
        spawn("forget", clear_briefings)
    for context in chats.everyone():
        model_writing.wake(context)
    older_plugin.look_soon()
    pulled.reload_if_changed()
    if memory().settings.get().enabled:
        ensure.in_background(memory().notices, lambda: memory().wake())
    memory().tick()


def on_communicate(at: Occasion, data: dict[str, Any], **_: Any) -> None:
    context, *rest = data["args"]
    arrivals.note(context, rest[0] if rest else data["kwargs"]["msg"])


def on_chain_end(at: Occasion, data: dict[str, Any], **_: Any) -> None:
    """Drops the note of a message that never reached the history, such as a command."""
    arrivals.take(data["args"][0], is_intervention=False)


def on_reset(at: Occasion, data: dict[str, Any], **_: Any) -> None:
    context = data["args"][0]
    if chats.state(context):
        chats.update(context, loaded=False, topic="", briefing=None, answering=False)
        chats.update(context, isolated_in=None, projects=[])
        private_part.reset(context)
    turns.begin(context, None)


def on_plugin_config(at: Occasion, data: dict[str, Any], **_: Any) -> None:
    """The built-in memory reads the whole history, so it stays off where that is private or isolated."""
    name = next(iter(data["args"]), data["kwargs"].get("plugin_name"))
    if name != builtin_memory.NAME or not at.agent:
        return
    if private_part.exists(at.context) or chats.isolated_elsewhere(chats.root(at.context) or at.context):
        builtin_memory.stop_memorising(data)


def on_remove(at: Occasion, data: dict[str, Any], **_: Any) -> None:
    context = chats.find(next(iter(data["args"]), data["kwargs"].get("id", "")))
    if context is None or chats.is_background(context) or chats.parent_id(context):
        return
    caller = chats.owner(context)
    scope = caller.scope
    if caller.settings.forget_deleted_chats and memory().settings.is_switched_on(
        scope.project, scope.profile
    ):
        spawn("forget", lambda: _forget_chat(context.id))


def clear_briefings() -> None:
    """After a forget: no saved chat keeps a briefing that may hold what was forgotten."""
    for context in filter(_is_outdated, chats.everyone()):
        had_text = briefing.current(context).get("text")
        briefing.drop(context)
        turns.begin(context, None)
        had_prompts = agents.drop_saved_prompts(context)
        if companion_prompt.drop_outdated(context) or had_text or had_prompts:
            agents.drop_last_prompt(chats.main_agent(context))
            chats.save(context)


def _is_outdated(context: Any) -> bool:
    return briefing.is_outdated(briefing.current(context)) or any(
        map(companion_prompt.is_outdated, agents.of_chat(context))
    )


def _forget_chat(chat: str) -> None:
    try:
        if memory().forget(memory().forgetting.plan(chats.owner(None), Target("chat", chat))).forgotten:
            clear_briefings()
    except Problem as fault:
        text = f"The deleted chat {chat} could not be forgotten. {fault} Then use /forget chat {chat}."
        memory().notices.trouble("deleted-chat", chat, text, "error")
