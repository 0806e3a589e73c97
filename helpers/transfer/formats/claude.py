"""Reads Claude's export: its chats, its memory, and its projects with their instructions and files."""

import re
from collections.abc import Iterator
from typing import Any

from ...base.coerce import text_parts, to_dict, to_list, to_text
from ...base.model import ASSISTANT, USER
from ..times import read_time
from . import documents, markdown
from .reader import NOT_CURRENT, Found, Message, Reader, Skipped, branch, chat_name, notes_with, required

_PARENT = "parent_message_uuid"
_MEMORIES = ("conversations_memory", "project_memories", "memory_files")
_PROJECT_FILE = re.compile(r"/?projects/([^/]+)/")


class ClaudeProjects(Reader):
    """Reads the instructions and the files of Claude's projects."""

    label = "Claude's projects"
    # The memories name a project only by its id.
    stage = 0

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return record.keys() >= {"uuid", "prompt_template"}

    def take(self, record: Any) -> Iterator[Found]:
        name, time = to_text(required(record, "uuid", str)), read_time(record.get("updated_at"))
        project = self.project_names[name] = re.sub(r"[/\\:]", "-", to_text(record.get("name")))
        if record.get("is_starter_project"):
            yield Skipped("Claude's own example project")
            return
        text = to_text(record.get("prompt_template"))
        found = list(documents.read("Claude's project instructions", text, name)) if text else []
        for file in map(to_dict, to_list(record.get("docs"))):
            title, text = to_text(file.get("filename")), to_text(file.get("content"))
            found += markdown.page(title, text, f"{name}/{title}")
        yield from notes_with(found, folder=(project, ""), time=time)


class Claude(Reader):
    """Reads Claude's chats and its memory."""

    label = "Claude"

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return isinstance(record.get("chat_messages"), list) or any(name in record for name in _MEMORIES)

    def take(self, record: Any) -> Iterator[Found]:
        is_memory = any(name in to_dict(record) for name in _MEMORIES)
        return self._memories(record) if is_memory else self._chat(record)

    def _memories(self, record: dict[str, Any]) -> Iterator[Found]:
        summaries = {"": record.get("conversations_memory"), **to_dict(record.get("project_memories"))}
        found = [(project, "summary", text, None) for project, text in summaries.items()]
        for file in map(to_dict, to_list(record.get("memory_files"))):
            project = _PROJECT_FILE.match(path := to_text(file.get("path")))
            found.append((project[1] if project else "", path, file.get("content"), file.get("updated_at")))
        for name, path, text, time in (each for each in found if each[2]):
            notes = documents.read("Claude's memory", to_text(text), f"Claude {name} {path}", is_memory=True)
            # Without the export's projects, a project is known only by its id.
            folder = name and (self.project_names.get(name) or f"claude-{name[:8]}")
            yield from notes_with(notes, folder=(folder, ""), time=read_time(time))

    def _chat(self, record: Any) -> Iterator[Found]:
        messages = [to_dict(each) for each in required(record, "chat_messages", list)]
        # Older exports do not say which message answers which.
        if messages and all(each.get(_PARENT) for each in messages):
            nodes = {to_text(each.get("uuid")): each for each in messages}
            last = record.get("current_leaf_message_uuid")
            messages = branch(nodes, last, _PARENT, lambda node: node.get("created_at"))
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
    tools = ((at, block) for at, block in enumerate(map(to_dict, blocks)) if block.get("type") == "tool_use")
    last_step = max((at for at, block in tools if block.get("name") != "artifacts"), default=0)
    return "\n".join(text_parts(blocks[last_step:]) or text_parts(blocks)[-1:])
