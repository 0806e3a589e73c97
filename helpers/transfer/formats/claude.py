"""Claude's conversations.json, and the memories.json beside it."""

from collections.abc import Iterator
from typing import Any

from ...base import coerce
from ...base.model import ASSISTANT, USER
from . import markdown
from .found import NOT_CURRENT, Found, Line, Reader, Skipped, Turns, branch, chat_name, moment, required

_PARENT = "parent_message_uuid"
_MEMORY = "conversations_memory"


class Claude(Reader):
    label = "Claude"

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return isinstance(record.get("chat_messages"), list) or _MEMORY in record

    def take(self, record: Any) -> Iterator[Found]:
        if _MEMORY in coerce.to_dict(record):
            yield from markdown.memories(coerce.to_text(record[_MEMORY]))
            return
        messages = [coerce.to_dict(each) for each in required(record, "chat_messages", list)]
        # Older exports do not say which message answers which.
        if messages and all(each.get(_PARENT) for each in messages):
            nodes = {coerce.to_text(each.get("uuid")): each for each in messages}
            last = record.get("current_leaf_message_uuid")
            messages = branch(nodes, last, _PARENT, lambda node: moment(node.get("created_at")) or 0)
            yield Skipped(NOT_CURRENT, len(nodes) - len(messages))
        chat, turns = chat_name("claude", record.get("uuid") or record.get("created_at")), Turns()
        for message in messages:
            role = USER if message.get("sender") == "human" else ASSISTANT
            time = moment(message.get("created_at") or record.get("created_at"))
            name, title = coerce.to_text(message.get("uuid")), coerce.to_text(record.get("name"))
            yield from turns.say(Line(chat, role, _text(message), time, name, title=title))
        yield from turns.end()


def _text(message: dict[str, Any]) -> str:
    """Its own "text" field has the thinking in it too."""
    if not (blocks := coerce.to_list(message.get("content"))):
        return coerce.to_text(message.get("text"))
    # An artifact, unlike a search, is written in the midst of the answer.
    steps = [
        at
        for at, block in enumerate(map(coerce.to_dict, blocks))
        if block.get("type") == "tool_use" and block.get("name") != "artifacts"
    ]
    return "\n".join(coerce.text_parts(blocks[steps[-1] if steps else 0 :]) or coerce.text_parts(blocks)[-1:])
