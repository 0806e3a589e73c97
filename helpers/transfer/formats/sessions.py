"""The sessions of Claude Code and Codex: one event a line, of which few are what anyone said."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...base import coerce
from ...base.model import ASSISTANT, USER
from ...intake.coding_agents import chat_of, typed
from .found import NOT_TYPED, Found, Line, Reader, Skipped, Turns, chat_name, moment

_SUBAGENT = "in a subagent's session"
# Agent Zero's orchestrator leaves no mark of its own. It starts an agent headless, and either in the host's
# folder or with every safeguard off.
_DELEGATED = "in a session that another agent ran"
_HOST_FOLDER = "/a0/"
_NOT_THEIRS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "planContent")
_TITLES = ("customTitle", "aiTitle")


class _Session(Reader):
    def __init__(self, day_first: bool | None = None) -> None:
        super().__init__(day_first)
        self._turns = Turns()

    def end(self) -> Iterator[Found]:
        return self._turns.end()

    def _prompt(self, line: Line) -> Iterator[Found]:
        yield from self._turns.say(line) if line.text else (*self._turns.end(), Skipped(NOT_TYPED))


class _Queue:
    """What is typed while Claude Code works. Some versions record it only as it passes through the queue."""

    def __init__(self) -> None:
        self._waiting: list[str] = []
        self._taken: list[Line] = []
        self._is_needed = True

    def retire(self) -> None:
        """This version writes an attachment for each such prompt."""
        self._taken, self._is_needed = [], False

    def follow(self, record: dict[str, Any], line: Line) -> None:
        operation, content = record.get("operation"), "\n".join(coerce.text_parts(record.get("content")))
        if operation == "enqueue":
            self._waiting.append(content)
        elif operation == "remove":
            removed = [content] if content else self._waiting
            self._waiting = [each for each in self._waiting if each not in removed]
            if self._is_needed and record.get("reason") in (None, "absorbed_mid_turn"):
                self._taken += [replace(line, text=text) for text in map(typed, removed) if text]
        else:
            # It starts a turn, and so has an event of its own; or it went back to the editor.
            self._waiting = []

    def before(self, reply: Line) -> list[Line]:
        """The queue's events may be written ahead of earlier replies, and of the attachment."""
        due = [line for line in self._taken if (line.time or 0) <= (reply.time or 0)]
        self._taken = [line for line in self._taken if line not in due]
        return due


class ClaudeCode(_Session):
    label = "Claude Code"
    _title = _reply = ""
    _folder = ""
    _is_delegated = False

    def __init__(self, day_first: bool | None = None) -> None:
        super().__init__(day_first)
        self._queue = _Queue()

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        is_event = (
            "sessionId" in record or "leafUuid" in record or record.get("type") == "file-history-snapshot"
        )
        return is_event and "type" in record

    def take(self, record: Any) -> Iterator[Found]:
        record = coerce.to_dict(record)
        kind, message = record.get("type"), coerce.to_dict(record.get("message"))
        self._title = next(filter(None, (coerce.to_text(record.get(name)) for name in _TITLES)), self._title)
        # The agent may wander off; the session belongs where it began.
        self._folder = self._folder or coerce.to_text(record.get("cwd"))
        queued = coerce.to_dict(record.get("attachment"))
        if queued.get("type") == "queued_command" and queued.get("commandMode") in ("prompt", None):
            kind, message = USER, {"content": queued.get("prompt")}
            self._queue.retire()
        if kind not in (USER, ASSISTANT, "queue-operation"):
            return
        if kind == USER and (record.get("permissionMode") or self._folder.startswith(_HOST_FOLDER)):
            self._is_delegated = record.get("entrypoint") == "sdk-cli" and (
                record.get("permissionMode") == "bypassPermissions" or self._folder.startswith(_HOST_FOLDER)
            )
        if record.get("isSidechain") or self._is_delegated:
            yield Skipped(_DELEGATED if self._is_delegated else _SUBAGENT)
            return
        content = message.get("content")
        blocks = [coerce.to_dict(block).get("type") for block in coerce.to_list(content)]
        chat = chat_of("claude-code", coerce.to_text(record.get("sessionId")))
        time, name = moment(record.get("timestamp")), coerce.to_text(record.get("uuid"))
        line = Line(chat, kind, "", time, name, title=self._title, folder=(self._folder, ""))
        if kind == "queue-operation":
            self._queue.follow(record, replace(line, role=USER))
            return
        for prompt in self._queue.before(line) if kind == ASSISTANT else ():
            yield from self._prompt(prompt)
        is_machines = coerce.to_dict(record.get("origin")).get("kind", "human") != "human"
        if "tool_use" in blocks or "tool_result" in blocks:
            yield from self._turns.go_on()
            yield Skipped(NOT_TYPED)
        elif is_machines or any(map(record.get, _NOT_THEIRS)) or message.get("model") == "<synthetic>":
            yield from self._prompt(line)
        elif kind == USER:
            yield from self._prompt(
                replace(line, text="\n".join(filter(None, map(typed, coerce.text_parts(content)))))
            )
        elif text := "\n".join(coerce.text_parts(content)):
            # Each block of one reply has a line of its own.
            held, reply = self._turns.held, coerce.to_text(message.get("id"))
            if held and reply and reply == self._reply:
                self._turns.held = replace(held, text=f"{held.text}\n{text}")
            else:
                yield from self._turns.say(replace(line, text=text))
            self._reply = reply


