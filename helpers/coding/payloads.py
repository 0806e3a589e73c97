"""Reads a hook's payload. Codex and Gemini CLI follow Claude Code's protocol, with names of their own."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.coerce import to_dict, to_list, to_text
from ..base.errors import BadInput
from ..base.model import ASSISTANT, USER
from ..intake.redaction import split_private
from ..transfer.formats.reader import Message
from ..transfer.formats.sessions import ClaudeCode, Codex
from ..work.activity import FAILED, OK, RUNNING, WROTE, outcome, ran

START, PROMPT, STOP, TOOL, PAUSE, END = range(6)
EVENTS = {
    "SessionStart": START,
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent"), PROMPT),
    **dict.fromkeys(("Stop", "AfterAgent"), STOP),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure", "AfterTool"), TOOL),
    **dict.fromkeys(("PreCompact", "PreCompress"), PAUSE),
    "SessionEnd": END,
}
_SHELLS = ("Bash", "PowerShell", "run_shell_command")
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "write_file", "replace")
#: For each tool that writes a whole to-do list: the list's field, and that of an item's words.
_LISTS = {
    "TodoWrite": ("todos", "content"),
    "update_plan": ("plan", "step"),
    "write_todos": ("todos", "description"),
}
TASK_TOOLS = ("TaskCreate", "TaskUpdate")
#: All the tools that are worth a hook.
TOOLS = (*_SHELLS, *_EDITORS, "apply_patch", *_LISTS, *TASK_TOOLS)
_PATCHED = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)")
_TAIL = 2_000_000


@dataclass(frozen=True, slots=True)
class Payload:
    fields: dict[str, Any]

    @classmethod
    def read(cls, data: bytes) -> "Payload":
        try:
            payload = cls(to_dict(json.loads(data)))
        except (ValueError, RecursionError):
            raise BadInput("A hook's payload is not JSON.") from None
        if not (payload["hook_event_name"] and payload["session_id"]):
            raise BadInput("A hook's payload names no event, or no session.")
        return payload

    def __getitem__(self, name: str) -> str:
        return to_text(self.fields.get(name))

    @property
    def arguments(self) -> dict[str, Any]:
        return to_dict(self.fields.get("tool_input"))

    def activities(self) -> Iterator[tuple[str, str, str]]:
        """Yield the action, the text and the outcome of each thing that the tool did."""
        tool, given, response = self["tool_name"], self.arguments, self.fields.get("tool_response")
        has_failed = self["hook_event_name"] == "PostToolUseFailure" or bool(to_dict(response).get("error"))
        command = to_text(given.get("command")).strip()
        if tool in _SHELLS and command:
            action, text = ran(command)
            # Claude Code tells of a failure by another event, and the others only in their output.
            told = outcome(action, to_text(response) or to_text(to_dict(response).get("llmContent")))
            yield action, text, FAILED if has_failed else RUNNING if given.get("run_in_background") else told
        paths = _PATCHED.findall(command) if tool == "apply_patch" else []
        paths += [to_text(given.get("file_path") or given.get("notebook_path"))] if tool in _EDITORS else []
        for path in filter(None, paths):
            is_inside = self["cwd"] and path.startswith((self["cwd"] + "/", self["cwd"] + "\\"))
            yield WROTE, path[len(self["cwd"]) + 1 :] if is_inside else path, FAILED if has_failed else OK

    def step(self) -> tuple[str, str, bool]:
        """Return the tool's command, its output, and whether it failed. An edit's echo is no output."""
        tool, response = self["tool_name"], self.fields.get("tool_response")
        error = self["error"] or "\n".join(_texts(to_dict(response).get("error")))
        outcomes = [outcome for _, _, outcome in self.activities()]
        output = "" if tool in TOOLS and tool not in _SHELLS else "\n".join(_texts(response))
        command = to_text(self.arguments.get("command")) or " ".join([tool, *_texts(self.arguments)])
        return "" if RUNNING in outcomes else command, f"{output}\n{error}", bool(error) or FAILED in outcomes

    def todos(self) -> tuple[list[str], list[str]] | None:
        """Return what is still to do and what is done, or None unless the tool wrote a whole list."""
        if self["tool_name"] not in _LISTS:
            return None
        name, words = _LISTS[self["tool_name"]]
        items = [to_dict(item) for item in to_list(self.arguments.get(name))]
        to_do, done = (
            [to_text(item.get(words)) for item in items if item.get("status") in statuses]
            for statuses in (("pending", "in_progress", "blocked"), ("completed",))
        )
        return to_do, done

    def answer(self) -> str:
        if given := self["last_assistant_message"] or self["prompt_response"]:
            return given
        said = list(self._transcript(_TAIL))
        return said[-1].text if said and said[-1].role == ASSISTANT else ""

    def private_passages(self) -> list[str]:
        """Return the private passages of the whole session, for a worker that did not hear it all."""
        said = (line.text for line in self._transcript(0, b"<private") if line.role == USER)
        return [passage for text in said for passage in split_private(text)[1]]

    def _transcript(self, tail: int, holding: bytes = b"") -> Iterator[Message]:
        path, reader = Path(self["transcript_path"]), None
        if not (self["transcript_path"] and path.is_file()):
            return
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - tail) if tail else 0)
            for line in (line for line in file if holding in line.lower()):
                try:
                    record = to_dict(json.loads(line))
                except (ValueError, RecursionError):
                    continue
                reader = reader or next((each() for each in (ClaudeCode, Codex) if each.knows(record)), None)
                yield from (
                    each for each in (reader.take(record) if reader else ()) if isinstance(each, Message)
                )
        yield from (each for each in (reader.end() if reader else ()) if isinstance(each, Message))


def _texts(value: object, depth: int = 4) -> list[str]:
    inner = value.values() if isinstance(value, dict) else to_list(value)
    return (
        [value] if isinstance(value, str) else [t for each in inner if depth for t in _texts(each, depth - 1)]
    )
