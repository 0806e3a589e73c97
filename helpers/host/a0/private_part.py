"""Finds what was said in private in a chat. It keeps only when that was, and reads the host's own log."""

import time
from typing import Any

from ...entries.echoes import PrivatePart
from ...intake.caller import Caller
from ...intake.own_commands import OWN_COMMAND
from ...intake.redaction import redact, split_private
from . import chats

# In the chat's state: {"log", "since", "spans"}. `log` names the host's log that held it, `since` is when the
# first private words were said, and a span is the start and the end of a private stretch.
_KEY = "private_part"
_OPEN = 1e12
_SAVED_ITEMS = 1_000
# The host logs a message a moment before the plugin sees it.
_SLACK = 60.0


def exists(context: Any) -> bool:
    """Return whether the history of this chat, or of the one that it works for, holds anything private."""
    states = [chats.state(chat) for chat in (context, chats.root(context)) if chat]
    return any(state.get(_KEY) or state.get("private") for state in states)


def note_switch(context: Any, *, is_on: bool, now: float = 0) -> None:
    """Note when the chat became private, or stopped being so. Call this before the switch moves."""
    now, spans = now or time.time(), _saved(context)["spans"]
    if is_on == bool(chats.state(context).get("private") or (spans and spans[-1][1] == _OPEN)):
        return
    if is_on:
        spans = [*spans, [now, _OPEN]]
    else:
        # Release 0.1.0 did not note when the switch went on.
        spans = [[start, min(end, now)] for start, end in spans] or [[0, now]]
    chats.update(context, **{_KEY: _saved(context) | {"spans": spans}})


def note_turn(context: Any, *, is_private: bool) -> None:
    """Note whether the chat is private from its latest message on, as the settings can also make it so."""
    last = next((item for item in reversed(context.log.logs) if item.type in ("user", "response")), None)
    note_switch(context, is_on=is_private, now=last.timestamp if last and last.type == "user" else 0)


def note_passages(context: Any, text: str) -> None:
    """Keep the text's private passages out of what follows, also in the chat that this one works for."""
    if passages := split_private(text)[1]:
        chats.withhold(chat := chats.root(context) or context, passages)
        chats.update(chat, **{_KEY: _saved(chat)})


def reset(context: Any) -> None:
    chats.update(context, **{_KEY: None})


def objection(context: Any, caller: Caller, text: str) -> str:
    """Return why the agent's text may repeat the chat's private part, or nothing if it does not."""
    return max(_objection(chat, caller, text) for chat in {context, chats.root(context) or context})


def _objection(chat: Any, caller: Caller, text: str) -> str:
    if not (saved := chats.state(chat).get(_KEY)):
        return ""
    items = [item for item in list(chat.log.logs) if not OWN_COMMAND.fullmatch(item.content or "")]
    # A command's private passages are not in the log.
    said, answered, public = list(chats.withheld(chat)), [], []
    for item in items:
        is_private = any(start <= item.timestamp < end for start, end in saved["spans"])
        if item.type == "user":
            rest, passages = split_private(item.content or "")
            said += [rest, *passages] if is_private else passages
            public += [] if is_private else [rest]
        elif is_private:
            answered.append(item.content or "")
    # A compaction empties the log, and a restart keeps only its end.
    is_cut = len(chat.log.logs) >= _SAVED_ITEMS and items[0].timestamp > saved["since"] - _SLACK
    part = PrivatePart(said, answered, public, is_whole=saved["log"] == chats.generation(chat) and not is_cut)
    return part.objection(redact(text, {}, withheld=caller.withheld))


def _saved(context: Any) -> dict[str, Any]:
    return chats.state(context).get(_KEY) or {
        "log": chats.generation(context),
        "since": time.time(),
        "spans": [],
    }