class Codex(_Session):
    label = "Codex"
    _session = Line("", USER, "")
    #: Why nothing that is said is the user's; empty if it is.
    _foreign = ""
    _is_headless = False
    #: A prompt is written twice: as the model got it, and as the screen showed it.
    _unpaired = ("", "")

    @staticmethod
    def knows(record: dict[str, Any]) -> bool:
        is_early = (
            record.keys() >= {"id", "timestamp", "instructions"} or record.get("record_type") == "state"
        )
        return is_early or (record.get("type") in ("session_meta", "response_item") and "payload" in record)

    def take(self, record: Any) -> Iterator[Found]:
        record = coerce.to_dict(record)
        event = coerce.to_dict(record.get("payload")) or record
        kind, time = event.get("type"), moment(record.get("timestamp")) or self._session.time
        if not self._session.chat:
            self._begin(event, time)
        line = replace(self._session, time=time)
        is_unguarded = coerce.to_dict(event.get("sandbox_policy")).get("type") == "danger-full-access"
        if self._is_headless and (is_unguarded or line.folder[0].startswith(_HOST_FOLDER)):
            self._foreign = _DELEGATED
        if kind == "user_message" or (kind == "message" and event.get("role") == USER):
            text = "\n".join(
                filter(None, map(typed, coerce.text_parts(event.get("message") or event.get("content"))))
            )
            if self._foreign:
                yield Skipped(self._foreign)
            elif text and self._unpaired[1] == text and self._unpaired[0] != kind:
                self._unpaired = ("", "")
            else:
                self._unpaired = (kind, text) if text else self._unpaired
                yield from self._prompt(replace(line, text=text))
        elif kind == "message" and event.get("role") == ASSISTANT and not self._foreign:
            text = "\n".join(coerce.text_parts(event.get("content")))
            yield from self._turns.say(replace(line, role=ASSISTANT, text=text))
        elif coerce.to_text(kind).endswith("_call"):
            yield from self._turns.go_on()
            yield Skipped(NOT_TYPED)

    def _begin(self, first: dict[str, Any], time: float | None) -> None:
        name, origin = coerce.to_text(first.get("id")), coerce.to_dict(first.get("git")).get("repository_url")
        folder = coerce.to_text(first.get("cwd")), coerce.to_text(origin)
        chat = chat_of("codex", name) if name else chat_name("codex", time, first)
        self._session = Line(chat, USER, "", time, folder=folder)
        self._foreign = _SUBAGENT if "subagent" in coerce.to_dict(first.get("source")) else ""
        self._is_headless = first.get("source") == "exec"
