"""Keeps the plugin's state with each chat, and finds who is speaking in it."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from ...base.model import OWNER
from ...intake import speakers
from ...intake.caller import Caller
from ...intake.origins import Origin
from ...intake.redaction import MOST_WITHHELD
from .runtime import directory_of, host_module, memory

# Saved, exported and branched with the chat. Its keys:
#   sender     whose turn it is; "" if nobody's
#   answering  whether a person is waiting for the answer, which is then remembered
#   isolated_in  the isolated project that the history holds something of; projects are all that it spoke in
#   private    the switch; was_private stays set once it has been on
#   inherits_privacy  in a child chat: its parent was private when it gave the task
#   private_part  see private_part.py
#   session    the session that the user chose
#   loaded     /load-memory was used; topic is what it was given
#   turns, completed, goal, goal_for   see hooks/work.py
#   scheduled  when the scheduled run that is under way began; else 0
#   ids        the chats that this history was captured in: a branch's parents, and itself
#   briefing   {"stamp", "text", "keys"}
_STATE = "honcho_memory"
_WITHHELD = "_honcho_withheld"
_NEEDS_DIRECTORY = ("repo", "git-branch", "directory")
# Workers update it too, and must not undo a switch that was set meanwhile.
_updating = threading.Lock()


def state(context: Any) -> dict[str, Any]:
    """Return what the plugin has saved with the chat."""
    saved = context.data.get(_STATE)
    return saved if isinstance(saved, dict) else {}


def update(context: Any, **changes: Any) -> None:
    # Always a new dict: a branch shares its parent's values.
    with _updating:
        context.data[_STATE] = state(context) | changes


def save(context: Any) -> None:
    host_module("helpers.persist_chat").save_tmp_chat(context)


def find(chat: str) -> Any:
    return host_module("agent").AgentContext.get(chat) if chat else None


def everyone() -> list[Any]:
    return list(host_module("agent").AgentContext.all())


def running() -> set[str]:
    """Return the ids of the chats whose agent is at work."""
    return {context.id for context in everyone() if context.is_running()}


def parent_id(context: Any) -> str:
    """Return the chat that a parallel worker, or a subordinate with a chat of its own, works for.

    Only the second place survives a restart."""
    return str(
        context.data.get("_parallel_parent_context_id") or context.output_data.get("parent_context_id") or ""
    )


def root(context: Any) -> Any:
    """Return the chat whose person and privacy this one inherits, or None if that is gone."""
    for _ in range(16):
        if context is None or not parent_id(context):
            return context
        context = find(parent_id(context))
    return None


def is_background(context: Any) -> bool:
    return bool(context.type.value == "background")


def sender(context: Any) -> str:
    """Return whose turn it is in the chat, or "" if it is nobody's."""
    known = state(context).get("sender")
    if known is not None:
        return str(known)
    return "" if is_background(context) else speakers.default_sender(context.id, context.data)


def inherit(child: Any) -> None:
    """Give a worker or a subordinate, for one task, the person and the privacy that its chat has now."""
    if (chat := root(child)) is not None:
        update(child, sender=sender(chat), inherits_privacy=bool(state(chat).get("private")))


def project_of(chat: Any) -> str:
    """Return the project that the host has the chat in now."""
    return str(chat.data.get("project") or "")


def isolated_elsewhere(chat: Any) -> list[str]:
    """Return the isolated projects that the chat was moved out of, and whose content its history holds."""
    saved = state(chat)
    projects = [each for each in saved.get("projects", ()) if memory().settings.get(each).isolated]
    found = dict.fromkeys([saved.get("isolated_in"), *projects])
    return [project for project in found if project and project != project_of(chat)]


