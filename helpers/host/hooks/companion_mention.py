"""Has a companion answer a message that starts with @NAME, and then gives the chat its own agent back."""

from typing import Any

from ...base.model import OWNER
from ...intake import speakers
from ...intake.speakers import MessageSource
from ..a0 import agents, chats, message_sources
from ..a0.hook_call import HookCall
from ..a0.runtime import memory

# In the chat's state, so that it outlasts a restart: the profile to go back to, and the companion's.
_KEY = "mentioned"


def on_history(hook: HookCall, content_data: Any = None, ai: bool = False, **_: Any) -> None:
    """Switch to the companion before `capture.on_history` files the message under the chat's own."""
    content = content_data.get("content") if hook.is_main and content_data and not ai else None
    if not isinstance(content, dict) or "user_message" not in content:
        return
    context = hook.context
    _go_back(context)
    companion = memory().companions.roster.mentioned(str(content["user_message"]))
    if companion is None or companion.key == (own := agents.profile_of(context)):
        return
    resident = speakers.default_sender(context.id, chats.memo(context))
    is_owners = resident == OWNER and not chats.parent_id(context)
    # A profile that has the plugin switched off could not go back.
    is_on = memory().settings.is_switched_on(chats.owner(context).scope.project, companion.key)
    if is_owners and is_on and message_sources.pending(context) in (MessageSource.OWNER, MessageSource.QUEUE):
        chats.update(context, **{_KEY: [own, companion.key]})
        agents.switch(context, companion.key)
        chats.show(context, f"{companion.name} answers this message")


def on_chain_end(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    if _go_back(context := data["args"][0]):
        chats.save(context)


def _go_back(context: Any) -> bool:
    if not (profiles := chats.state(context).get(_KEY)):
        return False
    chats.update(context, **{_KEY: None})
    # The user may have picked another meanwhile.
    if agents.profile_of(context) == profiles[1]:
        agents.switch(context, profiles[0])
    return True
