"""Defines what a coding agent asks of memory, and the reply. Both can travel to Agent Zero as JSON."""

from dataclasses import dataclass, field
from typing import Any

from ..base.checkout import Checkout
from ..base.step import Step

KINDS = ("start", "prompt", "stop", "tool", "pause", "end", "load", "reload", "call", "check")
START, PROMPT, STOP, TOOL, PAUSE, END, LOAD, RELOAD, CALL, CHECK = KINDS
#: Somebody has asked for these, waits for the reply, and is told of a failure.
REQUESTS = (LOAD, RELOAD, CALL, CHECK)


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that a coding agent did or asks. Answering it opens no file on the agent's machine."""

    kind: str
    checkout: Checkout
    #: The project and the person that the command line named, if any.
    project: str = ""
    person: str = ""
    #: The agent's name and its session's id. An MCP client has neither.
    agent: str = ""
    session: str = ""
    #: It tells a repeat from a new event, and becomes the key of its message.
    key: str = ""
    #: When it happened, if it has waited for Agent Zero. Nobody reads the reply then.
    late: float | None = None
    #: What was typed, the answer, the topic to load, or the name of the tool to call.
    text: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    #: The private passages of the session so far.
    withheld: tuple[str, ...] = ()
    is_resumed: bool = False
    #: How many compactions the transcript shows, for an agent that has no event for one.
    compactions: int | None = None
    #: Agent Zero started the agent, which then reads memory and stores nothing.
    is_delegated: bool = False
    #: The id of the subagent that used the tool, if one did.
    subagent: str = ""
    step: Step | None = None
    #: The action, the text and the outcome of each thing that a tool did.
    activities: tuple[tuple[str, str, str], ...] = ()
    #: What is still to do and what is done, if a tool wrote a whole list.
    todos: tuple[list[str], list[str]] | None = None
    #: The id, the status and the words of the one to-do that a tool changed.
    task: tuple[str, str, str] | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """Memory's answer to an event."""

    #: For the model, and for the user.
    context: str = ""
    message: str = ""
    #: What was asked for was not done, and the message says why.
    failed: bool = False
