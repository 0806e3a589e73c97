"""Parses what was typed after /hatch, and makes companions of it: from the catalogue, or by a model."""

import itertools
import random
import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from ..base.errors import BadInput
from ..base.prompts import phrase, template
from ..base.writer import NoAnswer, Writer
from . import catalogue
from .role import Companion, checked_name, key_of, read_companion, read_role

LARGEST_FAMILY = 6
USAGE = 'Use /hatch ROLE [name], or /hatch "a purpose" [--family N]. /hatch alone lists the roles.'

_LONGEST = 2_000
_LONGEST_ROLE = 3
# Phones turn two hyphens into a dash.
_FAMILY = re.compile(r"(?:^|\s)(?:--|[–—]-?)family(?:[\s=]+([^\s\"“”]+)|\s*$)", re.IGNORECASE)
# The purpose, then a name that may be in quotation marks of its own.
_QUOTED = re.compile(
    r"""["“”„«](.*?)["“”»](\s+["“„«][^"“”]*["“”»]|[^"“”»]*)|['‘](.*?)['’](\s+['‘].*['’]|\s[^'’]*|)""",
    re.DOTALL,
)
_NAMED = re.compile(r"^(?:named|called)\s+", re.IGNORECASE)
_NO_NAME = re.compile(r"(?:for|to|who|that|with|about)\s", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class HatchRequest:
    """What /hatch was asked to create."""

    #: A role of the catalogue, or else a purpose.
    kind: str = ""
    purpose: str = ""
    name: str = ""
    count: int = 1


def parse(typed: str) -> HatchRequest:
    """Parse the arguments. A purpose costs a model call, so only quotation marks make one."""
    if len(typed) > _LONGEST:
        raise BadInput(f"Nothing was created: a purpose has at most {_LONGEST:,} characters.")
    family = _FAMILY.search(typed)
    count = _count(family[1] or "") if family else 1
    text = (typed[: family.start()] + typed[family.end() :] if family else typed).strip()
    if quoted := _QUOTED.fullmatch(text):
        inside, name = (part.strip() for part in quoted.groups() if part is not None)
        kind = catalogue.named(inside) if count == 1 else ""
        if not inside or (name and count > 1):
            raise BadInput(USAGE)
        return HatchRequest(kind, "" if kind else inside, _name(name), count)
    if family:
        raise BadInput('A family is made for a purpose, such as: /hatch "run a marathon" --family 3')
    words = text.split()
    for length in range(min(_LONGEST_ROLE, len(words)), 0, -1):
        if kind := catalogue.named(" ".join(words[:length])):
            return HatchRequest(kind, name=_name(" ".join(words[length:])))
    close = catalogue.closest(" ".join(words[:2])) or catalogue.closest("".join(words[:1]))
    raise BadInput(f"There is no such role.{f' Did you mean {close}?' if close else ''} {USAGE}")


def unquoted(name: str) -> str:
    return name.strip().strip("\"“”„«»'‘’").strip()


def _name(rest: str) -> str:
    if _NO_NAME.match(rest):
        raise BadInput(f"Nothing was created: “{rest}” reads like a purpose and not a name. {USAGE}")
    return unquoted(_NAMED.sub("", rest))


def _count(given: str) -> int:
    if given not in map(str, range(1, LARGEST_FAMILY + 1)):
        raise BadInput(f"--family takes a number from 1 to {LARGEST_FAMILY}.")
    return int(given)


def name_for(request: HatchRequest, taken: Collection[str]) -> str:
    """Return the checked name, before any model is asked. It is empty if the model is to choose."""
    name = request.name or request.kind.replace("-", " ").capitalize()
    if not name:
        return ""
    try:
        name = checked_name(name)
    except BadInput as reason:
        raise BadInput(f"Nothing was created: {reason}.") from None
    if key_of(name) in taken:
        raise BadInput(
            f"Nothing was created: a profile named {name} exists. Give another name after the role."
        )
    return name


def from_catalogue(kind: str, name: str) -> Companion:
    return Companion(key_of(name), name, catalogue.roles()[kind], kind)


def for_purpose(
    purpose: str, wanted: int, name: str, taken: Collection[str], writer: Writer
) -> list[Companion]:
    tools = catalogue.tools()
    answer = writer.fill(template("hatch", count=wanted, tools=", ".join(tools)), {"purpose": purpose})
    drafts = answer.get("companions", [answer])
    if not isinstance(drafts, list) or len(drafts) != wanted:
        raise NoAnswer(f"The model did not write {'one role' if wanted == 1 else f'{wanted} roles'}.")
    try:
        written = [read_companion("", draft) for draft in drafts]
    except BadInput as reason:
        raise NoAnswer(f"The model's role cannot be used: {reason}.") from None
    made: list[Companion] = []
    for each in written:
        chosen = name or _unused_name(each.name, {*taken, *(other.key for other in made)})
        role = replace(each.role, tools=tuple(tool for tool in each.role.tools if tool in tools))
        made.append(Companion(key_of(chosen), chosen, role))
    return made


def shuffled(companion: Companion, taken: Collection[str]) -> Companion:
    """Return it with another name, and another manner: the first sentence of its voice."""
    manner, rest = re.split(r"(?<=[.!?])\s+|$", companion.role.voice, maxsplit=1)
    names = [name for name in phrase("companion.names").split() if key_of(name) not in taken]
    manners = [each for each in phrase("companion.manners").splitlines() if each != manner]
    voice = f"{random.choice(manners)} {rest}".strip()
    name = random.choice(names or [_unused_name(companion.name, taken)])
    return replace(companion, name=name, role=read_role(companion.values() | {"voice": voice}))


def _unused_name(name: str, taken: Collection[str]) -> str:
    choices = (name if number == 1 else f"{name[:35]} {number}" for number in itertools.count(1))
    return next(choice for choice in choices if key_of(choice) not in taken)
