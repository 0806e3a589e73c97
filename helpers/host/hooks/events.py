"""Follows the host's life: chats come and go, time passes, and the welcome screen is shown."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ...base.errors import Problem
from ...base.notices import Notice
from ...base.paths import PLUGIN_NAME
from ...base.worker import spawn
from ...honcho_helper import Memory
from ...services.forgetting import Target
from ...services.takeover import Takeover
from ...settings import older
from ...settings.source import SettingsSource
from ...setup import ensure
from ..a0 import agents, chats, message_sources, private_part
from ..a0.hook_call import HookCall
from ..a0.runtime import host_loop, memory, notify, off_loop, process
from . import briefing, companion_prompt, model_writing, turns

_JUST_LOOKED = 1.0
# A chat is often opened by its first message, whose turn is not to compete with a write-up's start.
_FIRST_MESSAGE = 2.0
_OLDER_PLUGIN_EVERY = 30.0


def on_agent_init(hook: HookCall, **_: Any) -> None:
    """Wake the workers. This runs twice for each restored chat, so it is cheap when nothing is due."""
    if not hook.is_main:
        return
    # Left to a host's first two messages, this can race, the more so while our workers are busy.
    host_loop(type(hook.context).__name__)
    model_writing.on_chat_opened(hook.context, hook.caller)
    memory().upkeep.schedule("opened", memory().tick, _FIRST_MESSAGE)
    memory().upkeep.check_for_changes(_JUST_LOOKED)
    _follow_older_plugin_soon()
    caller = hook.caller
    if caller and caller.settings.enabled:
        ensure.in_background(memory().notices, lambda: memory().wake())
        if caller.settings.mode == "auto":
            memory().warm(caller)
            if process.get("warmed_up") != id(memory()):
                process["warmed_up"] = id(memory())
                spawn("warm-up", partial(memory().reader.warm_up, caller))


def on_tick(hook: HookCall, **_: Any) -> None:
    """Once a minute, pick up what the command line queued, and settings that were edited by hand."""
    if any(_is_outdated(context) for context in chats.everyone()):
        spawn("forget", clear_briefings)
    model_writing.scheduler()
    _follow_older_plugin_soon()
    if memory().settings.get().enabled:
        ensure.in_background(memory().notices, lambda: memory().wake())
    memory().tick()


def follow_older_plugin(source: SettingsSource) -> None:
    """Follow the older community plugin's settings while it is installed, and warn once while it is on."""
    source.inherit()
    is_enabled = source.usr is not None and older.is_enabled(source.usr)
    # Kept where it outlives the host's purges, each of which would repeat the warning.
    was_enabled, process["older_enabled"] = process.get("older_enabled"), is_enabled
    if is_enabled and not was_enabled:
        notify(Notice("warning", older.WARNING))


def _follow_older_plugin_soon() -> None:
    if time.monotonic() >= process.get("older_due", 0):
        process["older_due"] = time.monotonic() + _OLDER_PLUGIN_EVERY
        spawn("older-plugin", partial(follow_older_plugin, memory().settings))


def on_communicate(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    context, *rest = data["args"]
    message_sources.note(context, rest[0] if rest else data["kwargs"]["msg"])


def on_chain_end(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    """Drop the note of a message that never reached the history, such as a command."""
    message_sources.take(data["args"][0], is_intervention=False)


def on_reset(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    context = data["args"][0]
    if chats.state(context):
        chats.update(context, loaded=False, topic="", briefing=None, answering=False)
        chats.update(context, isolated_in=None, projects=[])
        private_part.reset(context)
    turns.begin(context, None)


def on_remove(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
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
    """Take from every chat the briefing and the saved prompts that may hold what was since forgotten."""
    for context in filter(_is_outdated, chats.everyone()):
        briefing.drop(context)
        turns.begin(context, None)
        companion_prompt.drop_outdated(context)
        agents.drop_saved_prompts(context)
        chats.save(context)


@contextmanager
def serving_request() -> Iterator[Memory]:
    """Yield the memory for a request over HTTP, and afterwards clear the briefings that it outdated."""
    before = memory().epoch()
    model_writing.scheduler()
    try:
        yield memory()
    finally:
        if memory().epoch() != before:
            clear_briefings()


def _is_outdated(context: Any) -> bool:
    return briefing.is_outdated(briefing.current(context)) or any(
        map(companion_prompt.is_outdated, agents.of_chat(context))
    )


def _forget_chat(chat: str) -> None:
    try:
        plan = memory().forgetting.plan(chats.owner(None), Target("chat", chat))
        if memory().forget(plan.unseen()).forgotten:
            clear_briefings()
    except Problem as fault:
        text = f"The deleted chat {chat} could not be forgotten. {fault} Then use /forget chat {chat}."
        memory().notices.show_once("deleted-chat", chat, text, "error")


async def on_banners(hook: HookCall, banners: list[dict[str, Any]], **_: Any) -> None:
    """Add the cards that offer to import or write up the saved chats, and to replace the built-in memory."""
    for card in filter(None, await off_loop("welcome", lambda: [_offer(), _offer_takeover()])):
        banners.append(card | {"type": "info", "priority": 40, "dismissible": True, "source": "backend"})


def _offer_takeover() -> dict[str, object]:
    card: dict[str, object] = {
        "id": "honcho-memory-take-over",
        "title": "Let Honcho Memory take over from the built-in memory",
        "html": "That saves model calls in every turn. Its memories and your knowledge files are kept.",
        "cta_text": "See what changes",
        "cta_action": f"open-modal:/plugins/{PLUGIN_NAME}/webui/main.html",
    }
    return card if Takeover(memory().transfer).is_offered else {}


def _offer() -> dict[str, object]:
    # No turn needs the pages' modules.
    from ...web import welcome

    model_writing.scheduler()
    # The worker reports a fault of the store, and the dashboard one of the saved chats.
    with suppress(Problem):
        return welcome.card(memory())
    return {}
