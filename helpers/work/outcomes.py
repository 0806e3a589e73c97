"""Reads a deed out of a call of the host's tools, and its outcome out of their answer. All pure."""

import re
from collections.abc import Mapping

from .activity import FAILED, OK, RAN, RUNNING, WROTE

_SHELLS = ("code_execution_tool", "code_execution_remote")
_EDITORS = ("text_editor", "text_editor_remote")
_LONGEST_COMMAND = 8_000
_TAIL = 3_000
_HEREDOC = re.compile(r"(?<!<)<<-? ?['\"\\]?[A-Za-z_][^\n]{0,200}\n")
_STILL_RUNNING = re.compile(r"\[SYSTEM: [^\]]{0,200}(?:might be still running|dialog detected)")
# The host's shell does not report a command's exit status, so the usual words of failure stand in for it.
_FAILURE = re.compile(
    r"Traceback \(most recent call last\)|command not found|No such file or directory|Permission denied"
    r"|Segmentation fault|npm (?:ERR!|error)|ERR_PNPM|\bFAILED\b"
    r"|\b[1-9][0-9]{0,6} (?:failed|errors?|failures?)\b"
    r"|exit (?:code|status):? [1-9]|make(?:\[[0-9]+\])?: \*\*\*|: (?:not found|error\b|syntax error)"
    r"|^(?:[Ee]rror|ERROR|fatal|panic|FAIL|E:|[A-Za-z_.]{1,60}(?:Error|Exception))(?:[:\[ ]|$)",
    re.MULTILINE,
)


def deed(tool: str, arguments: Mapping[str, object]) -> tuple[str, str] | None:
    """The action and its text; None for a call that writes no file and runs no command."""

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
    if len(code) > _LONGEST_COMMAND:
        # Never in the middle of a word, which redaction might then not know for a secret.
        code = " ".join(code[:_LONGEST_COMMAND].split(" ")[:-1])
    # A here-document is a file's content, not the command.
    if runtime == "terminal" and (found := _HEREDOC.search(code)):
        code = f"{code[: found.end()]} …"
    return RAN, code if runtime == "terminal" else f"{runtime}: {code}"


def is_waiting(tool: str, arguments: Mapping[str, object]) -> bool:
    """Whether the call asks for more output of a command that was still running."""
    return tool in _SHELLS and str(arguments.get("runtime")).strip().lower() == "output"


def outcome(action: str, answer: str) -> str:
    if action == WROTE:
        return FAILED if answer.lstrip()[:5].lower() == "error" else OK
    tail = answer[-_TAIL:]
    # Failure first: the host also says "still running" whenever it misses the shell's prompt.
    if _FAILURE.search(tail):
        return FAILED
    return RUNNING if _STILL_RUNNING.search(tail) else OK
