"""Defines `Caller`: the person who uses memory, with their project, chat and settings."""

from dataclasses import dataclass, field

from ..base import ids
from ..base.checkout import Checkout
from ..base.errors import BadInput
from ..base.model import ASSISTANT, OWNER, Destination, Route, Scope
from ..base.text import digest
from ..settings.resolve import Settings
from .told_secrets import ToldSecrets

NOT_SAVING = "Nothing was saved: this chat is private, or saving is off in the settings."


@dataclass(frozen=True, slots=True)
class Caller:
    """A scope with its settings and its privacy. Every verb takes one."""

    scope: Scope
    settings: Settings
    #: The Honcho session that this chat writes to.
    session: str = ""
    #: Nothing of the chat is stored, embedded or sent. Embedded memory is still read.
    private: bool = False
    #: Passages that the person marked private, kept out of whatever repeats them.
    withheld: tuple[str, ...] = ()
    #: The key of the companion that is at work, if one is.
    companion: str = ""
    #: When the run of a scheduled task began; 0 in any other turn.
    scheduled_since: float = 0
    #: Where a coding agent works. Without it, the project's folder in the host counts.
    checkout: Checkout | None = None
    #: The passwords that were told in the chat, kept out of whatever repeats them.
    told: ToldSecrets | None = field(default=None, compare=False)

    @property
    def is_owner(self) -> bool:
        return self.scope.person == OWNER

    @property
    def peer(self) -> str:
        return self.settings.user_peer if self.is_owner else peer_of(self.scope.person)

    @property
    def agent_peer(self) -> str:
        return peer_of_companion(self.companion) if self.companion else self.settings.agent_peer

    @property
    def workspace(self) -> str:
        shared = self.settings.workspace
        return ids.make(f"{shared}--{self.scope.project}") if self.scope.isolated else shared

    @property
    def destination(self) -> Destination | None:
        """Return the Honcho workspace that holds this scope's memory, if there is one."""
        settings, scope = self.settings, self.scope
        if not settings.address:
            return None
        return Destination(
            settings.address, self.workspace, scope.project, scope.profile, key_mark(settings.api_key)
        )

    def route(self, role: str) -> Route | None:
        """Return where this caller's entry of that role is delivered, or None without Honcho."""
        if (destination := self.destination) is None:
            return None
        writer = self.agent_peer if role == ASSISTANT else self.peer
        return Route(destination, writer, self.peer, self.settings.max_message_length)


def peer_of(person: str) -> str:
    """Return the Honcho peer of someone who is not the owner."""
    return ids.make(person.replace(":", "-", 1))


def peer_of_companion(key: str) -> str:
    return ids.make(f"companion-{key}")


def key_mark(api_key: str) -> str:
    """Return a short digest of an API key, which tells that the key has changed."""
    return digest("key", api_key, length=8) if api_key else ""


def require_saving(caller: Caller) -> None:
    if not caller.settings.enabled:
        raise BadInput("Nothing was saved: memory is switched off in the settings.")
    if caller.private:
        raise BadInput(NOT_SAVING)
