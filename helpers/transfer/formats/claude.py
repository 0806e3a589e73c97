"""Reads Claude's conversations.json, and the memories.json beside it."""

from collections.abc import Iterator
from typing import Any

from ...base.coerce import text_parts, to_dict, to_list, to_text
from ...base.model import ASSISTANT, USER
from . import markdown
from .reader import NOT_CURRENT, Found, Message, Reader, Skipped, branch, chat_name, read_time, required

_PARENT = "parent_message_uuid"
_MEMORY = "conversations_memory"


class Claude(Reader):
    label = "Claude"

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return isinstance(record.get("chat_messages"), list) or _MEMORY in record

    def take(self, record: Any) -> Iterator[Found]:
        if _MEMORY in to_dict(record):
            yield from markdown.memories(to_text(record[_MEMORY]))
            return
        messages = [to_dict(each) for each in required(record, "chat_messages", list)]
        # Older exports do not say which message answers which.
        if messages and all(each.get(_PARENT) for each in messages):
            nodes = {to_text(each.get("uuid")): each for each in messages}
            last = record.get("current_leaf_message_uuid")
            messages = branch(nodes, last, _PARENT, lambda node: read_time(node.get("created_at")) or 0)
            yield Skipped(NOT_CURRENT, len(nodes) - len(messages))
        chat = chat_name("claude", record.get("uuid") or record.get("created_at"))
        for message in messages:
            role = USER if message.get("sender") == "human" else ASSISTANT
            time = read_time(message.get("created_at") or record.get("created_at"))
            name, title = to_text(message.get("uuid")), to_text(record.get("name"))
            yield from self.turns.add(Message(chat, role, _text(message), time, name, title=title))
        yield from self.turns.end()


def _text(message: dict[str, Any]) -> str:
    """Return a message's words from its blocks, since its own "text" field holds the thinking too."""
    if not (blocks := to_list(message.get("content"))):
        return to_text(message.get("text"))
    # An artifact, unlike a search, is written in the midst of the answer.
    steps = [
        at
        for at, block in enumerate(map(to_dict, blocks))
        if block.get("type") == "tool_use" and block.get("name") != "artifacts"
    ]
    return "\n".join(text_parts(blocks[steps[-1] if steps else 0 :]) or text_parts(blocks)[-1:])
