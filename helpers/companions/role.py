"""Defines a companion and its role, reads both from a file, and renders them for a prompt."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..base import ids
from ..base.errors import BadInput
from ..base.prompts import phrase, template
from ..base.sanitising import neutralise
from ..base.text import digest, one_line, storable

TEXTS = ("purpose", "voice", "attention", "declines")
# Without the goal tools, of which older hosts have three, a chat with a goal could never end its turn.
_ALWAYS = ("response", "honcho_*", "goal", "create_goal", "get_goal", "update_goal", "notify_user", "wait")
_LONGEST_TEXT = 1_000
_LONGEST_NAME = 40
_MOST_TOOLS = 100
_TOOL = re.compile(r"[\w.*-]{1,100}", re.ASCII)
_MARKED = re.compile(r'<companion-role id="(\w+)">\n(.*?)\n</companion-role>', re.DOTALL)


@dataclass(frozen=True, slots=True)
class Role:
    """What a companion is for, how it speaks, and which tools it may use."""

    purpose: str
    voice: str
    attention: str
    declines: str
    tools: tuple[str, ...]

    def allows(self, tool: str) -> bool:
        return any(fnmatchcase(tool.partition(":")[0], pattern) for pattern in (*_ALWAYS, *self.tools))

    @property
    def tools_in_words(self) -> str:
        return phrase("companion.tools", others="".join(f", {tool}" for tool in self.tools))

    @property
    def own_tools(self) -> str:
        """Return its tools as a person is told them."""
        return ", ".join(["memory", *self.tools])

    @property
    def mark(self) -> str:
        """Return a digest, which tells whether a revision was made of this very role."""
        return digest(*(getattr(self, name) for name in TEXTS), length=12)


@dataclass(frozen=True, slots=True)
class Companion:
    """A host profile with a name and a role."""

    #: The host's name for the profile. It never changes, so chats, tasks and the peer outlast a rename.
    key: str
    name: str
    role: Role
    #: Its word in the catalogue; empty for a role that was made for a purpose.
    kind: str = ""
    #: Why its file cannot be read. It then has no tools of its own.
    fault: str = ""

    def values(self) -> dict[str, object]:
        texts = {name: getattr(self.role, name) for name in TEXTS}
        return {"name": self.name, "catalogue": self.kind, **texts, "tools": list(self.role.tools)}

    @property
    def prompt(self) -> str:
        """Return the role as the model reads it, with a mark that tells whether it was edited since."""
        texts = {name: _plain(getattr(self.role, name)) for name in TEXTS}
        text = template("role", name=self.name, tools=self.role.tools_in_words, **texts)
        return f'<companion-role id="{digest(text, length=8)}">\n{text}\n</companion-role>'

    def put_into(self, prompt: str) -> str:
        """Return the prompt with this role in place of the one it holds, unless the user edited that."""
        return _MARKED.sub(lambda old: self.prompt if old[1] == digest(old[2], length=8) else old[0], prompt)


def _plain(text: str) -> str:
    """Return the text as it may stand in the host's prompt files, which lose their code fences."""
    return re.sub(r"`{3,}|~{3,}", "'", neutralise(text)).replace("<", "‹")


def read_companion(key: str, values: object) -> Companion:
    given = _fields(values)
    return Companion(
        key, checked_name(given.get("name")), read_role(given), str(given.get("catalogue") or "")
    )


def read_role(values: object) -> Role:
    given = _fields(values)
    tools = given.get("tools") or []
    tools = tools.replace(",", " ").split() if isinstance(tools, str) else tools
    if not isinstance(tools, list) or len(tools) > _MOST_TOOLS or not all(map(_is_tool, tools)):
        raise BadInput("tools must be a list of tool names, such as search_engine")
    purpose, voice, attention, declines = (_text(name, given.get(name)) for name in TEXTS)
    return Role(purpose, voice, attention, declines, tuple(dict.fromkeys(tool.strip() for tool in tools)))


def checked_name(name: object) -> str:
    # The host shows a profile's title in many places, so it holds nothing that could be markup.
    text = unicodedata.normalize("NFC", one_line(storable(str(name)))) if isinstance(name, str | int) else ""
    is_plain = all(unicodedata.category(letter)[0] in "LMN" or letter in " -_.'’" for letter in text)
    if not (is_plain and text[:1].isalnum() and len(text) <= _LONGEST_NAME):
        raise BadInput(f"a name has 1 to {_LONGEST_NAME} letters, digits, spaces or hyphens")
    return text


def key_of(name: str) -> str:
    """Return the name of the profile that a companion of this name gets."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter) and letter not in "'’")
    slug = re.sub(r"[\s._-]+", "-", bare).strip("-")
    return ids.make(slug if slug.isascii() else name.casefold())


def _fields(values: object) -> dict[str, object]:
    if not isinstance(values, Mapping):
        raise BadInput(f"a role is a set of fields: {', '.join(TEXTS)} and tools")
    return {str(name).strip().lower(): value for name, value in values.items()}


def _is_tool(tool: object) -> bool:
    return isinstance(tool, str) and _TOOL.fullmatch(tool.strip()) is not None


def _text(name: str, value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value[:_LONGEST_TEXT])
    text = one_line(storable(value)) if isinstance(value, str) else ""
    if not 0 < len(text) <= _LONGEST_TEXT:
        raise BadInput(f"{name} must be a text of 1 to {_LONGEST_TEXT:,} characters")
    return text
