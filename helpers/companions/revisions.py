"""Has a model revise a purpose-made role, and reads those revisions.

They are drawn from the owner's chats, so they are entries and never part of the profile: nobody
else is shown them, and forgetting their messages takes them back.
"""

import sqlite3
from dataclasses import asdict, dataclass, replace
from functools import partial

from ..base.errors import BadInput
from ..base.model import ASSISTANT, MESSAGE, REVISION, SOURCES, TURN, Entry
from ..base.prompts import template
from ..base.text import clip
from ..base.writer import NoAnswer, Writer, transcript
from ..intake import intake
from ..intake.caller import Caller
from ..store import entries, queries, state
from ..store.scope import View
from ..store.store import Store
from . import record
from .role import Companion, Role, read_role

EVERY = 10
_REVISED = ("voice", "attention", "declines")
_LONGEST_REASON = 400


@dataclass(frozen=True, slots=True)
class Revision:
    """One revision of a companion's role, with the model's reason for it."""

    entry: Entry
    reason: str
    #: None if the role that it revised has been edited since.
    role: Role | None


def of(db: sqlite3.Connection, view: View, companion: Companion) -> list[Revision]:
    """Return the companion's revisions, latest first."""
    found = queries.select(db, view, kind=REVISION, companion=companion.key, archived=None, order="latest")
    return [_read(entry, companion.role) for entry in found]


def current(db: sqlite3.Connection, view: View, companion: Companion) -> Companion:
    """Return the companion with its role as last revised."""
    role = next((revision.role for revision in of(db, view, companion) if revision.role), None)
    return replace(companion, role=role or companion.role)


def is_wanted(caller: Caller, companion: Companion) -> bool:
    may_read = caller.is_owner and not (caller.private or caller.scope.isolated)
    return caller.settings.revise_companions and may_read and not (companion.kind or companion.fault)


def review(store: Store, caller: Caller, companion: Companion, writer: Writer, now: float) -> Revision | None:
    """Ask the model whether to revise the role, if the companion has had its turns since the last time."""
    store.fold()
    # As from no project, so that nothing which was ever isolated is read.
    view, epoch = store.view(replace(caller.scope, project="")), store.epoch()
    with store.writing() as db:
        reviewed = f"companions:reviewed:{companion.key}"
        latest = partial(queries.select, db, view, order="latest")
        turns = latest(kind=TURN, companion=companion.key, scheduled=False, archived=None, limit=EVERY)
        if len(turns) < EVERY or turns[-1].time <= (state.get(db, reviewed) or 0):
            return None
        state.put(db, reviewed, turns[0].time)
        role, track = current(db, view, companion).role, record.of_everyone(db, view)[companion.key]
        chats = {turn.scope.chat for turn in turns}
        messages = latest(kind=MESSAGE, chat=chats, limit=2 * EVERY)[::-1]
    if not messages:
        return None
    instructions = template("revise")
    data: dict[str, object] = {"role": asdict(role), "record": str(track)}
    shown = transcript(messages, writer.room(instructions, data | {"messages": []}))
    answer = writer.fill(instructions, data | {"messages": list(shown.values())})
    if answer.get("revise") is not True:
        return None
    reason, revised = _checked(caller, role, answer)
    if revised == role:
        return None
    text = "\n".join([reason, *(getattr(revised, name) for name in _REVISED)])
    sources = [messages[number - 1].key for number in shown]
    with store.writing() as db:
        earlier = [each.entry.key for each in of(db, view, companion)[:1]]
        facts = {"base": companion.role.mark, SOURCES: earlier + sources}
        entry = intake.entry(caller, REVISION, ASSISTANT, text, now, **facts)
        is_kept = store.epoch() == epoch and entries.add(db, entry)
    return Revision(entry, reason, revised) if is_kept else None


def _checked(caller: Caller, role: Role, answer: dict[str, object]) -> tuple[str, Role]:
    reason = answer.get("reason")
    try:
        if not (isinstance(reason, str) and (reason := clip(intake.clean(caller, reason), _LONGEST_REASON))):
            raise BadInput("it gives no reason")
        written = _revised(role, [answer.get(name) or getattr(role, name) for name in _REVISED])
        return reason, _revised(role, [intake.clean(caller, getattr(written, name)) for name in _REVISED])
    except BadInput as fault:
        raise NoAnswer(f"The model's revision cannot be used: {fault}.") from None


def _revised(role: Role, texts: list[object] | list[str]) -> Role:
    changes = dict(zip(_REVISED, texts, strict=False))
    return read_role({"purpose": role.purpose, "tools": list(role.tools), **changes})


def _read(entry: Entry, role: Role) -> Revision:
    reason, *texts = entry.text.split("\n")
    try:
        return Revision(entry, reason, _revised(role, texts) if entry.data.get("base") == role.mark else None)
    except BadInput:
        return Revision(entry, reason, None)
