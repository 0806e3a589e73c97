"""Defines the values that cross the plugin's inner boundaries."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from .text import digest

OWNER = "owner"
DAY = 86_400

MESSAGE = "message"
NOTE = "note"
LESSON = "lesson"
HANDOFF = "handoff"
ACTIVITY = "activity"
#: The branch and the head that a chat last saw.
GIT = "git"
#: Which repository holds a project's name. The text is the repository's name and digest.
REPOSITORY = "repository"
#: A change to a lesson or a handoff that is on disk, and not yet carried out.
REQUEST = "request"
#: What the utility model wrote about a chat that had gone quiet.
CHAT_NOTE = "chat-note"
#: One turn of a companion, for its track record. It holds counts and no words.
TURN = "turn"
#: A companion's revised role; the text is the reason for it.
REVISION = "revision"
#: An imported page that is too long for a note.
PAGE = "page"
#: What another program called an imported chat.
TITLE = "title"
# Honcho's own kinds: shown to the model like entries, but never stored as such.
CARD = "card"
CONCLUSION = "conclusion"
SUMMARY = "summary"

# Names in an entry's data.
#: The companion that made it.
COMPANION = "companion"
#: The keys of the entries that a model drew it from. It is forgotten with any of them.
SOURCES = "sources"
#: The key of a corrected entry whose old words it repeats. It is no longer recalled.
OUTDATED_BY = "outdated_by"
#: Where those old words start and stop, if the rest of the message is still recalled.
OUTDATED_SPANS = "outdated_spans"
#: A message that sounds like a statement, but was said in a role or given as material.
PLAYED = "played"
#: It stands in for an entry of which Honcho holds only the words.
FROM_HONCHO = "from_honcho"
#: What goes to Honcho in place of a long answer; empty while that is being written, or if it failed.
SUMMARISED = "summary"

#: The fields that hold somebody's words, as a text or a list of texts. The entry's own text may lack them.
WORDED = (
    "quote",
    "subject",
    "names",
    "labels",
    "cues",
    "unit",
    "error",
    "varies",
    "about",
    "outcome",
    "open",
)
#: The program or the file that it was imported from.
FROM = "from"
#: Who made a note: one of the three below. Without it, one with sources is drawn, and any other saved.
AUTHOR = "author"
SAVED = "saved"
NOTICED = "noticed"
DRAWN = "drawn"
#: The key of the note that took its place.
REPLACED_BY = "replaced_by"
#: The type of a page that is a section of an agent's file, such as AGENTS.md. A write-up reads it.
DOCUMENT = "document"
#: The type of a note that tells the agent what to do.
RULE = "rule"
#: What a write-up has drawn from a chat's steps. It stands under DRAWN in a lesson's data.
SOLUTION, FINDING = "solution", "finding"

USER = "user"
ASSISTANT = "assistant"


@dataclass(frozen=True, slots=True)
class Scope:
    """Whose memory this is, and where it was made or is asked for."""

    person: str = OWNER
    project: str = ""
    profile: str = ""
    chat: str = ""
    isolated: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing remembered. Its `key` is the id that users see, here and in Honcho."""

    key: str
    kind: str
    text: str
    time: float
    scope: Scope
    role: str = USER
    name: str = ""
    session: str = ""
    source_id: str = ""
    data: Mapping[str, object] = field(default_factory=dict)

    @property
    def companion(self) -> str:
        return str(self.data.get(COMPANION) or "")

    @property
    def speaker(self) -> str:
        """Return the speaker's name. It is empty for the person, and for an agent that is no companion."""
        return self.name or (self.companion if self.role == ASSISTANT else "")

    @property
    def author(self) -> str:
        return str(self.data.get(AUTHOR) or (DRAWN if self.sources else SAVED))

    @property
    def cues(self) -> str:
        """Return the further words by which a note or a lesson is found. They are indexed with its text."""
        return cues_in(self.data) if self.kind in (NOTE, LESSON) else ""

    @property
    def drawn(self) -> str:
        """Return SOLUTION or FINDING for a lesson that comes from steps, until the user makes it theirs."""
        found = self.data.get(DRAWN) if (self.kind, self.role) == (LESSON, ASSISTANT) else ""
        return str(found) if found in (SOLUTION, FINDING) else ""

    @property
    def sources(self) -> list[str]:
        keys = self.data.get(SOURCES)
        return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []


@dataclass(frozen=True, slots=True)
class Row:
    """An entry, and whether it is archived: kept as history, and out of every search and block."""

    entry: Entry
    archived: bool = False


@dataclass(frozen=True, slots=True)
class Destination:
    """A Honcho workspace, and where its key is found.

    `project` and `profile` name the settings that hold the key. `key_mark` is a short digest of the
    key that was in use, or empty for none: enough to tell that it has changed, never the key.
    """

    url: str
    workspace: str
    project: str = ""
    profile: str = ""
    key_mark: str = ""

    @property
    def place(self) -> str:
        """Return a name for the workspace that does not depend on the key that is used for it."""
        return f"{self.url} {self.workspace}"


@dataclass(frozen=True, slots=True)
class Route:
    """Where an entry is to be delivered: `peer` wrote it, in the memory of the peer `about`."""

    destination: Destination
    peer: str
    about: str
    max_length: int = 0


@dataclass(frozen=True, slots=True)
class Item:
    """An entry as it stands in a block; `text` may be a passage of it."""

    entry: Entry
    text: str
    reason: str = ""
    #: What stands on its line with it, such as the statement that it seems to replace.
    along: tuple["Item", ...] = ()

    @property
    def line(self) -> str:
        return " ".join(item.text for item in (self, *self.along))


@dataclass(frozen=True, slots=True)
class Block:
    """Exactly what the model reads, and what it was made of."""

    text: str = ""
    tokens: int = 0
    items: tuple[Item, ...] = ()

    @property
    def whole_keys(self) -> list[str]:
        """Return the keys of the entries that stand in it to their end, which recall need not repeat."""
        return [item.entry.key for item in self.items if item.text.endswith(item.entry.text.strip()[-40:])]


def cues_in(data: Mapping[str, object]) -> str:
    """Return a note's subject, its other names, its labels and cues, or a solution's error, as one text."""
    values = (data.get(name) for name in ("subject", "names", "labels", "cues", "error"))
    listed = (value if isinstance(value, list) else [value] for value in values)
    return " ".join(each for items in listed for each in items if isinstance(each, str))


def new_key(now: float) -> str:
    """Return a fresh key. It starts with the time, so new keys land together in the store's index."""
    return f"{int(now):08x}{secrets.token_hex(6)}"


def edited_stem(key: str) -> str:
    """Return the start of the new key that a message gets, however often it is edited."""
    return key.partition("--")[0][:48] + "--"


def is_edited(key: str) -> bool:
    """Return whether this is the key of a message that was edited or cut."""
    return key.startswith(edited_stem(key))


def edited_key(key: str, text: str) -> str:
    """Return a message's key for new words. Machines that make the same edit get the same key."""
    return edited_stem(key) + digest(edited_stem(key), text, length=8)


def lost_key(winner: str, text: str) -> str:
    """Return the key under which the words of an edit that lost against another machine's are history."""
    return digest("lost", winner, text, length=20)
