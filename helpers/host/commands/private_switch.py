"""The privacy switch by the message box."""

from typing import Any

from ..a0 import chats
from ..a0.runtime import off_loop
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
    return {
        "enabled": settings.enabled,
        "private": caller.private or not settings.save_messages,
        "locked": not settings.save_messages,
    }
