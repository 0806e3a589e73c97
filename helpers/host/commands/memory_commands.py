"""Answers /load-memory, /reload-memory, /remember and /honcho-session, off the host's loop."""

import secrets
from typing import Any

from ...base import ids
from ...base.errors import BadInput
from ...base.text import clip, counted, day
from ...intake import intake
from ...intake.caller import Caller
from ...services.reading import Loaded
from ..a0 import chats
from ..a0.runtime import memory
from ..hooks import briefing
from .requests import Answer, Request

_LONGEST_TOPIC = 500
_MOST_LISTED = 20


def load(request: Request) -> Answer:
    context, caller = _chat_and_person(request)
    topic = clip(intake.clean(caller, request.arguments), _LONGEST_TOPIC)
    saved, before = chats.state(context), briefing.current(context)
    is_current = before.get("text") and before.get("stamp") == briefing.stamp(context, caller)
    if is_current and topic in ("", saved.get("topic")):
        chats.update(context, loaded=True)
        return Answer("Memory is already loaded in this chat. /reload-memory fetches it afresh.")
    loaded = _load_briefing(context, caller, topic, fresh=False)
    if not (budget := caller.settings.context_tokens):
        return Answer("Nothing was loaded: “How much a new chat is told” is 0 in the settings.")
    if not loaded.block.items:
        why = f"memory has nothing for this chat that fits into {counted(budget, 'token')}"
        return Answer(f"There is nothing to load yet: {why}.", closing=loaded.warning)
    about = f", {'with what' if loaded.has_match else 'but nothing'} matches “{topic}”" if topic else ""
    return Answer(f"Memory loaded{about}: {_size(loaded)}.", _lines(loaded.block.text), loaded.warning)


def reload(request: Request) -> Answer:
    context, caller = _chat_and_person(request)
    # The chat's briefing may be another person's, or hold what was forgotten since.
    made = briefing.current(context)
    before = _lines(made["text"]) if made.get("stamp") == briefing.stamp(context, caller) else ()
    topic = clip(intake.clean(caller, request.arguments), _LONGEST_TOPIC)
    loaded = _load_briefing(
        context, caller, topic or str(chats.state(context).get("topic") or ""), fresh=True
    )
    after = _lines(loaded.block.text)
    added = [f"New: {line}" for line in after if line not in before]
    gone = [f"Gone: {line}" for line in before if line not in after]
    changes = f"{len(added)} new, {len(gone)} gone" if added or gone else "nothing changed"
    return Answer(f"Memory reloaded: {_size(loaded)}; {changes}.", (*added, *gone), loaded.warning)


def remember(request: Request) -> Answer:
    if not request.arguments:
        raise BadInput("Say what to remember, such as: /remember We deploy on Fridays")
    saved = memory().remember(request.caller, request.arguments)
    return Answer("That was already noted." if saved.is_repeat else "Saved as a note.", (saved.note.text,))


def session(request: Request) -> Answer:
    verb, name = request.verb()
    if verb == "list":
        found = memory().sessions(request.caller, _MOST_LISTED)
        lines = [
            f"{item.name}: {counted(item.messages, 'message')}, last on {day(item.last_time)}"
            for item in found
        ]
        return Answer("The latest sessions:" if found else "No session holds a message yet.", tuple(lines))
    context = request.context
    if verb == "clear":
        chats.update(context, session="")
    elif verb in ("new", "switch"):
        chats.update(context, session=_chosen(request.caller, verb, name))
    elif verb:
        raise BadInput("Use /honcho-session alone, or with: list, new [name], switch NAME, clear.")
    caller = chats.owner(context)
    is_chosen = chats.state(context).get("session")
    why = "chosen by you" if is_chosen else f"strategy {caller.settings.session_strategy}"
    return Answer(f"This chat {'now ' if verb else ''}writes to the session {caller.session} ({why}).")


def _chosen(caller: Caller, verb: str, name: str) -> str:
    if verb == "switch" and not name:
        raise BadInput("Name the session: /honcho-session switch NAME. /honcho-session list shows them.")
    chosen = ids.make(intake.clean(caller, name).strip() or f"session-{secrets.token_hex(4)}")
    if memory().is_hidden(caller, chosen):
        raise BadInput(f"The session {chosen} is another person's or an isolated project's. Choose another.")
    is_known = any(item.name == chosen for item in memory().sessions(caller, -1))
    if verb == "new" and is_known:
        raise BadInput(f"The session {chosen} exists. To go on with it: /honcho-session switch {chosen}")
    # With Honcho, it may be another machine's.
    if verb == "switch" and not is_known and not caller.settings.address:
        raise BadInput(f"There is no session {chosen}. To start it: /honcho-session new {chosen}")
    return chosen


def _chat_and_person(request: Request) -> tuple[Any, Caller]:
    """Return the chat and the person whose chat it is, who may not be the owner at the browser."""
    context = request.context
    resident = chats.caller(context) if request.in_browser else None
    return context, resident or request.caller


def _load_briefing(context: Any, caller: Caller, topic: str, *, fresh: bool) -> Loaded:
    # A topic that was named in private must not become a query once the chat no longer is.
    chats.update(context, loaded=True, topic="" if caller.private else topic)
    # Taken first, so that a forget during the wait for Honcho is not missed.
    made_for = briefing.stamp(context, caller)
    loaded = memory().reader.load(caller, topic, fresh=fresh)
    briefing.install(context, loaded.block, made_for)
    return loaded


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line[2:] for line in text.splitlines() if line.startswith("- "))


def _size(loaded: Loaded) -> str:
    return f"{counted(len(loaded.block.items), 'item')}, {counted(loaded.block.tokens, 'token')}"
