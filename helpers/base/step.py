"""Defines `Step`: one call of a tool by an agent. It is read where the agent keeps it, and never stored."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Step:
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
