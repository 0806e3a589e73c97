"""Runs a slash command: decides whether it may run, and leaves its answer in the chat."""

import html
from collections.abc import Callable
from typing import Any

from ...base.errors import Problem
from ...base.model import OWNER
from ...intake import speakers
from ..a0 import arrivals, chats
from ..a0.runtime import TITLE, off_loop
from . import companion_commands, memory_commands, privacy_commands, service_commands, work_commands
from .requests import Answer, Request

_HANDLERS: dict[str, Callable[[Request], Answer]] = {
    "load-memory": memory_commands.load,
    "reload-memory": memory_commands.reload,
    "remember": memory_commands.remember,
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
_HARMLESS = ("honcho-status", "honcho-setup")
_NEED_MEMORY_ON = ("load-memory", "reload-memory", "remember")


async def run(payload: dict[str, Any]) -> dict[str, Any]:
    name, text = str(payload["command"]["name"]), str(payload["invocation"]["raw_text"])
    # On the welcome screen the payload's agent belongs to some other chat.
    context = chats.find(str(payload["context"].get("context_id") or ""))
    door = arrivals.take_command(context, text) if context else None
    if context and not _is_owner(context, text, door):
        # Someone else's message that looks like a command goes on to the agent as a message.
        return {"text": text, "effects": []}
    if context and door:
        arrivals.take(context, is_intervention=False)
    request = Request(
        context,
        chats.owner(context, str(payload["context"].get("project_name") or "")),
        str(payload["invocation"].get("raw_arguments") or "").strip(),
        in_browser=door is None,
    )
    if not text.startswith("/") and name not in _HARMLESS:
        refusal = Answer(f"Nothing was done: /{name} works only at the start of a message.")
        # In the browser the text goes back into the message box.
        return _reply(request, refusal, failed=True) | {"text": text if request.in_browser else ""}
    if name in _NEED_MEMORY_ON and not request.caller.settings.enabled:
        return _reply(
            request, Answer("Memory is switched off. /honcho-setup opens the settings."), failed=True
        )
    try:
        return await off_loop("command", lambda: _reply(request, _HANDLERS[name](request)))
    except Problem as problem:
        return _reply(request, Answer(str(problem)), failed=True)


def _is_owner(context: Any, text: str, door: speakers.Door | None) -> bool:
    if chats.is_background(context):
        return False
    door = door or speakers.Door.OWNER
    return speakers.classify(text, door, context.id, chats.memo(context), "").sender == OWNER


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
