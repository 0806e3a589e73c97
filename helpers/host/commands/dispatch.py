"""Runs a slash command: decides whether it may run, and leaves its answer in the chat."""

import html
from collections.abc import Callable
from typing import Any

from ...base.errors import Problem
from ...base.model import OWNER
from ...base.notices import Notice
from ...base.worker import spawn
from ...intake import speakers
from ...intake.speakers import MessageSource
from ..a0 import agents, chats, message_sources
from ..a0.runtime import TITLE, notify, off_loop, settled
from . import (
    companion_commands,
    memory_commands,
    note_commands,
    privacy_commands,
    service_commands,
    work_commands,
)
from .requests import Answer, Request

_HANDLERS: dict[str, Callable[[Request], Answer]] = {
    "load-memory": memory_commands.load,
    "reload-memory": memory_commands.reload,
    "remember": memory_commands.remember,
    "about": note_commands.about,
    "write-up": note_commands.write_up,
    "honcho-session": memory_commands.session,
    "lessons": work_commands.lessons,
    "handoffs": work_commands.handoffs,
    "hatch": companion_commands.hatch,
    "companions": companion_commands.companions,
    "private": privacy_commands.private,
    "forget": privacy_commands.forget,
    "honcho-status": service_commands.status,
    "honcho-setup": service_commands.setup,
    "honcho-sync": service_commands.sync,
}
_LONGEST = 20_000
#: Seconds of work before the user is told that it goes on.
_QUIET_FOR = 2.0
_HARMLESS = ("honcho-status", "honcho-setup")
#: They touch nothing but the sender's own memory.
_FOR_EVERY_SENDER = ("private", "about", "forget", "remember", "load-memory", "reload-memory")
_NEED_MEMORY_ON = ("load-memory", "reload-memory", "remember")


async def run(payload: dict[str, Any]) -> dict[str, Any]:
    name = str(payload["command"]["name"])
    # On the welcome screen the payload's agent belongs to some other chat.
    context = chats.find(str(payload["context"].get("context_id") or ""))
    via, is_message = message_sources.of_command(context)
    if context or via is not MessageSource.OWNER or name == "honcho-setup":
        return await _run(name, payload, context, via, is_message)
    # The welcome screen shows no toasts, so a command begins a chat there, as a message does.
    context = await off_loop("command", agents.new_chat)
    result = await _run(name, payload, context, via, is_message)
    return result | {"effects": [*result["effects"], {"type": "select_chat", "context_id": context.id}]}


async def _run(
    name: str, payload: dict[str, Any], context: Any, via: MessageSource, is_message: bool
) -> dict[str, Any]:
    text = str(payload["invocation"]["raw_text"])
    sender = _sender(context, text, via)
    if is_message and sender != OWNER:
        # Someone else's message that looks like a command goes on to the agent as a message.
        return {"text": text, "effects": []}
    if is_message:
        message_sources.take(context, is_intervention=False)
    caller = chats.owner(context, str(payload["context"].get("project_name") or ""))
    if sender != OWNER:
        found = chats.caller(context, sender) if speakers.is_proved(sender) else None
        if found is None or not (found.is_owner or name in _FOR_EVERY_SENDER):
            return _refusal(name, is_known=found is not None)
        caller = found
    arguments = str(payload["invocation"].get("raw_arguments") or "").strip()
    request = Request(context, caller, arguments, in_browser=via is MessageSource.OWNER and not is_message)
    is_misplaced = not text.startswith("/") and name not in _HARMLESS
    if is_misplaced or len(arguments) > _LONGEST:
        too_long = f"takes at most {_LONGEST:,} characters"
        why = "works only at the start of a message" if is_misplaced else too_long
        refusal = Answer(f"Nothing was done: /{name} {why}.")
        # In the browser the text goes back into the message box.
        return _reply(request, refusal, failed=True) | {"text": text if request.in_browser else ""}
    if name in _NEED_MEMORY_ON and not request.caller.settings.enabled:
        refusal = Answer("Memory is switched off. /honcho-setup opens the settings.")
        return _reply(request, refusal, failed=True)
    answering = spawn("command", lambda: _reply(request, _HANDLERS[name](request)))
    await settled([answering], _QUIET_FOR)
    if request.in_browser and not answering.done():
        notify(Notice("info", f"/{name} is still working."))
    await settled([answering], None)
    try:
        return answering.result()
    except Problem as problem:
        return _reply(request, Answer(str(problem)), failed=True)


def _sender(context: Any, text: str, via: MessageSource) -> str:
    if context is None:
        return OWNER if via is MessageSource.OWNER else ""
    if chats.is_background(context):
        return ""
    return speakers.classify(text, via, context.id, chats.memo(context), "").sender


def _refusal(name: str, *, is_known: bool) -> dict[str, Any]:
    why = f"/{name} is for the owner alone" if is_known else "memory cannot tell who sent this"
    toast = {"type": "toast", "level": "error", "message": f"Nothing was done: {why}."}
    return {"text": "", "effects": [toast]}


def _reply(request: Request, answer: Answer, *, failed: bool = False) -> dict[str, Any]:
    context = request.context
    if context:
        answer.show_in(context)
    if context and request.in_browser:
        # The host shows a toast as HTML.
        message = html.escape(answer.headline, quote=False)
        shown = {"type": "toast", "level": "error" if failed else "success", "message": message}
    else:
        shown = {"type": "show_markdown", "title": TITLE, "content": answer.plain()}
    return {"text": "", "effects": [shown, *answer.effects]}
