"""Reads the requests and final answers out of a chat that Agent Zero saved.

The file holds the chat twice. The history has whole texts and is what live capture sees, but has no
times and loses its oldest part. The log has times, but keeps only 1,000 items and cuts long texts.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from ..base.coerce import from_json, to_dict, to_list, to_text
from ..base.errors import BadInput
from ..base.model import ASSISTANT, USER
from ..base.paths import PLUGIN_NAME
from .times import read_time

LARGEST = 500_000_000
_TOOL_CALL = re.compile(r"""["']?(tool_name|tool_args|thoughts)["']?\s*:""")
_USER_FIELDS = {"user_message", "user_intervention", "attachments"}
_COMMAND = re.compile(r"\A\s*/[\w-]+(\s|\Z)|\s/[\w-]+\s*\Z")


@dataclass(frozen=True, slots=True)
class ChatMessage:
    """One request or final answer in a saved chat."""

    role: str
    text: str
    id: str = ""
    #: None for what the log does not hold.
    time: float | None = None
    interrupts: bool = False
    has_attachments: bool = False


@dataclass(frozen=True, slots=True)
class ChatFile:
    """A chat as Agent Zero has saved it."""

    id: str
    created: float | None
    profile: str
    #: Shared by a chat and its branches.
    family: str
    data: Mapping[str, Any]
    #: A parallel worker's chat, or one that another agent called.
    is_automated: bool
    said: tuple[ChatMessage, ...]

    @property
    def state(self) -> dict[str, Any]:
        """Return what this plugin has saved with the chat."""
        return to_dict(self.data.get(PLUGIN_NAME))

    @property
    def beginning(self) -> float:
        return next((said.time for said in self.said if said.time), self.created or 0)


def parse(content: str) -> ChatFile:
    try:
        chat = to_dict(json.loads(content, strict=False))
        agents = [to_dict(agent) for agent in to_list(chat.get("agents"))]
        history = agents[0].get("history") if agents else None
        history = json.loads(history) if history and isinstance(history, str) else history
        from_history = list(_from_history(history))
    except json.JSONDecodeError as error:
        raise BadInput(f"is not JSON (line {error.lineno}: {error.msg.removesuffix(' at')})") from None
    except (RecursionError, ValueError):
        raise BadInput("is nested too deeply, or holds too long a number") from None
    if not to_text(chat.get("id")) or not isinstance(chat.get("log"), dict):
        raise BadInput('is not a saved chat: "id" or "log" is missing')
    items = [to_dict(item) for item in to_list(chat["log"].get("logs"))]
    return ChatFile(
        id=to_text(chat["id"]),
        created=read_time(chat.get("created_at")),
        profile=to_text(chat.get("agent_profile")),
        family=to_text(chat["log"].get("guid")),
        data=to_dict(chat.get("data")),
        is_automated=chat.get("type") == "background"
        or "parent_context_id" in to_dict(chat.get("output_data")),
        said=tuple(_merged(from_history, items)),
    )


def final_answer(output: str) -> str:
    """Return what the model's output says to the person: the response tool's text, or plain prose."""
    if not _TOOL_CALL.search(output):
        return output
    call = to_dict(from_json(output[output.find("{") : output.rfind("}") + 1]))
    arguments = to_dict(call.get("tool_args"))
    is_answer = call.get("tool_name") == "response"
    return to_text(arguments.get("text") or arguments.get("message")) if is_answer else ""


def _from_history(history: object) -> Iterator[ChatMessage]:
    answer: ChatMessage | None = None
    is_response = False
    for message in _messages(to_dict(history)):
        content, name = message.get("content"), to_text(message.get("id"))
        fields = to_dict(content)
        if message.get("ai"):
            # An agent that is nudged, or has a goal, answers more than once.
            yield from [answer] if answer and answer.text and is_response else []
            answer = ChatMessage(ASSISTANT, final_answer(to_text(content)), name)
            is_response = _TOOL_CALL.search(to_text(content)) is not None
        elif "system_warning" in fields:
            answer = None
        elif "tool_name" not in fields and fields.keys() & _USER_FIELDS:
            interrupts = "user_intervention" in fields
            # What the model had written when it was interrupted is no answer.
            if answer and answer.text and not interrupts:
                yield answer
            text = to_text(fields.get("user_intervention" if interrupts else "user_message"))
            yield ChatMessage(USER, text, name, None, interrupts, bool(fields.get("attachments")))
            answer = None
    if answer and answer.text:
        yield answer


def _messages(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a history's messages, including those of summarised topics."""
    if "content" in record:
        yield record
    for part in ("bulks", "records", "topics", "messages"):
        for child in to_list(record.get(part)):
            yield from _messages(to_dict(child))
    if "current" in record:
        yield from _messages(to_dict(record["current"]))


def _from_log(items: list[dict[str, Any]]) -> Iterator[ChatMessage]:
    marks_finished = any(to_dict(item.get("kvps")).get("finished") for item in items)
    answer: ChatMessage | None = None
    for item in items:
        details = to_dict(item.get("kvps"))
        is_top = not (item.get("agentno") or item.get("agent_number"))
        time = read_time(item.get("timestamp"))
        said = ChatMessage(USER, to_text(item.get("content")), to_text(item.get("id")), time)
        if item.get("type") == "user":
            yield from [answer] if answer else []
            yield replace(said, interrupts=not is_top, has_attachments=bool(details.get("attachments")))
            answer = None
        # What a command logs has neither an id nor a heading.
        elif item.get("type") == "response" and is_top and (said.id or item.get("heading")):
            yield from [answer] if answer and marks_finished else []
            answer = replace(said, role=ASSISTANT) if details.get("finished") or not marks_finished else None
    yield from [answer] if answer else []


def _merged(from_history: list[ChatMessage], items: list[dict[str, Any]]) -> Iterator[ChatMessage]:
    logged = list(_from_log(items))
    shared = {said.id for said in from_history} & {said.id for said in logged} - {""}
    # An answer in prose may stand in the log as the agent's thinking, under the same id.
    stamps = {to_text(item["id"]): read_time(item.get("timestamp")) for item in items if item.get("id")}
    from_history = [replace(said, time=stamps.get(said.id)) for said in from_history]

    def labels(messages: list[ChatMessage]) -> list[tuple[str, str]]:
        # Backwards, so that a repeated word is paired with its latest use: both lists end together.
        return [
            (said.role, said.id if said.id in shared else said.text.strip()[:200]) for said in messages[::-1]
        ]

    steps = SequenceMatcher(None, labels(from_history), labels(logged), autojunk=False).get_opcodes()
    for step, start, end, log_start, log_end in reversed(steps):
        ours = from_history[len(from_history) - end : len(from_history) - start]
        theirs = logged[len(logged) - log_end : len(logged) - log_start]
        if step == "equal":
            for one, other in zip(ours, theirs, strict=True):
                yield other if _includes_file(one) else replace(one, time=other.time)
            continue
        if any(said.role == ASSISTANT for said in theirs):
            ours = [said for said in ours if not _includes_file(said)]
        yield from ours
        roles = {said.role for said in ours}
        # A command is logged as typed and never reaches the history. A subordinate's history takes the
        # words that interrupt it.
        for said in theirs:
            is_command = said.role == USER and _COMMAND.search(said.text)
            if (said.interrupts or said.role not in roles) and not is_command:
                yield said


def _includes_file(said: ChatMessage) -> bool:
    """Return whether an answer includes a file, whose text only the log has."""
    return said.role == ASSISTANT and "§§include(" in said.text
