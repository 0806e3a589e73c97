"""Makes a caller out of where a request came from."""

from dataclasses import KW_ONLY, dataclass, replace

from ..base.checkout import Checkout
from ..base.errors import BadInput
from ..base.model import OWNER, Scope
from ..base.notices import Notices
from ..settings.resolve import Settings
from ..settings.schema import sender as usual_spelling
from ..settings.source import SettingsSource
from . import sessions
from .caller import Caller
from .speakers import is_proved

# A project is named after a folder, whose name has at most 255 characters.
_LONGEST_NAME = 500


@dataclass(frozen=True, slots=True)
class Origin:
    """What the host, or the command line, knows about a request."""

    chat: str = ""
    project: str = ""
    _: KW_ONLY
    #: OWNER, or a channel's own name for the sender, such as telegram:1001.
    sender: str = OWNER
    profile: str = ""
    private: bool = False
    #: The chat holds what was said in isolation, whatever the project's settings say now.
    isolated: bool = False
    #: The session that the user chose, if any.
    session: str = ""
    #: The folder that the agent works in. A coding agent describes its own.
    directory: str | Checkout = ""
    withheld: tuple[str, ...] = ()
    companion: str = ""
    scheduled_since: float = 0


def identify(origin: Origin, source: SettingsSource, notices: Notices) -> Caller:
    settings = source.get(origin.project, origin.profile)
    for warning in settings.warnings:
        notices.show_once(warning, "bad", f"Settings: {warning}")
    person = _person(origin.sender, settings)
    # A profile's own settings must not undo the project's isolation.
    isolated = bool(origin.project) and (
        origin.isolated or settings.isolated or source.get(origin.project).isolated
    )
    scope = Scope(person, origin.project, origin.profile, origin.chat, isolated)
    session = sessions.name_for(settings.session_strategy, scope, origin.directory, origin.session)
    private = origin.private or (bool(origin.chat) and not settings.save_messages)
    session = session if origin.chat else ""
    checkout = origin.directory if isinstance(origin.directory, Checkout) else None
    return Caller(
        scope, settings, session, private, origin.withheld, origin.companion, origin.scheduled_since, checkout
    )


def check_names(*names: str) -> None:
    """Raise `BadInput` if the name of a project or a person is too long to be one."""
    if any(len(name) > _LONGEST_NAME for name in names):
        raise BadInput(
            f"Nothing was done: the name of a project or a person has at most {_LONGEST_NAME} characters."
        )


def on_behalf(caller: Caller, person: str) -> Caller:
    """Return the caller as a reader of the named person's memory. Only the owner may name another."""
    if not person.strip() or (named := person_named(person)) == caller.scope.person:
        return caller
    if not caller.is_owner:
        raise BadInput("Only the owner can look into another person's memory.")
    return replace(caller, scope=replace(caller.scope, person=_person(named, caller.settings)))


def person_named(name: str) -> str:
    """Return the name in its usual spelling. A sender who is linked to the owner is not resolved here."""
    check_names(name := name.strip())
    if name != OWNER and ":" not in name:
        raise BadInput("A person is named by channel, such as telegram:1001 or email:name@example.com.")
    return usual_spelling(name) if name.lower().startswith(("telegram:", "whatsapp:", "email:")) else name


def _person(sender: str, settings: Settings) -> str:
    return OWNER if sender in settings.owner_senders and is_proved(sender) else sender
