"""Records what a person typed and what the agent answered. Runs on the host's loop, so it never waits."""

import time
from typing import Any

from ...base.errors import Problem
from ...base.model import ASSISTANT, OWNER, USER
from ...base.worker import spawn
from ...entries import summaries
from ...intake import speakers
from ...intake.caller import Caller
from ...intake.own_commands import OWN_COMMAND
from ...intake.speakers import MessageSource
from ..a0 import chats, kept_conversation, message_sources, private_part
from ..a0.hook_call import HookCall
from ..a0.runtime import memory, off_loop, settled
from . import additions, model_writing, recall, turns

_NUDGE = "Nudged - continue"
_PREVIOUS_LENGTH = 1_000
# Redacting more would be felt in every other chat.
_LONGEST_ON_THE_LOOP = 50_000
_RECORDING = "_honcho_recording"


def on_history(hook: HookCall, content_data: Any = None, ai: bool = False, **_: Any) -> None:
    content = content_data.get("content") if hook.agent and content_data and not ai else None
    if not isinstance(content, dict) or "tool_name" in content or "system_warning" in content:
        return
    is_intervention = "user_intervention" in content
    # After a restart in mid-delegation, a person's message goes straight to the subordinate.
    if not (hook.is_main or is_intervention or message_sources.is_pending(hook.context)):
        return
    context = hook.context
    text = str(content.get("user_intervention" if is_intervention else "user_message", ""))
    via = _source(context, text, is_intervention)
    if chats.parent_id(context):
        # A child chat reads as the chat it works for, and is told its task by an agent.
        if via not in (MessageSource.OWNER, MessageSource.QUEUE, MessageSource.BATCH, MessageSource.CHANNEL):
            chats.update(context, answering=False)
            chats.inherit(context)
            return
    elif chats.is_background(context):
        via = MessageSource.AGENT
    if not text and via is MessageSource.OWNER:
        # Attachments alone: no words, but the turn is the owner's.
        speaker = speakers.Speaker(OWNER, "")
    else:
        speaker = speakers.classify(text, via, context.id, chats.memo(context), chats.sender(context))
    if speaker.words is None and (via is MessageSource.NUDGE or not text.strip()):
        return
    private_part.note_passages(context, text)
    if command := OWN_COMMAND.fullmatch(text) if is_intervention or via is MessageSource.OWNER else None:
        if speaker.sender == OWNER and command[0].lower().split() in (["/private"], ["/private", "on"]):
            private_part.note_switch(context, is_on=True)
            chats.set_private(context, True)
        elif not is_intervention:
            heading = f"/{command[1]} was not run. Pick it from the list that opens when you type /."
            chats.show(context, heading, kind="warning")
        if not is_intervention:
            chats.update(context, sender=speaker.sender, answering=False)
            turns.begin(context, None)
        return
    scheduled = memory().clock() if via is MessageSource.SCHEDULER else 0
    chats.update(context, sender=speaker.sender, answering=speaker.words is not None, scheduled=scheduled)
    if context.id not in (ids := chats.state(context).get("ids", [])):
        chats.update(context, ids=[*ids, context.id])
    _begin_turn(context, speaker, text)


