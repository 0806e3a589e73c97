"""Reads the sessions of Gemini CLI, OpenCode, pi and OpenClaw, and the lists of prompts that outlive some."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base.coerce import text_parts, to_dict, to_list, to_text
from ...base.model import ASSISTANT, DAY, USER
from ...base.step import Step
from ...intake.coding_agents import chat_of, typed
from ..times import read_time
from .reader import NOT_CURRENT, NOT_TYPED, Found, Message, Reader, Skipped, branch, chat_name, required
from .sessions import HOST_FOLDER, SUBAGENT, Session, typed_in

_OTHERS = "in a group, or started by a schedule or another agent"


class _WholeSession(Session):
    """Reads a session whose records change or replace earlier ones, so that it is read only at its end."""

    def _said(
        self, role: str, text: str, time: float | None, name: object, speaker: str = ""
    ) -> Iterator[Found]:
        text = typed(text) if role == USER else text
        line = self._session._replace(role=role, text=text, time=time, source_id=to_text(name), name=speaker)
        # Agent Zero's orchestrator starts agents in its own folder, and they leave no other mark of it.
        if line.folder[0].startswith(HOST_FOLDER):
            yield Skipped(_OTHERS)
        else:
            yield from self.turns.add(line) if text or role != USER else [Skipped(NOT_TYPED)]

    def _step(
        self, tool: object, given: object, output: str, time: float | None, failed: bool
    ) -> Iterator[Found]:
        yield from self.turns.add_tool_use()
        command = to_text(to_dict(given).get("command")) or json.dumps(given, ensure_ascii=False)
        yield Step(self._session.chat, to_text(tool), command, output, time, failed)


@dataclass
class Gemini(_WholeSession):
    """Reads a session of Gemini CLI, less what was rewound."""

    label = "Gemini CLI"
    _EXIT = re.compile(r"(?m)^Exit Code: [1-9]")
    _FRAME = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
    _about: dict[str, Any] = field(default_factory=dict)
    _messages: dict[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return record.keys() >= {"sessionId", "projectHash"}

    def take(self, record: Any) -> Iterator[Found]:
        record = to_dict(record)
        self._about |= record if self.knows(record) else to_dict(record.get("$set"))
        if (target := to_text(record.get("$rewindTo"))) in self._messages:
            while self._messages:
                yield Skipped(NOT_CURRENT)
                if self._messages.popitem()[0] == target:
                    break
        # Older versions wrote one object with all the messages.
        for message in map(to_dict, to_list(record.get("messages")) or [record]):
            if "type" in message:
                self._messages[to_text(message.get("id"))] = message

    def end(self) -> Iterator[Found]:
        if self._about.get("kind") == "subagent":
            yield Skipped(SUBAGENT, len(self._messages))
            return
        chat, title = chat_of("gemini", to_text(self._about.get("sessionId"))), self._about.get("summary")
        self._session = Message(chat, USER, "", title=to_text(title), folder=(self._folder(), ""))
        for name, message in self._messages.items():
            time = read_time(message.get("timestamp"))
            parts = message.get("displayContent") or message.get("content")
            parts = [each for each in to_list(parts) or [parts] if not to_dict(each).get("thought")]
            if message["type"] == USER:
                yield from self._said(USER, typed_in(parts), time, name)
            elif message["type"] == "gemini":
                yield from self._said(ASSISTANT, "".join(text_parts(parts)), time, name)
            for call in map(to_dict, to_list(message.get("toolCalls"))):
                results = (to_dict(each).get("functionResponse") for each in to_list(call.get("result")))
                responses = (to_dict(to_dict(each).get("response")) for each in results)
                texts = (to_text(text) for each in responses for text in each.values())
                output = self._FRAME.sub("", "\n".join(texts))
                failed = call.get("status") != "success" or bool(self._EXIT.search(output))
                yield from self._step(call.get("name"), call.get("args"), output, time, failed)
        yield from self.turns.end()

    def _folder(self) -> str:
        """Return the session's folder. It lies in tmp/NAME/chats, and NAME was a digest in older versions."""
        if self.path.parent.name != "chats":
            return ""
        with suppress(OSError, ValueError):
            return Path(self.path.parents[1], ".project_root").read_text(encoding="utf-8").strip()
        return re.sub(r"^[0-9a-f]{64}$", "", self.path.parents[1].name)


