"""Reads chats that are a list of messages: Open WebUI's, those of OpenAI's API, and ShareGPT's."""

import re
from collections.abc import Iterator
from typing import Any

from ...base.coerce import text_parts, to_dict, to_list, to_text
from ...base.errors import BadInput
from ...base.model import ASSISTANT
from ..times import read_time
from .reader import NOT_CURRENT, NOT_TYPED, Found, Message, Reader, Skipped, branch, chat_name
from .transcript import ROLES

_LISTS = ("messages", "conversations", "conversation", "items")
_ROLES = ROLES | dict.fromkeys(("gpt", "chatgpt", "bing", "bard"), ASSISTANT)
_THINKING = re.compile(r'<details type="\w+"[^>]{0,2000}>|<think>')


class MessageList(Reader):
    """Reads a file in which each record is a chat, or which is one chat with a message a record."""

    label = "OpenAI messages"
    _prefix = "chat"
    _chat = ""

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return any(map(_is_message, [record, *_listed(record)[:1]]))

    def take(self, record: Any) -> Iterator[Found]:
        if _is_message(record):
            yield from self._message(record, {})
            return
        chat = record if isinstance(record, dict) else {"messages": record}
        if not any(isinstance(chat.get(name), list) for name in _LISTS):
            raise BadInput("holds no list of messages")
        yield from self._messages(_listed(chat), chat)

    def end(self) -> Iterator[Found]:
        self._chat = ""
        return self.turns.end()

    def _messages(self, messages: list[Any], chat: dict[str, Any]) -> Iterator[Found]:
        yield from self.end()
        for message in messages:
            yield from self._message(to_dict(message), chat)
        yield from self.end()

    def _message(self, message: dict[str, Any], chat: dict[str, Any]) -> Iterator[Found]:
        role = _ROLES.get(to_text(message.get("role") or message.get("from")).lower())
        if role is None or message.get("tool_calls") or message.get("function_call"):
            yield from self.turns.drop_answer() if role else ()
            yield Skipped(NOT_TYPED)
            return
        content = message.get("content") or message.get("value") or message.get("text")
        # Claude's design chats keep the words one level deeper.
        inner = to_dict(content).get("contentBlocks") or to_dict(content).get("content")
        text = "\n".join(text_parts(inner or content)) or _answer_phases(message)
        # Ids such as 1 and 2 recur in every file. A chat that has grown still starts the same.
        self._chat = self._chat or chat_name(self._prefix, chat.get("id") or "", text)
        stamps = (each.get(name) for each in (message, chat) for name in ("timestamp", "created_at", "time"))
        time = read_time(next(filter(None, stamps), None), self.day_first)
        text = _without_thinking(text) if role == ASSISTANT else text
        yield from self.turns.add(Message(self._chat, role, text, time, title=to_text(chat.get("title"))))


class ShareGPT(MessageList):
    """Reads a list of messages that have "from" and "value"."""

    label = "ShareGPT"

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return any(to_dict(each).keys() >= {"from", "value"} for each in [record, *_listed(record)[:1]])


class OpenWebUI(MessageList):
    """Reads the current branch of each of Open WebUI's chats."""

    label = "Open WebUI"
    _prefix = "open-webui"

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        chat = to_dict(record.get("chat")) or record
        return "messages" in to_dict(chat.get("history")) or chat.keys() >= {"messages", "models"}

    def take(self, record: Any) -> Iterator[Found]:
        record = to_dict(record)
        chat = record | to_dict(record.get("chat"))
        history = to_dict(chat.get("history"))
        if not (nodes := to_dict(history.get("messages"))):
            yield from super().take(chat)
            return
        path = branch(nodes, history.get("currentId"), "parentId", lambda node: node.get("timestamp"))
        yield Skipped(NOT_CURRENT, len(nodes) - len(path))
        # A chat has another id in an export of its own than in one of all chats.
        yield from self._messages(path, chat | {"id": path[0].get("id") if path else ""})


def _listed(record: dict[str, Any]) -> list[Any]:
    return next(filter(None, (to_list(record.get(name)) for name in _LISTS)), [])


def _is_message(value: object) -> bool:
    names = to_dict(value).keys()
    return names >= {"from", "value"} or ("role" in names and not names.isdisjoint(("content", "tool_calls")))


def _answer_phases(message: dict[str, Any]) -> str:
    """Return a Qwen Chat answer. It uses Open WebUI's format, but leaves the content empty."""
    phases = map(to_dict, to_list(message.get("content_list")))
    return "\n".join(to_text(each.get("content")) for each in phases if each.get("phase") == "answer")


def _without_thinking(answer: str) -> str:
    kept, position = [], 0
    while opening := _THINKING.search(answer, position):
        kept.append(answer[position : opening.start()])
        end = answer.find(closing := "</think>" if opening[0] == "<think>" else "</details>", opening.end())
        position = end + len(closing) if end >= 0 else len(answer)
    return "".join([*kept, answer[position:]]).strip()
