"""Reads ChatGPT's conversations.json. Each chat is a tree, as every edit and retry leaves a branch."""

import re
from collections.abc import Iterator
from typing import Any

from ...base.coerce import text_parts, to_dict, to_text
from ...base.model import ASSISTANT, NOTE, RULE, USER
from ..times import read_time
from . import markdown
from .reader import (
    NOT_CURRENT,
    NOT_TYPED,
    Found,
    FoundNote,
    Message,
    Reader,
    Skipped,
    branch,
    chat_name,
    required,
)

_SPOKEN = ("text", "multimodal_text")
_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
_PARTS = ("text", "audio_transcription", None)
# The marks that its page turns into links.
_CITATION = re.compile(
    "\ue200(?:file)?cite[^\ue200\ue201]*\ue201|【\\d+(?::\\d+)?†[^【】]*】|[\ue200-\ue206]"
)
_INSTRUCTIONS = {"about_user_message": "identity", "about_model_message": RULE}


class ChatGPT(Reader):
    """Reads the current branch of each chat, and the latest custom instructions."""

    label = "ChatGPT"
    #: Every chat repeats the custom instructions of its day. Only the latest hold.
    _instructions: tuple[float, dict[str, Any]] = (0, {})

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return isinstance(record.get("mapping"), dict) and ("current_node" in record or "title" in record)

    def take(self, record: Any) -> Iterator[Found]:
        nodes, began = required(record, "mapping", dict), read_time(record.get("create_time"))
        path = branch(nodes, record.get("current_node"), "parent", _time)
        name = record.get("conversation_id") or record.get("id") or next(iter(nodes), "")
        chat, title = chat_name("chatgpt", name), to_text(record.get("title"))
        said = sum(bool(to_dict(node).get("message")) for node in nodes.values())
        yield Skipped(NOT_CURRENT, said - sum(bool(node.get("message")) for node in path))
        time = began
        for node in path:
            message, time = to_dict(node.get("message")), _time(node) or time
            about, content = to_dict(message.get("metadata")), to_dict(message.get("content"))
            role = to_dict(message.get("author")).get("role")
            given = to_dict(about.get("user_context_message_data"))
            if given and (time or 0) >= self._instructions[0]:
                self._instructions = time or 0, given
            is_for_user = message.get("recipient") in ("all", None) and not any(map(about.get, _HIDDEN))
            if role in (USER, ASSISTANT) and is_for_user and content.get("content_type", "text") in _SPOKEN:
                text = "\n".join(text_parts(content.get("parts"), _PARTS))
                text = _CITATION.sub("", text) if role == ASSISTANT else text
                line = Message(chat, role, text, time, to_text(message.get("id")), title=title)
                yield from self.turns.add(line, is_final=message.get("end_turn") is True)
            elif message:
                yield Skipped(NOT_TYPED)
        yield from self.turns.end()

    def end(self) -> Iterator[Found]:
        time, given = self._instructions
        for name, kind in _INSTRUCTIONS.items():
            for text in markdown.statements(to_text(given.get(name))):
                yield FoundNote(NOTE, text, time or None, {"type": kind}, project="", place=f"ChatGPT {name}")


def _time(node: dict[str, Any]) -> float | None:
    return read_time(to_dict(node.get("message")).get("create_time"))
