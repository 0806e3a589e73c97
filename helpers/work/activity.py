"""Keeps the activity log: the files that the agent wrote and the commands that it ran, never their output.

A command is entered when it starts and again when it ends, so a crash leaves it in the log as unfinished.
An entry's text is the path or the command. Its data: action, outcome, step (the same for both entries of
one command), and answered (set on the last entry of a turn that came to its answer).
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..base.data import get_text, with_data
from ..base.model import ACTIVITY, ASSISTANT, MESSAGE, Entry, Row
from ..base.step import looks_failed
from ..entries.transaction import Transaction
from . import handoffs

RAN, WROTE = ACTIONS = ("ran", "wrote")
UNFINISHED, OK, FAILED, RUNNING = OUTCOMES = ("unfinished", "ok", "failed", "running")

_SHELLS = ("code_execution_tool", "code_execution_remote")
_EDITORS = ("text_editor", "text_editor_remote")
_LONGEST_COMMAND = 8_000
_TAIL = 3_000
_HEREDOC = re.compile(r"(?<!<)<<-? ?['\"\\]?[A-Za-z_][^\n]{0,200}\n")
_STILL_RUNNING = re.compile(r"\[SYSTEM: [^\]]{0,200}(?:might be still running|dialog detected)")


@dataclass(frozen=True, slots=True)
class Activity:
    """One file that the agent wrote, or one command that it ran."""

    entry: Entry
    action: str
    text: str
    outcome: str


def log(tx: Transaction) -> list[Activity]:
    """Return the project's log, latest first."""
    latest: dict[str, Entry] = {}
    for row in tx.select(ACTIVITY, project=tx.project):
        latest.setdefault(get_text(row.entry, "step") or row.entry.key, row.entry)
    return [
        Activity(entry, get_text(entry, "action", ACTIONS), entry.text, get_text(entry, "outcome", OUTCOMES))
        for entry in list(latest.values())[: tx.caller.settings.activity_length]
    ]


def of_chat(tx: Transaction) -> list[Activity]:
    """Return what this chat has done, oldest first."""
    return [each for each in reversed(log(tx)) if each.entry.scope.chat == tx.chat]


def is_unfinished(tx: Transaction, last: Entry) -> bool:
    """Return whether the last turn was cut off, or this chat is briefed anew, as after a compaction."""
    if not (last.data.get("answered") or handoffs.is_stale(tx, last.time)):
        return True
    return bool(tx.chat and (of_chat(tx) or tx.select(MESSAGE, chat=tx.chat, role=ASSISTANT, limit=1)))


def trim(tx: Transaction, *, answered: bool) -> None:
    """Drop what has left the log. `answered` marks this chat's turn as having come to its answer."""
    tx.keep_only(ACTIVITY, {each.entry.key for each in log(tx)})
    for last in of_chat(tx)[-1:] if answered else ():
        tx.rewrite(Row(last.entry, True), Row(with_data(last.entry, answered=True), True))


def of_tool_call(tool: str, arguments: Mapping[str, object]) -> tuple[str, str] | None:
    """Return the action and the text of a call of the host's tools, if it writes a file or runs code."""

    def given(name: str) -> str:
        value = arguments.get(name)
        return value.strip() if isinstance(value, str) else ""

    tool, _, method = tool.partition(":")
    if tool in _EDITORS and (given("action") or given("method") or method).lower() in ("write", "patch"):
        return WROTE, given("path")
    runtime, code = given("runtime").lower(), given("code")
    if tool not in _SHELLS or runtime not in ("terminal", "python", "nodejs") or not code:
        return None
    return ran(code, runtime)


def ran(code: str, runtime: str = "terminal") -> tuple[str, str]:
    """Return the action and the text with which a command is logged."""
    if len(code) > _LONGEST_COMMAND:
        # Never in the middle of a word, which redaction might then not know for a secret.
        code = " ".join(code[:_LONGEST_COMMAND].split(" ")[:-1])
    # A here-document is a file's content, not the command.
    if runtime == "terminal" and (found := _HEREDOC.search(code)):
        code = f"{code[: found.end()]} …"
    return RAN, code if runtime == "terminal" else f"{runtime}: {code}"


def is_waiting(tool: str, arguments: Mapping[str, object]) -> bool:
    """Return whether the call asks for more output of a command that was still running."""
    return tool in _SHELLS and str(arguments.get("runtime")).strip().lower() == "output"


def outcome(action: str, answer: str) -> str:
    """Return how an action went, as far as the tool's answer tells."""
    if action == WROTE:
        return FAILED if answer.lstrip()[:5].lower() == "error" else OK
    tail = answer[-_TAIL:]
    # Failure first: the host also says "still running" whenever it misses the shell's prompt.
    if looks_failed(tail):
        return FAILED
    return RUNNING if _STILL_RUNNING.search(tail) else OK
