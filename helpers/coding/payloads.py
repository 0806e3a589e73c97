"""Turns a hook's payload into an event, and the reply into what the hook prints, on the agent's machine."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.coerce import to_dict, to_list, to_text
from ..base.errors import BadInput
from ..base.model import ASSISTANT, USER, new_key
from ..base.step import Step
from ..intake.coding_agents import answered, chat_of, typed
from ..intake.redaction import MOST_WITHHELD, split_private
from ..intake.sessions import checkout_of
from ..work.activity import FAILED, OK, RUNNING, WROTE, outcome, ran
from . import client, delegation
from .agents import AGENTS, EVENTS, Agent
from .event import CALL, PROMPT, REQUESTS, START, STOP, TOOL, Event, Reply

_PATCHED = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)")
# Gemini CLI ends a command's output with these lines.
_STATUS = re.compile(r"(?m)^(?:Exit Code: (-?\d+)|Process Group PGID: \d+)$")
_OUR_TAGS = re.compile(r"(?m)^</?memory-\w+>\n?")
_PATH_FIELDS = ("file_path", "notebook_path", "filePath", "path")
_LONGEST_OUTPUT = 100_000
_TAIL = 500_000


class Listener:
    """Hears the hooks of all sessions. `ask` answers an event, and is told where its transcript lies."""

    def __init__(self, ask: Callable[[Event, str], Reply]) -> None:
        self._ask = ask
        self._withheld: dict[str, tuple[str, ...]] = {}
        self._is_delegated: dict[str, bool] = {}
        #: The chats that may go on.
        self.open: set[str] = set()

    def answer(self, request: bytes) -> bytes:
        """Return what the hook prints. Raise `Problem` for a payload that cannot be read."""
        if request == client.PASSAGES:
            passages = (each for chat in list(self.open) for each in self._withheld.get(chat, ()))
            return "\0".join(passages).encode(errors="replace")
        sender, project, data = request.split(b"\0", 2)
        name, _, process = sender.decode().partition(" ")
        payload = _Payload.read(name, data)
        kind = EVENTS.get(payload["hook_event_name"])
        # Cursor runs Claude Code's hooks too, for sessions that are not Claude Code's.
        if kind is None or payload["cursor_version"] or (payload["agent_id"] and kind != TOOL):
            return b""
        chat = chat_of(name, payload["session_id"])
        (self.open.discard if payload["hook_event_name"] in ("SessionEnd", "Check") else self.open.add)(chat)
        if kind in (START, PROMPT) or chat not in self._is_delegated:
            self._is_delegated[chat] = bool(process) and delegation.is_started_by_host(int(process))
        text = payload.text(kind)
        # Another worker may have heard the earlier prompts.
        prompts = list(payload.private_prompts()) if kind == STOP or chat not in self._withheld else []
        passages = (each for prompt in (*prompts, payload["prompt"]) for each in split_private(prompt)[1])
        self._withheld[chat] = tuple(dict.fromkeys((*self._withheld.get(chat, ()), *passages)))
        mark = payload.agent.compaction_mark
        event = Event(
            kind,
            checkout_of(payload["cwd"]),
            project.decode(),
            agent=name,
            session=payload["session_id"],
            key=new_key(time.time()),
            text=text,
            arguments=payload.arguments if kind == CALL else {},
            withheld=self._withheld[chat][-MOST_WITHHELD:],
            is_resumed=payload["source"] == "resume",
            compactions=payload.transcript().count(mark) if mark else None,
            is_delegated=self._is_delegated[chat],
            subagent=payload["agent_id"],
        )
        event = payload.with_tool(event, chat) if kind == TOOL else event
        return payload.printed(self._ask(event, payload["transcript_path"] or payload["database_path"]))


@dataclass(frozen=True, slots=True)
class _Payload:
    agent: Agent
    fields: dict[str, Any]

    @classmethod
    def read(cls, name: str, data: bytes) -> "_Payload":
        try:
            payload = cls(AGENTS[name], to_dict(json.loads(data)))
        except KeyError:
            raise BadInput(f"A hook's --agent is one of {', '.join(AGENTS)}.") from None
        except (ValueError, RecursionError):
            raise BadInput("A hook's payload is not JSON.") from None
        if not ((payload["hook_event_name"] and payload["session_id"]) or payload["cursor_version"]):
            raise BadInput("A hook's payload names no event, or no session.")
        return payload

    def __getitem__(self, name: str) -> str:
        return to_text(self.fields.get(name))

    @property
    def arguments(self) -> dict[str, Any]:
        return to_dict(self.fields.get("tool_input"))

    def printed(self, reply: Reply) -> bytes:
        context = _OUR_TAGS.sub("", reply.context).strip() if self.agent.escapes else reply.context
        added = {"hookEventName": self["hook_event_name"], "additionalContext": context}
        fields = {"systemMessage": reply.message, "hookSpecificOutput": context and added}
        # Only our own events are told of a failure: the agents refuse a field that they do not know.
        has_failed = reply.failed and EVENTS[self["hook_event_name"]] in REQUESTS
        given = {name: value for name, value in (fields | {"failed": has_failed}).items() if value}
        return json.dumps(given).encode() if given else b""

    def text(self, kind: str) -> str:
        if kind == PROMPT:
            return typed(self["prompt"])
        if kind != STOP:
            return self["tool_name" if kind == CALL else "prompt"]
        if "last_assistant_message" in self.fields or "prompt_response" in self.fields:
            return answered(self["last_assistant_message"] or self["prompt_response"])
        role, text = [(USER, ""), *self._messages()][-1]
        return text if role == ASSISTANT else ""

    def private_prompts(self) -> Iterator[str]:
        """Yield the session's prompts, if any has a private passage. OpenCode's adapter sends them."""
        yield from map(to_text, to_list(self.fields.get("prompts")))
        if b"<private" in self.transcript().lower():
            yield from (text for role, text in self._messages() if role == USER)

    def with_tool(self, event: Event, chat: str) -> Event:
        """Return the event with what the tool did."""
        tool, given, agent = self["tool_name"], self.arguments, self.agent
        response = self.fields.get("tool_response")
        output, failed = self._result()
        command = to_text(given.get("command") or given.get("patchText")).strip()
        activities = []
        if tool in agent.shells and command:
            action, text = ran(command)
            is_running = given.get("run_in_background") or given.get("is_background")
            told = outcome(action, output) if failed is None else FAILED if failed else OK
            activities = [(action, text, RUNNING if is_running and not failed else told)]
        elif tool in agent.editors:
            paths = filter(None, [*_PATCHED.findall(command), *(to_text(given.get(n)) for n in _PATH_FIELDS)])
            inside = (f"{self['cwd']}/", f"{self['cwd']}\\") if self["cwd"] else ()
            short = (path[len(self["cwd"]) + 1 :] if path.startswith(inside) else path for path in paths)
            activities = [(WROTE, path, FAILED if failed else OK) for path in short]
        elif tool in agent.lists and not (failed or event.subagent):
            if fields := agent.lists[tool]:
                items = given.get(fields[0])
                return replace(event, todos=_todos(items, fields[1]) if isinstance(items, list) else None)
            name = to_dict(to_dict(response).get("task")).get("id") or given.get("taskId")
            status, subject = to_text(given.get("status")), to_text(given.get("subject"))
            return replace(event, task=(str(name), status, subject))
        if tool not in agent.shells:
            # An edit's echo is no output.
            output = output if failed or tool not in agent.editors else ""
            command = to_text(json.dumps(given, ensure_ascii=False))
        half = _LONGEST_OUTPUT // 2
        output = output if len(output) <= _LONGEST_OUTPUT else f"{output[:half]}\n…\n{output[-half:]}"
        step = Step(chat, tool, command[:_LONGEST_OUTPUT], output, None, failed, bool(event.subagent))
        return replace(event, step=step, activities=tuple(activities))

    def _result(self) -> tuple[str, bool | None]:
        """Return a tool's output, and whether it failed, or None if the agent does not say."""
        response = self.fields.get("tool_response")
        fields = to_dict(response)
        parts = [response, *map(fields.get, ("stdout", "stderr", "llmContent")), self["error"]]
        parts.append(to_dict(fields.get("error")).get("message"))
        output = "\n".join(filter(None, map(to_text, parts)))
        if self["hook_event_name"] == "PostToolUseFailure" or fields.get("error"):
            return output, True
        if isinstance(fields.get("exit_code"), int):
            return output, fields["exit_code"] != 0
        if statuses := _STATUS.findall(to_text(fields.get("llmContent"))[-200:]):
            return output, not set(statuses) <= {"", "0"}
        if isinstance(response, str) and (call := self["tool_use_id"].encode()):
            # Codex sends the output alone, and has written the status to its transcript.
            for line in (line for line in self.transcript(_TAIL).splitlines() if call in line):
                if status := re.search(rb'"exit_code":(-?\d+)', line):
                    return output, status[1] != b"0"
        return output, None

    def transcript(self, tail: int = 0) -> bytes:
        with suppress(OSError, ValueError):
            if os.path.isfile(self["transcript_path"]):
                with open(self["transcript_path"], "rb") as file:
                    file.seek(max(0, os.fstat(file.fileno()).st_size - tail) if tail else 0)
                    return file.read()
        return b""

    def _messages(self) -> Iterator[tuple[str, str]]:
        # Imported late: few hooks need the readers, and they would slow the worker's start.
        from ..transfer import sources, steps
        from ..transfer.formats.reader import Message

        if self.transcript(1):
            found = steps.found_in(sources.of_file(Path(self["transcript_path"])))
            yield from ((each.role, each.text) for each in found if isinstance(each, Message))


def _todos(items: list[Any], words: str) -> tuple[list[str], list[str]]:
    """Return what is still to do, and what is done."""
    marked = [
        (item.get("status") or ("completed" if item.get("done") else "pending"), to_text(item.get(words)))
        for item in map(to_dict, items)
    ]
    to_do = [text for status, text in marked if status in ("pending", "in_progress", "blocked")]
    return to_do, [text for status, text in marked if status == "completed"]
