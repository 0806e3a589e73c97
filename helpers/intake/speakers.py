"""Decides whose words a message is, by where it came from. Pure: the host's facts come in as values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum

from ..base.model import OWNER
from ..base.patterns import lazy
from ..settings.schema import sender as usual_spelling


class MessageSource(Enum):
    """The part of the host that handed a message to a chat."""

    #: The web interface, the host's own API, or its command-line connector.
    OWNER = "owner"
    #: The queue, which holds both the owner's and a channel's messages.
    QUEUE = "queue"
    #: Several queued messages joined into one.
    BATCH = "batch"
    CHANNEL = "channel"
    #: Some other plugin, which may speak for anyone.
    PLUGIN = "plugin"
    NUDGE = "nudge"
    SCHEDULER = "scheduler"
    #: Another agent, or one of the host's own scans.
    AGENT = "agent"
    #: A part of the host that the plugin does not know, or none that it saw.
    UNSEEN = "unseen"


@dataclass(frozen=True, slots=True)
class Speaker:
    """Whose turn a message begins, and which words of it are theirs."""

    #: Whose memory the turn belongs to: OWNER, a channel's sender, or "" for nobody's.
    sender: str
    #: What is remembered as their words; None if the message is nobody's words.
    words: str | None


_SOURCES = (
    (
        re.compile(r"plugins/_(telegram|whatsapp|email)_integration/|helpers/integration_commands"),
        MessageSource.CHANNEL,
    ),
    (re.compile(r"plugins/_plugin_(scan|validator)/|helpers/(mcp|fasta2a)_server"), MessageSource.AGENT),
    (re.compile(r"helpers/message_queue"), MessageSource.QUEUE),
    (re.compile(r"plugins/_a0_connector/|plugins/_commands/api/"), MessageSource.OWNER),
    (re.compile(r"(usr/)?plugins/"), MessageSource.PLUGIN),
    (re.compile(r"api/"), MessageSource.OWNER),
)
_CHANNEL_KEYS = {
    "telegram": ("telegram_user_id", "telegram_chat_id", "telegram_bot", "telegram_chat_type"),
    "whatsapp": ("wa_sender_number", "wa_chat_id", "wa_is_group"),
    "email": ("email_sender", "email_handler"),
}
# The line that a channel puts before a message. A queued batch joins several with "---".
_HEADER = lazy(
    r"(\A\s*|\n\n---\n\n)\[(?:Telegram message from|WhatsApp (?:from|group)|Email from) [^\n]*\](?:\n+|\Z)"
)
_CLOSING = lazy(r"(?m)\n{0,2}^\[End (?:Telegram|WhatsApp|[Ee]mail)[^\n\]]{0,30}\]$")
_JOINT = "\n\n---\n\n"


def source_of(path: str, function: str, owner_senders: Collection[str] = ()) -> MessageSource:
    """Return the part of the host that a call came from. `path` is relative to the host's folder."""
    if usual_spelling(f"door:{path}") in owner_senders:
        return MessageSource.OWNER
    if function == "nudge" and path == "agent.py":
        return MessageSource.NUDGE
    if function == "send_all_aggregated":
        return MessageSource.BATCH
    return next((via for pattern, via in _SOURCES if pattern.match(path)), MessageSource.UNSEEN)


def classify(text: str, via: MessageSource, chat: str, data: Mapping[str, object], current: str) -> Speaker:
    """Return whose words a message is. `data` is the chat's, and `current` is the sender until now."""
    if via is MessageSource.AGENT:
        return Speaker("", None)
    if via is MessageSource.NUDGE or not text.strip():
        return Speaker(current, None)
    if via is MessageSource.SCHEDULER:
        # A task runs for whoever it was made for.
        is_strangers = current not in ("", OWNER)
        return Speaker(channel_sender(chat, data) or (current if is_strangers else OWNER), None)
    header = _HEADER.search(text)
    if via is MessageSource.OWNER:
        # Text never makes anyone the owner; it can only raise doubt.
        is_owner = not (header and not header.start() and channel_sender(chat, data))
    else:
        # A channel puts its header on what it queues.
        is_owner = via in (MessageSource.QUEUE, MessageSource.BATCH) and not header
    if is_owner:
        return Speaker(OWNER, text)
    named = header[0].partition("[")[2].split()[0].lower() if header else ""
    sender = channel_sender(chat, data, named) or f"unknown:{chat}"
    if header and (via is MessageSource.BATCH or header.start()):
        # A part without a header may be the owner's, and must not become the sender's.
        text = _JOINT.join(part for part in text.split(_JOINT) if _HEADER.match(part))
    text = _CLOSING.sub("", text) if header else text
    return Speaker(sender, _HEADER.sub(lambda line: line[1] if line.start() else "", text).strip())


def is_proved(sender: str) -> bool:
    """Return whether a channel vouches that this is one person. Anyone can put an address on an email."""
    return sender.startswith(("telegram:", "whatsapp:"))


def default_sender(chat: str, data: Mapping[str, object]) -> str:
    """Return whose chat this is, for when no message tells."""
    return channel_sender(chat, data) or OWNER


def channel_sender(chat: str, data: Mapping[str, object], hint: str = "") -> str:
    """Return whom the chat's channel talks to, or "". A group is one person, whom no setting can link."""
    bound = [channel for channel, keys in _CHANNEL_KEYS.items() if any(key in data for key in keys)]
    if not bound:
        return ""
    channel = hint if hint in bound else bound[0] if len(bound) == 1 else ""

    def value(key: str) -> str:
        return str(data.get(key) or "").strip()

    if channel == "telegram":
        kind, place = value("telegram_chat_type").lower(), value("telegram_chat_id")
        if (kind and not kind.endswith("private")) or place.startswith("-"):
            return f"telegram-group:{place or chat}"
        address = value("telegram_user_id")
    elif channel == "whatsapp":
        if data.get("wa_is_group") or value("wa_chat_id").endswith("@g.us"):
            return f"whatsapp-group:{value('wa_chat_id') or chat}"
        address = value("wa_sender_number")
    elif channel and "@" in value("email_sender"):
        # Imported late: it is slow to load, and only the host, which has loaded it, gets email.
        from email.utils import parseaddr

        address = parseaddr(value("email_sender"))[1]
    else:
        address = ""
    sender = usual_spelling(f"{channel}:{address}")
    return f"unknown:{chat}" if sender.endswith(":") else sender
