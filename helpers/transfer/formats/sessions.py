"""Reads the sessions of Claude Code and Codex: one event a line, of which few are what anyone said."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...base.coerce import from_json, text_parts, to_dict, to_list, to_text
from ...base.model import ASSISTANT, USER
from ...base.step import Step
from ...intake.coding_agents import chat_of, typed
from ..times import read_time
from .reader import NOT_TYPED, Found, Message, Reader, Skipped, chat_name

SUBAGENT = "in a subagent's session"
# Agent Zero's orchestrator leaves no mark of its own. It starts an agent headless, and either in the host's
# folder or with every safeguard off.
_DELEGATED = "in a session that another agent ran"
HOST_FOLDER = "/a0/"
_GENERATED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "planContent")
_TITLES = ("customTitle", "aiTitle")
_EXIT = re.compile(r'(?m)^(?:Process exited with code|Exit code:) (-?\d+)|"exit_code": ?(-?\d+)')
_HEADER = re.compile(r"\A(?:[A-Z][\w ]{0,60}[: ].{0,60}\n){1,6}?Output:\n")


@dataclass
class Session(Reader):
    """Reads a coding agent's session, in which a tool's call and its result may be separate records."""

    #: What all its messages share.
    _session = Message("", USER, "")
    #: The tool and the command of each call that awaits its result, by the call's id.
    _calls: dict[str, tuple[str, str]] = field(default_factory=dict)

    def _call(self, name: object, tool: object, given: object) -> None:
        arguments = to_dict(given)
        command = arguments.get("command") or arguments.get("cmd") or given
        if isinstance(command, list):
            words = list(map(to_text, command))
            command = words[-1] if words[1:2] in (["-lc"], ["-c"]) else " ".join(words)
        text = command if isinstance(command, str) else json.dumps(command, ensure_ascii=False)
        self._calls[to_text(name)] = to_text(tool), to_text(text)

    def _prompt(self, line: Message) -> Iterator[Found]:
        yield from self.turns.add(line) if line.text else (*self.turns.end(), Skipped(NOT_TYPED))


@dataclass
class _Queue:
    """Follows what is typed while Claude Code works. Some versions record that only in queue events."""

    _waiting: list[str] = field(default_factory=list)
    _taken: list[Message] = field(default_factory=list)
    _is_needed = True

    def retire(self) -> None:
        """Stop following the queue, as this version writes an attachment for each such prompt."""
        self._taken, self._is_needed = [], False

    def follow(self, record: dict[str, Any], line: Message) -> None:
        operation, content = record.get("operation"), "\n".join(text_parts(record.get("content")))
        if operation == "enqueue":
            self._waiting.append(content)
        elif operation == "remove":
            removed = [content] if content else self._waiting
            self._waiting = [each for each in self._waiting if each not in removed]
            if self._is_needed and record.get("reason") in (None, "absorbed_mid_turn"):
                self._taken += [line._replace(text=text) for text in map(typed, removed) if text]
        else:
            # It starts a turn, and so has an event of its own; or it went back to the editor.
            self._waiting = []

    def before(self, reply: Message) -> list[Message]:
        """Remove and return the prompts that precede a reply. Their events may be written too early."""
        due = [line for line in self._taken if (line.time or 0) <= (reply.time or 0)]
        self._taken = [line for line in self._taken if line not in due]
        return due


@dataclass
class ClaudeCode(Session):
    """Reads a session of Claude Code."""

    label = "Claude Code"
    _title = _reply = _folder = ""
    _is_delegated = False
    _queue: _Queue = field(default_factory=_Queue)

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        is_event = "sessionId" in record or "leafUuid" in record
        return (is_event and "type" in record) or record.get("type") == "file-history-snapshot"

    def take(self, record: Any) -> Iterator[Found]:
        record = to_dict(record)
        kind, message = record.get("type"), to_dict(record.get("message"))
        self._title = next(filter(None, (to_text(record.get(name)) for name in _TITLES)), self._title)
        # The agent may wander off; the session belongs where it began.
        self._folder = self._folder or to_text(record.get("cwd"))
        queued = to_dict(record.get("attachment"))
        if queued.get("type") == "queued_command" and queued.get("commandMode") in ("prompt", None):
            kind, message = USER, {"content": queued.get("prompt")}
            self._queue.retire()
        if kind not in (USER, ASSISTANT, "queue-operation"):
            return
        if kind == USER and (record.get("permissionMode") or self._folder.startswith(HOST_FOLDER)):
            self._is_delegated = record.get("entrypoint") == "sdk-cli" and (
                record.get("permissionMode") == "bypassPermissions" or self._folder.startswith(HOST_FOLDER)
            )
        chat = chat_of("claude-code", to_text(record.get("sessionId")))
        time = read_time(record.get("timestamp"))
        for block in map(to_dict, to_list(message.get("content"))):
            if block.get("type") == "tool_use":
                self._call(block.get("id"), block.get("name"), block.get("input"))
            elif call := self._calls.pop(to_text(block.get("tool_use_id")) or "none", None):
                output, failed = "\n".join(text_parts(block.get("content"))), block.get("is_error") is True
                yield Step(chat, *call, output, time, failed, bool(record.get("isSidechain")))
        if record.get("isSidechain") or self._is_delegated:
            yield Skipped(_DELEGATED if self._is_delegated else SUBAGENT)
            return
        content = message.get("content")
        blocks = [to_dict(block).get("type") for block in to_list(content)]
        name = to_text(record.get("uuid"))
        line = Message(chat, kind, "", time, name, title=self._title, folder=(self._folder, ""))
        if kind == "queue-operation":
            self._queue.follow(record, line._replace(role=USER))
            return
        for prompt in self._queue.before(line) if kind == ASSISTANT else ():
            yield from self._prompt(prompt)
        is_automated = to_dict(record.get("origin")).get("kind", "human") != "human"
        if "tool_use" in blocks or "tool_result" in blocks:
            yield from self.turns.add_tool_use()
        elif is_automated or any(map(record.get, _GENERATED)) or message.get("model") == "<synthetic>":
            yield from self._prompt(line)
        elif kind == USER:
            yield from self._prompt(line._replace(text=typed_in(content)))
        elif text := "\n".join(text_parts(content)):
            # Each block of one reply has a line of its own.
            held, reply = self.turns.held, to_text(message.get("id"))
            if held and reply and reply == self._reply:
                self.turns.held = held._replace(text=f"{held.text}\n{text}")
            else:
                yield from self.turns.add(line._replace(text=text))
            self._reply = reply


class Codex(Session):
    """Reads a session of Codex."""

    label = "Codex"
    #: Why nothing that is said is the user's; empty if it is.
    _skip_reason = ""
    _is_headless = False
    #: The chat that a subagent works for.
    _parent = ""
    #: A prompt is written twice: as the model got it, and as the screen showed it.
    _unpaired = ("", "")

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        is_early = record.keys() >= {"id", "timestamp", "instructions"}
        is_event = record.get("type") in ("session_meta", "response_item") and "payload" in record
        return is_early or is_event or record.get("record_type") == "state"

    def take(self, record: Any) -> Iterator[Found]:
        record = to_dict(record)
        event = to_dict(record.get("payload")) or record
        kind, time = event.get("type"), read_time(record.get("timestamp")) or self._session.time
        if not self._session.chat:
            self._begin(event, time)
        line, call_id = self._session._replace(time=time), to_text(event.get("call_id"))
        is_unguarded = to_dict(event.get("sandbox_policy")).get("type") == "danger-full-access"
        if self._is_headless and (is_unguarded or line.folder[0].startswith(HOST_FOLDER)):
            self._skip_reason = _DELEGATED
        if kind == "user_message" or (kind == "message" and event.get("role") == USER):
            text = typed_in(event.get("message") or event.get("content"))
            if self._skip_reason:
                yield Skipped(self._skip_reason)
            elif text and self._unpaired[1] == text and self._unpaired[0] != kind:
                self._unpaired = ("", "")
            else:
                self._unpaired = (kind, text) if text else self._unpaired
                yield from self._prompt(line._replace(text=text))
        elif kind == "message" and event.get("role") == ASSISTANT and not self._skip_reason:
            text = "\n".join(text_parts(event.get("content")))
            yield from self.turns.add(line._replace(role=ASSISTANT, text=text))
        elif to_text(kind).endswith("_call"):
            given = event.get("arguments") or event.get("input") or event.get("action")
            self._call(call_id, event.get("name") or kind, to_dict(from_json(given)) or given)
            yield from self.turns.add_tool_use()
        elif to_text(kind).endswith("_call_output") and (call := self._calls.pop(call_id, None)):
            whole = "\n".join(text_parts(event.get("output")))
            output = to_text(to_dict(from_json(whole)).get("output")) or _HEADER.sub("", whole)
            status = _EXIT.search(whole.removesuffix(output))
            failed = int(status[1] or status[2]) != 0 if status else None
            yield Step(self._parent or line.chat, *call, output, time, failed, bool(self._parent))

    def _begin(self, first: dict[str, Any], time: float | None) -> None:
        name, origin = to_text(first.get("id")), to_dict(first.get("git")).get("repository_url")
        folder = to_text(first.get("cwd")), to_text(origin)
        chat = chat_of("codex", name) if name else chat_name("codex", time, first)
        self._session = Message(chat, USER, "", time, folder=folder)
        self._skip_reason = SUBAGENT if "subagent" in to_dict(first.get("source")) else ""
        self._is_headless = first.get("source") == "exec"
        spawned = to_dict(to_dict(to_dict(first.get("source")).get("subagent")).get("thread_spawn"))
        if parent := to_text(spawned.get("parent_thread_id")):
            self._parent = chat_of("codex", parent)


def typed_in(content: object) -> str:
    """Return what a person typed, of a prompt that may have several parts."""
    return "\n".join(filter(None, map(typed, text_parts(content))))
