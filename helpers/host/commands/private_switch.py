"""The privacy switch by the message box."""

from typing import Any

from ..a0 import chats
from ..a0.runtime import memory, off_loop
from . import privacy_commands


async def handle(request: dict[str, Any]) -> dict[str, Any]:
    """Reports the chat's state, after setting it if `private` is given."""
    context = chats.find(str(request.get("context") or ""))
    if context and isinstance(request.get("private"), bool):
        answer = await off_loop(
            "command", lambda: privacy_commands.switch(context, request["private"], chats.owner(context))
        )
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
