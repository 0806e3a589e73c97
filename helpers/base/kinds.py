"""Lists the kinds of entry, with all that the shared mechanisms need to know about each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from . import model


@dataclass(frozen=True, slots=True)
class Kind:
    """How one kind of entry is shown, searched, uploaded and edited."""

    #: What users call it. A kind without one is not listed in the dashboard.
    label: str = ""
    #: The phrases that open its line in a recall: if it is the person's, and if it is the agent's.
    shown_as: tuple[str, str] = ("recall.kind", "recall.kind")
    #: Without this it is archived from the start, and so never indexed, embedded or uploaded.
    is_searched: bool = True
    #: What it becomes in Honcho, if anything.
    upload: Literal["message", "conclusion", ""] = "conclusion"
    #: It travels to the user's other machines.
    is_shared: bool = True
    #: Its folder in a vault, if it has pages.
    folder: str = ""
    #: Taken from chats unasked, so `save_messages` and a chat's privacy keep it out of imports.
    is_gathered: bool = False
    #: It may name the entries that it was made from, and is then forgotten with any of them.
    is_derived: bool = False
    #: The characters that an edit may give it.
    longest: int = 50_000
    #: It has verbs and a form of its own, and is not edited as plain text.
    has_form: bool = False


_RECORD = Kind(is_searched=False, upload="", is_shared=False, is_gathered=True, has_form=True)

KINDS = {
    model.MESSAGE: Kind("message", ("recall.said", "recall.said"), upload="message", is_gathered=True),
    model.NOTE: Kind("note", folder="Notes", is_derived=True, longest=2_000),
    model.LESSON: Kind(
        "lesson",
        ("work.recalled_lesson", "work.recalled_own_lesson"),
        folder="Lessons",
        is_derived=True,
        longest=1_000,
        has_form=True,
    ),
    model.HANDOFF: Kind(
        "handoff",
        ("work.recalled_handoff", "work.recalled_handoff"),
        folder="Handoffs",
        longest=24_000,
        has_form=True,
    ),
    # Honcho writes summaries of its own.
    model.CHAT_NOTE: Kind("chat note", upload="", folder="Chat notes", is_gathered=True, is_derived=True),
    model.PAGE: Kind("page", ("recall.page", "recall.page"), upload="", is_shared=False),
    model.TITLE: replace(_RECORD, is_shared=True, is_derived=True),
    model.ACTIVITY: _RECORD,
    model.GIT: _RECORD,
    model.REPOSITORY: replace(_RECORD, is_shared=True),
    model.REQUEST: _RECORD,
    model.TURN: _RECORD,
    model.REVISION: replace(_RECORD, is_derived=True),
    model.CONCLUSION: Kind(shown_as=("recall.conclusion", "recall.conclusion"), is_shared=False),
}


def of(name: str) -> Kind:
    """Return the kind of that name. One that an export brings and this version lacks gets the defaults."""
    return KINDS.get(name) or Kind()


def where(test: Callable[[Kind], object]) -> tuple[str, ...]:
    """Return the names of the kinds that pass the test."""
    return tuple(name for name, kind in KINDS.items() if test(kind))


def sql(test: Callable[[Kind], object]) -> str:
    """Return the names of the kinds that pass the test, quoted for `kind IN (...)`."""
    return ", ".join(f"'{name}'" for name in where(test))
