"""Chats come and go, and time passes."""

from typing import Any

from ..base.errors import Problem
from ..base.worker import spawn
from ..services.forgetting import Target
from ..setup import ensure
from . import agents, briefing, chats, companion_prompt, older_plugin, pulled, scribe, turns
from .runtime import host_loop, memory


def on_agent_init(agent: Any, **_: Any) -> None:
    """Runs twice for each restored chat, so everything here is cheap when there is nothing to do."""
    if not agent or agent.number:
        return
    # Left to a host's first two messages, this can race, the more so while our workers are busy.
    host_loop(type(agent.context).__name__)
    memory().tick()
    older_plugin.look_soon()
    pulled.reload_if_changed()
    scribe.wake(agent.context)
    caller = chats.caller(agent.context)
    if caller and caller.settings.enabled:
        ensure.in_background(memory().notices, lambda: memory().wake())
        if caller.settings.mode == "auto":
            memory().warm(caller)


async def on_tick(**_: Any) -> None:
    """Once a minute: picks up what the command line queued, and settings that were edited by hand."""
    if any(_is_outdated(context) for context in chats.everyone()):
        spawn("forget", clear_briefings)
    for context in chats.everyone():
        scribe.wake(context)
    older_plugin.look_soon()
    pulled.reload_if_changed()
    if memory().settings.get().enabled:
        ensure.in_background(memory().notices, lambda: memory().wake())
    memory().tick()


def on_reset(data: dict[str, Any]) -> None:
    context = data["args"][0]
    if chats.state(context):
        chats.update(context, loaded=False, topic="", briefing=None, answering=False)
    turns.begin(context, None)


def on_remove(data: dict[str, Any]) -> None:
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
        had_prompts = _drop_saved_prompts(context)
        if companion_prompt.drop_outdated(context) or had_text or had_prompts:
            # The host's own copy of the last prompt, which it saves with the chat.
            context.agent0.data.pop("ctx_window", None)
            chats.save(context)


def _drop_saved_prompts(context: Any) -> bool:
    """Before v2.5 the host saves the whole prompt with each reply, and never reads it again."""
    had_any = False
    for agent in agents.of_chat(context):
        for message in getattr(agent.history, "all_messages", list)():
            if message.ai and (message.metadata or {}).get("responses", {}).pop("input_items", None):
                had_any = True
    return had_any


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
