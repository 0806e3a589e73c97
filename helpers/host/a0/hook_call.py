"""Describes one call of a hook point to the functions that run there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...intake.caller import Caller
from . import chats


@dataclass
class HookCall:
    """The agent that a hook point was called for, with its chat and its caller."""

    #: None where the point belongs to no agent.
    agent: Any

    @property
    def context(self) -> Any:
        return self.agent.context

    @property
    def depth(self) -> int:
        return int(self.agent.number)

    @property
    def is_main(self) -> bool:
        """Return whether this is the agent that a person talks to in its chat."""
        return self.agent is not None and (not self.depth or self.agent is chats.main_agent(self.context))

    @cached_property
    def caller(self) -> Caller | None:
        """Return whose turn it is, or None if it is nobody's."""
        return chats.caller(self.context) if self.agent else None