async def on_answer(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    if not hook.is_main or data.get("exception") or not isinstance(data.get("result"), str):
        return
    context = hook.context
    if not chats.state(context).get("answering"):
        return
    chats.update(context, answering=False)
    if caller := chats.caller(context, chats.sender(context)):
        if not caller.private and (why := await private_echo(context, caller, data["result"])):
            chats.show(context, "This answer was left out of memory", why)
            return
        if turn := turns.current(context):
            turn.answer = "" if caller.private else data["result"]
        _record(context, caller, ASSISTANT, data["result"])
        await until_recorded(hook)


async def private_echo(context: Any, caller: Caller, text: str) -> str:
    """Return why the agent's text may repeat what was said in private, or nothing if it does not."""
    if not private_part.exists(context):
        return ""
    return await off_loop("private", lambda: private_part.objection(context, caller, text))


def _source(context: Any, text: str, is_intervention: bool) -> MessageSource:
    via = message_sources.take(context, is_intervention=is_intervention)
    if via is not MessageSource.UNSEEN:
        return via
    if _NUDGE in text[:80] and "system_message" in text[:80]:
        return MessageSource.NUDGE
    # The scheduler adds its prompt to the history directly.
    return MessageSource.SCHEDULER if not is_intervention and message_sources.is_scheduled(context) else via


def _begin_turn(context: Any, speaker: speakers.Speaker, text: str) -> None:
    before, agent = turns.current(context), chats.main_agent(context)
    sent_after = additions.of(agent).sent_after.get(before.block.text) if before else None
    turns.begin(context, None)
    caller = chats.caller(context, speaker.sender)
    _note_project(context)
    if caller is None or not caller.settings.enabled:
        return
    private_part.note_turn(context, is_private=caller.private)
    if caller.private:
        chats.update(context, was_private=True)
        _keep_out_of_imports(context)
    turn = turns.Turn(caller.scope, speaker.words or text, time.monotonic(), memory().epoch())
    turn.history_length = before.history_length if before else 0
    if speaker.words:
        _record(context, caller, USER, speaker.words, before)
    if before and (before.scope, before.epoch) == (turn.scope, turn.epoch):
        # A turn without an answer that could be stored may have been private.
        if before.answer or caller.private:
            turn.previous = f"{before.text[:_PREVIOUS_LENGTH]}\n{before.answer[:_PREVIOUS_LENGTH]}"
        if (kept := kept_conversation.response_id(agent)) and sent_after not in (None, kept):
            turn.carried = before.carried | {item.entry.key for item in before.block.items}
        elif kept:
            turn.carried = before.carried
    turns.begin(context, turn)
    recall.begin(context, caller, turn)


def _note_project(context: Any) -> None:
    """Note where the chat speaks. If it has left an isolated project, say once what follows from that."""
    if not (chat := chats.root(context)):
        return
    scope, here, known = (
        chats.owner(chat).scope,
        chats.project_of(chat),
        chats.state(chat).get("projects", []),
    )
    if scope.project != here and known[-1:] != [here]:
        heading = f"This chat holds content of the isolated project {scope.project}"
        chats.show(
            chat, heading, "Nothing of it reaches your other memory. Start a new chat, or clear this one."
        )
    projects = [*(project for project in known if project != here), here]
    chats.update(chat, isolated_in=scope.project if scope.isolated else None, projects=projects)


def _record(context: Any, caller: Caller, role: str, text: str, turn: turns.Turn | None = None) -> None:
    turn = turn or turns.current(context)
    shown = (chats.state(context).get("briefing") or {}).get("text", ""), turn.block.text if turn else ""
    to_summarise = role == ASSISTANT and summaries.is_wanted(caller, text)

    def record() -> None:
        try:
            entry = memory().record(caller, role, text, shown, to_summarise=to_summarise)
        except Problem as problem:
            memory().notices.show_once("intake", str(problem), str(problem))
            return
        if entry and to_summarise:
            model_writing.summarise(context, caller, entry)

    if len(text) <= _LONGEST_ON_THE_LOOP:
        record()
    else:
        chats.memo(context)[_RECORDING] = spawn("paste", record)


async def until_recorded(hook: HookCall, **_: Any) -> None:
    """Wait until a long paste is on disk, before the model is asked about it. Only its own chat waits."""
    if hook.agent and (recording := chats.memo(hook.context).pop(_RECORDING, None)):
        await settled([recording], None)
        recording.result()


def _keep_out_of_imports(context: Any) -> None:
    # Per chat and not per state, since a branch has a new id.
    if chats.memo(context).get("_honcho_marked") != context.id:
        chats.memo(context)["_honcho_marked"] = context.id
        spawn("private", lambda: memory().forgetting.keep_private(context.id))
