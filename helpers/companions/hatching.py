"""Makes companions out of a wish: from the catalogue, or with a model's help."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count

from ..base.errors import BadInput
from ..base.prompts import template
from ..base.writer import NoAnswer, Writer
from . import catalogue
from .role import Companion, checked_name, key_of, read_companion
from .wish import Wish


def name_for(wish: Wish, taken: Collection[str]) -> str:
    """Checked before any model is asked. Empty if the model is to choose."""
    name = wish.name or wish.kind.replace("-", " ").capitalize()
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
        chosen = name or _free(each.name, {*taken, *(other.key for other in made)})
        role = replace(each.role, tools=tuple(tool for tool in each.role.tools if tool in tools))
        made.append(Companion(key_of(chosen), chosen, role))
    return made


def _free(name: str, taken: Collection[str]) -> str:
    choices = (name if number == 1 else f"{name[:35]} {number}" for number in count(1))
    return next(choice for choice in choices if key_of(choice) not in taken)
