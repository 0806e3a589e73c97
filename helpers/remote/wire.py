"""Defines the messages and conclusions that travel to and from Honcho, and makes text acceptable to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ..base.text import storable

# The names in a message's metadata. They are part of the stored format.
KEY = "hm_key"
ABOUT = "hm_about"
ORIGIN = "hm_origin"
CHAT = "hm_chat"
PROJECT = "hm_project"
NAME = "hm_name"
PERSON = "hm_person"
PROFILE = "hm_profile"
SOURCE = "hm_source"
MORE = "hm_more"
#: The id that another tool's message had before its session was rewritten.
FIRST_ID = "hm_first_id"
#: Marks a message that is blank in Honcho, so that nothing is drawn from it. TEXT holds its words.
WITHHELD = "hm_withheld"
TEXT = "hm_text"

BATCH_SIZE = 100
_LONGEST_MESSAGE = 25_000
# The server's tokenizer raises on its special tokens, such as <|endoftext|>.
_SPECIAL_TOKEN = re.compile(r"<\|(?=\w{1,32}\|>)")
_CONCLUSION_START = re.compile(
    r"(?:\[id:\S+\] ?)?"
    r"(?:\[(\d{4}-\d\d-\d\d[ T][\d:]{8})\] | ?\*\*(?:Pattern\*\* \[\w+\]|CONTRADICTION\*\*): )"
)
_GROUNDS = re.compile(r" {3}(?:- |\*\*|Premises:)")


@dataclass(frozen=True, slots=True)
class Message:
    """A message as Honcho holds it. A long entry is several of them."""

    peer: str
    text: str
    time: float
    metadata: Mapping[str, str] = field(default_factory=dict)
    session: str = ""
    id: str = ""
    #: The values of another tool's metadata that are not text.
    other_metadata: Mapping[str, object] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return self.metadata.get(KEY, "")

    @property
    def name(self) -> str:
        """Return what identifies the message, also after its session was rewritten."""
        return self.key or self.metadata.get(FIRST_ID) or self.id

    @property
    def entry_key(self) -> str:
        """Return the key of the entry that this is a part of. For another tool's message that is its id."""
        return self.name.partition(":")[0]


@dataclass(frozen=True, slots=True)
class Conclusion:
    """Something that Honcho has concluded, or was told as a note."""

    text: str
    time: float = 0
    session: str = ""
    id: str = ""
    peer: str = ""


def acceptable(text: str) -> str:
    """Return the text in a form that Honcho's tokenizer does not fail on."""
    return _SPECIAL_TOKEN.sub("<\u200b|", storable(text))


def as_typed(text: str) -> str:
    """Return a text from Honcho without what `acceptable` has put into it."""
    return text.replace("<\u200b|", "<|")


def split(text: str, max_length: int = 0) -> list[str]:
    """Return the text as Honcho will take it, in parts that break at a line or a word where they can.

    A resumed upload counts on the same parts, so this must stay as it is for text already queued.
    """
    text = acceptable(text[:max_length] if max_length else text)
    parts, start = [], 0
    while len(text) - start > _LONGEST_MESSAGE:
        end = start + _LONGEST_MESSAGE
        breaks = (text.rfind(gap, end - _LONGEST_MESSAGE // 5, end) + 1 for gap in "\n ")
        end = next(filter(None, breaks), end)
        parts.append(text[start:end])
        start = end
    return [part for part in (*parts, text[start:]) if part.strip()]


def part_key(key: str, number: int) -> str:
    return f"{key}:{number}" if number else key


def parse_representation(markdown: str) -> list[Conclusion]:
    """Return the conclusions in Honcho's account of a peer, without its headings and their grounds."""
    found: list[Conclusion] = []
    is_open = False
    for line in markdown.splitlines():
        if start := _CONCLUSION_START.match(line):
            found.append(Conclusion(line[start.end() :].strip(), _utc(start[1])))
            is_open = True
        elif not line.strip() or line.startswith("## ") or _GROUNDS.match(line):
            is_open = False
        elif is_open and not line.startswith("- "):
            found[-1] = Conclusion(f"{found[-1].text} {line.strip()}", found[-1].time)
        else:
            found.append(Conclusion(line.strip().removeprefix("- ")))
    return found


def _utc(stamp: str | None) -> float:
    try:
        return datetime.fromisoformat(stamp or "").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0