def caller(context: Any, as_sender: str | None = None) -> Caller | None:
    """Return who is speaking, and where that is remembered; None when the turn is nobody's.

    Any message may repeat the history, so a chat that left an isolated project is still remembered there.
    """
    chat = root(context)
    if chat is not context and "sender" not in state(context):
        inherit(context)
    who = "" if chat is None else sender(context) if as_sender is None else as_sender
    if not who:
        return None
    saved, left = state(chat), isolated_elsewhere(chat)
    project = left[0] if left else project_of(chat)
    # While a chat is being made, it has no agent yet.
    profile = str(getattr(chat, "agent0", chat).config.profile or "")
    origin = Origin(
        sender=who,
        project=project,
        profile=profile,
        chat=chat.id,
        private=bool(saved.get("private") or any(map(state(context).get, ("private", "inherits_privacy"))))
        or _has_no_place(chat, left),
        isolated=bool(left),
        session=str(saved.get("session") or ""),
        withheld=withheld(chat),
        companion=profile if memory().companions.roster.get(profile) else "",
        scheduled_since=float(saved.get("scheduled") or 0),
    )
    found = memory().caller(origin)
    if found.settings.session_strategy in _NEEDS_DIRECTORY:
        return memory().caller(replace(origin, directory=directory_of(project)))
    return found


def _has_no_place(chat: Any, left: list[str]) -> bool:
    """Return whether a moved chat also holds what may not be stored in the isolated project that it left."""
    if not left:
        return False
    here = memory().settings.get(project_of(chat))
    return (
        len(left) > 1 or not (here.enabled and here.save_messages) or bool(project_of(chat) and here.isolated)
    )


def owner(context: Any, project: str = "") -> Caller:
    """Return the owner as a caller, in a chat or, on the welcome screen, in none."""
    found = caller(context, OWNER) if context else None
    return replace(found, scheduled_since=0) if found else memory().caller(Origin(project=project))


def withhold(context: Any, passages: list[str]) -> None:
    """Hold private passages in memory only, so that an answer which repeats one does not store it."""
    if passages:
        context.data[_WITHHELD] = (*context.data.get(_WITHHELD, ()), *passages)[-MOST_WITHHELD:]


def withheld(context: Any) -> tuple[str, ...]:
    """Return the private passages of the chat and, as a branch has their history, of its parents."""
    parents = [find(chat) for chat in state(context).get("ids", ()) if chat != context.id]
    return tuple(text for chat in (*parents, context) if chat for text in chat.data.get(_WITHHELD, ()))


def set_private(context: Any, private: bool) -> None:
    # The answer to a request that was made in private is private too.
    update(context, private=private, answering=False, **({"was_private": True} if private else {}))
    # Reaches the browser with the list of chats, and so moves the switch.
    context.output_data["honcho_private"] = private


def resend_prompt(agent: Any) -> None:
    """Have a provider that keeps the conversation sent the whole prompt, or it would miss a change."""
    host_module("helpers.history").clear_responses_provider_state(agent)


def memo(context: Any) -> dict[str, Any]:
    """Return the chat's own data. Keys that start with _ are held in memory only."""
    data: dict[str, Any] = context.data
    return data


def show(context: Any, heading: str, content: str = "", kind: str = "info") -> Any:
    """Show a line in the chat, which the model does not read. Its content shows when it is clicked."""
    return context.log.log(type=kind, heading=heading, content=content, update_progress="none")


def show_answer(context: Any, markdown: str) -> None:
    context.log.log(type="response", content=markdown, finished=True, update_progress="none")
    # A command does not save the chat.
    save(context)


def generation(context: Any) -> str:
    """Return a value that changes on a reset and on a compaction, which have no hook in common."""
    return str(context.log.guid)


def main_agent(context: Any) -> Any:
    """Return the chat's own agent, or None while the chat is being made."""
    return getattr(context, "agent0", None)


@cache
def goal_reader() -> Callable[[str], dict[str, Any] | None] | None:
    """Return the host's `get_goal`, or None if it has no /goal. Before v2.6 it is in the second module."""
    for name in ("plugins._goal.tools.goal", "plugins._goal.helpers.goals"):
        with suppress(ImportError):
            return getattr(host_module(name), "get_goal", None)
    return None