class OpenCode(_WholeSession):
    """Reads sessions in the form that `opencode export` prints."""

    label = "OpenCode"

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return "directory" in to_dict(record.get("info")) and "messages" in record

    def take(self, record: Any) -> Iterator[Found]:
        about, messages = required(record, "info", dict), required(record, "messages", list)
        if about.get("parentID"):
            yield Skipped(SUBAGENT, len(messages))
            return
        chat, folder = chat_of("opencode", to_text(about.get("id"))), to_text(about.get("directory"))
        self._session = Message(chat, USER, "", title=to_text(about.get("title")), folder=(folder, ""))
        for message in map(to_dict, messages):
            info, parts = to_dict(message.get("info")), list(map(to_dict, to_list(message.get("parts"))))
            time = read_time(to_dict(info.get("time")).get("created"))
            if info.get("summary") is True:
                yield Skipped(NOT_TYPED)
                continue
            spoken = [each for each in parts if not (each.get("synthetic") or each.get("ignored"))]
            role = USER if info.get("role") == USER else ASSISTANT
            yield from self._said(role, "\n".join(text_parts(spoken)), time, info.get("id"))
            for part in (each for each in parts if each.get("type") == "tool"):
                state = to_dict(part.get("state"))
                exit_code = to_dict(state.get("metadata")).get("exit")
                failed = state.get("status") != "completed" or bool(exit_code)
                output = to_text(state.get("output") or state.get("error"))
                yield from self._step(part.get("tool"), state.get("input"), output, time, failed)
        yield from self.turns.end()


