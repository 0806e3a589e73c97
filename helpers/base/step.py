"""Defines `Step`: one call of a tool by an agent. It is read where the agent keeps it, and never stored."""

import re
from dataclasses import dataclass

from .data import get_text
from .model import Entry
from .patterns import lazy
from .text import day

#: In the data of a solution that holds everywhere: the project in which it was found.
FOUND_IN = "found_in"
_TAIL = 3_000
_FAILURE = lazy(
    r"Traceback \(most recent call last\)|command not found|No such file or directory|Permission denied"
    r"|Segmentation fault|npm (?:ERR!|error)|ERR_PNPM|\bFAILED\b"
    r"|\b[1-9][0-9]{0,6} (?:failed|errors?|failures?)\b"
    r"|exit (?:code|status):? [1-9]|make(?:\[[0-9]+\])?: \*\*\*|: (?:not found|error\b|syntax error)"
    r"|^(?:[Ee]rror|ERROR|fatal|panic|FAIL|E:|[A-Za-z_.]{1,60}(?:Error|Exception))(?:[:\[ ]|$)",
    re.MULTILINE,
)
#: The coding agents, by how their chats' ids start.
_AGENTS = {
    "claude-code-": "Claude Code",
    "codex-": "Codex",
    "gemini-": "Gemini CLI",
    "opencode-": "OpenCode",
    "openclaw-": "OpenClaw",
    "pi-": "pi",
}


@dataclass(frozen=True, slots=True)
class Step:
    """One call of a tool, with its output."""

    chat: str
    tool: str
    #: What the agent gave the tool: a shell's command, or else the arguments as text.
    command: str
    output: str
    time: float | None = None
    #: None if the program does not say, so that only the output tells.
    failed: bool | None = None
    #: A subordinate or a subagent took it.
    by_helper: bool = False


@dataclass(frozen=True, slots=True)
class Prompt:
    """What a person typed, as the agent keeps it. The steps that follow were taken for it."""

    text: str
    time: float | None = None


def looks_failed(output: str) -> bool:
    """Return whether an output ends with the usual words of failure, which stand in for an exit status."""
    return _FAILURE.search(output[-_TAIL:]) is not None


def origin(lesson: Entry, *, short: bool = False) -> str:
    """Return where a solution or a finding comes from, as in "solution from Codex, 2026-03-02, chat x"."""
    chat, project = lesson.scope.chat, get_text(lesson, FOUND_IN)
    agent = next((name for start, name in _AGENTS.items() if chat.startswith(start)), "Agent Zero")
    place = f", project {project}" * bool(project)
    when = "" if short else f", {day(lesson.time)}, chat {chat[:20]}"
    return f"{lesson.drawn} from {lesson.companion or agent}{place}{when}"
