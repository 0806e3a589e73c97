"""Reads what was typed after /hatch. Everything here is pure."""

import re
from dataclasses import dataclass

from ..base.errors import BadInput
from . import catalogue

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
class Wish:
    #: A role of the catalogue, or else a purpose.
    kind: str = ""
    purpose: str = ""
    name: str = ""
    count: int = 1


def read(typed: str) -> Wish:
    """A purpose costs a model call, so only quotation marks make one: a mistyped role does not."""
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
        return Wish(kind, "" if kind else inside, _name(name), count)
    if family:
        raise BadInput('A family is made for a purpose, such as: /hatch "run a marathon" --family 3')
    words = text.split()
    for length in range(min(_LONGEST_ROLE, len(words)), 0, -1):
        if kind := catalogue.named(" ".join(words[:length])):
            return Wish(kind, name=_name(" ".join(words[length:])))
    close = catalogue.like(" ".join(words[:2])) or catalogue.like("".join(words[:1]))
    raise BadInput(f"There is no such role.{f' Did you mean {close[0]}?' if close else ''} {USAGE}")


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