@dataclass
class Pi(_WholeSession):
    """Reads the current branch of a session of pi."""

    label = "pi"
    _has_project = True
    _nodes: dict[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return record.get("type") == "session" and "cwd" in record

    def take(self, record: Any) -> Iterator[Found]:
        record = to_dict(record)
        if record.get("type") == "session":
            chat = chat_of(self.label.lower(), to_text(record.get("id")))
            folder = to_text(record.get("cwd")) if self._has_project else ""
            self._session = Message(chat, USER, "", folder=(folder, ""))
        elif record.get("type") == "session_info":
            self._session = self._session._replace(title=to_text(record.get("name")))
        self._nodes[to_text(record.get("id")) or str(len(self._nodes))] = record
        yield from ()

    def end(self) -> Iterator[Found]:
        nodes = [node for node in self._nodes.values() if node.get("type") != "session"]
        path = branch(self._nodes, next(reversed(self._nodes), ""), "parentId", lambda node: 0)
        # Early versions, and some of OpenClaw's records, name no parent.
        path = path if nodes and path[0] is nodes[0] else nodes
        yield Skipped(NOT_CURRENT, sum("message" in n for n in nodes) - sum("message" in n for n in path))
        calls: dict[str, object] = {}
        for node in path:
            message, time = to_dict(node.get("message")), read_time(node.get("timestamp"))
            role, content = message.get("role"), message.get("content")
            for block in map(to_dict, to_list(content)):
                calls[to_text(block.get("id"))] = block.get("arguments")
            text = "\n".join(text_parts(content))
            if role in (USER, ASSISTANT):
                yield from self._spoken(node, text, time)
            elif role == "toolResult":
                given, failed = calls.get(to_text(message.get("toolCallId"))), message.get("isError") is True
                yield from self._step(message.get("toolName"), given, text, time, failed)
        yield from self.turns.end()

    def _spoken(self, node: dict[str, Any], text: str, time: float | None) -> Iterator[Found]:
        return self._said(node["message"]["role"], text, time, node.get("id"))


class OpenClaw(Pi):
    """Reads pi's format as OpenClaw writes it. Its prompts come from channels and schedules, in envelopes."""

    label = "OpenClaw"
    _HOME = re.compile(r"(?i)[/\\]\.?(openclaw|clawdbot|moltbot|clawd)[/\\]workspace|[/\\]clawd$")
    _GROUP = re.compile(
        r'"(is_group_chat": *true|group_subject"|group_channel")|(?m:^\[from: |^\[\w+ .* id:-\d)'
    )
    _SENDER = re.compile(r'"(?:sender|label)": *"([^"\n]{1,80})"')
    _ENVELOPE = re.compile(
        r"^.{0,120}(?:\(untrusted[^()\n]*\):|⟦openclaw:ctx⟧)\n(?:```json\n(?s:.*?)\n```|(?:.+\n)*)"
        r"|^System(?: \(untrusted\))?: \[.*|^\[(?:message_id:|media attached).*"
        r"|^\[[^\[\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\[\]\n]{0,40}\] ?",
        re.MULTILINE,
    )
    _AUTOMATED = re.compile(
        r"Read HEARTBEAT\.md|\[(cron:|Subagent|Queued|System Message|OpenClaw|Inter-session)"
        r"|Pre-compaction memory flush|A scheduled reminder|An async command|A (background|subagent) task"
        r"|A new session was started"
    )
    _SIGNALS = re.compile(r"\A\s*(HEARTBEAT_OK|NO_REPLY)\s*\Z|\[\[reply_to[^\[\]]*\]\] ?")
    _is_users, _has_project = True, False

    @classmethod
    def knows(cls, record: dict[str, Any]) -> bool:
        return Pi.knows(record) and cls._HOME.search(to_text(record["cwd"])) is not None

    def _spoken(self, node: dict[str, Any], text: str, time: float | None) -> Iterator[Found]:
        message, sender = node["message"], None
        if message["role"] == USER:
            words, sender = self._ENVELOPE.sub("", text).strip(), self._SENDER.search(text)
            is_automated = to_dict(message.get("provenance")).get("kind") not in (None, "external_user")
            self._is_users = not (is_automated or self._GROUP.search(text) or self._AUTOMATED.match(words))
            self._is_users &= bool(words)
        else:
            words = self._SIGNALS.sub("", text)
        if self._is_users:
            yield from self._said(message["role"], words, time, node.get("id"), sender[1] if sender else "")
        else:
            yield from self.turns.end()
            yield Skipped(_OTHERS)


class PromptHistory(Reader):
    """Reads the history.jsonl of Claude Code and of Codex, which holds only what was typed."""

    label = "prompt history"
    stage = 2
    _PASTE = re.compile(r"\[Pasted text #(\d+)[^\[\]]*\]")

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        return record.keys() >= {"display", "timestamp"} or record.keys() >= {"session_id", "ts", "text"}

    def take(self, record: Any) -> Iterator[Found]:
        is_codex = "ts" in to_dict(record)
        text = to_text(required(record, "text" if is_codex else "display", str))
        pastes = to_dict(record.get("pastedContents"))
        text = self._PASTE.sub(lambda at: to_text(to_dict(pastes.get(at[1])).get("content")) or at[0], text)
        time, folder = read_time(record.get("ts") or record.get("timestamp")), to_text(record.get("project"))
        agent = "codex" if is_codex else "claude-code"
        session = to_text(record.get("session_id") or record.get("sessionId"))
        chat = chat_of(agent, session) if session else chat_name(agent, folder, (time or 0) // DAY)
        # What starts with ! went to the shell.
        words = "" if text.startswith("!") else typed(text)
        line = Message(chat, USER, words, time, folder=(folder, ""), is_from_history=True)
        yield line if words else Skipped(NOT_TYPED)
