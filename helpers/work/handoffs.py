"""Reads and changes handoffs. Each change is one transaction, so two chats lose nothing.

A handoff's key is its id, and its time that of its last change. Besides its parts (base/handoff.py), its
data holds: status, phase, fixed (the phase was set), chats (those that work on it, latest last), seen (the
time of the last activity that moved the phase), and goal (the chat whose goal it mirrors).
"""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..base import kinds
from ..base.data import get_text, get_texts, with_data
from ..base.errors import BadInput
from ..base.handoff import ATTEMPTS, CLOSED_STATUSES, OPEN_STATUSES, PHASES, Part, parts_of, with_parts
from ..base.model import DAY, HANDOFF, USER, Entry, Row
from ..base.text import clip
from ..entries.transaction import Transaction
from ..intake import intake

LONGEST_TITLE = 200
_LONGEST_PART = 2_000
_MOST_CHATS = 20
_ID = re.compile(r"[\[`]?(?:hf-)?([0-9a-z]{7})[\]`]?[:,.]?", re.IGNORECASE | re.ASCII)
_SPELLINGS = {
    **dict.fromkeys(("fail", "failed", "fails", "failure"), "fail"),
    **dict.fromkeys(("partial", "partly", "partially"), "partial"),
    **dict.fromkeys(("success", "succeeded", "successful", "ok", "worked"), "success"),
}


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that was tried, with its outcome."""

    #: One of OUTCOMES, or empty if nobody said.
    outcome: str
    text: str


@dataclass(frozen=True, slots=True)
class Change:
    """A change to a handoff. Attempts, files and notes are added, and any other given field replaces."""

    title: str = ""
    status: str = ""
    #: One of PHASES, or "auto" to have it inferred again.
    phase: str = ""
    tried: tuple[Step, ...] = ()
    checkpoint: str = ""
    next_steps: tuple[str, ...] | None = None
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    by_agent: bool = field(default=False, compare=False)
    #: What an attempt, a file or a note is to read, by its present words. Without words it goes.
    corrections: Mapping[str, Step] = field(default_factory=dict, hash=False)

    def parts(self) -> list[Part]:
        return [
            Part("title", self.title),
            *(Part(step.outcome or "tried", step.text) for step in self.tried),
            Part("checkpoint", self.checkpoint),
            *(Part("next", text) for text in self.next_steps or ()),
            *(Part("file", text) for text in self.files),
            *(Part("note", text) for text in self.notes),
        ]


@dataclass(frozen=True, slots=True)
class Handoff:
    """A handoff, read from its entry."""

    entry: Entry
    archived: bool
    status: str
    phase: str
    #: It is open, but was untouched for so long that it has left the briefing.
    is_stale: bool
    title: str
    tried: tuple[Step, ...]
    checkpoint: str
    next_steps: tuple[str, ...]
    files: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.entry.key


def usual_id(text: str) -> str:
    """Return the id in its usual spelling, or nothing if the text is no handoff's id."""
    found = _ID.fullmatch(text.strip())
    return f"hf-{found[1].lower()}" if found else ""


def outcome_of(text: str) -> str:
    return _SPELLINGS.get(text.strip().lower(), "")


def is_stale(tx: Transaction, time: float) -> bool:
    return 0 < tx.caller.settings.handoff_stale_days * DAY < tx.now - time


def listed(tx: Transaction, *, archived: bool = False) -> list[Handoff]:
    """Return the project's handoffs, stale ones too: open before closed, and latest first."""
    rows = tx.select(HANDOFF, project=tx.project, archived=None if archived else False)
    return [_read(tx, row) for row in sorted(rows, key=lambda row: row.archived)]


def current(tx: Transaction, limit: int) -> list[Handoff]:
    """Return those for the briefing: what this chat works on, then the project's latest, none stale."""
    latest = [_read(tx, row) for row in tx.select(HANDOFF, project=tx.project, archived=False, limit=limit)]
    return list({each.id: each for each in of_chat(tx) + latest if not each.is_stale}.values())[:limit]


def of_chat(tx: Transaction) -> list[Handoff]:
    """Return the open handoffs that this chat has begun, changed or resumed, latest first."""
    return [_read(tx, row) for row in tx.select(HANDOFF, archived=False, link=("chats", tx.chat))]


def find(tx: Transaction, name: str = "") -> Handoff:
    """Return the handoff with this id or, without one, the one that this chat works on."""
    if not name.strip():
        own = of_chat(tx)
        if len(own) == 1:
            return own[0]
        choices = ", ".join(f"{each.id} ({clip(each.title, 40)})" for each in (own or listed(tx))[:5])
        raise BadInput(
            f"Say which handoff, by its id: {choices}." if choices else "There is no open handoff."
        )
    for row in tx.select(HANDOFF, key=(usual_id(name), name.strip())):
        return _read(tx, row)
    raise BadInput(
        f"There is no handoff “{clip(name, 40)}”. An id looks like hf-3fa9c21; /handoffs lists them."
    )


def begin(tx: Transaction, change: Change, phase: str = PHASES[0], **data: object) -> tuple[Handoff, bool]:
    """Return the handoff, and whether it is new: an open one with the same title is continued instead."""
    title = tx.clean(change.title)
    if not title:
        raise BadInput("Nothing was saved: a handoff needs a title. The form is HANDOFF: title")
    for twin in listed(tx):
        if twin.title.casefold() == title.casefold():
            return apply(tx, twin, replace(change, title=""), **data), False
    blank = intake.entry(tx.caller, HANDOFF, USER, "", tx.now, phase=phase, **data)
    while True:
        new = _changed(tx, _read(tx, Row(replace(blank, key=f"hf-{secrets.token_hex(4)[:7]}"))), change)
        if tx.add(new.entry):
            return _read(tx, tx.rewrite(Row(new.entry), new)), True


def apply(tx: Transaction, handoff: Handoff, change: Change, **data: object) -> Handoff:
    """Change a handoff, which also makes it this chat's and no longer stale."""
    new = _changed(tx, handoff, change)
    new = replace(new, entry=with_data(new.entry, **data))
    return _read(tx, tx.rewrite(Row(handoff.entry, handoff.archived), new))


def complete(tx: Transaction, name: str = "") -> Handoff:
    return apply(tx, find(tx, name), Change(status="done"))


def resume(tx: Transaction, name: str) -> Handoff:
    """Open a handoff again if need be, and put it first in this chat's briefing."""
    return apply(tx, find(tx, name), Change(status="open"))


def mirror(tx: Transaction, objective: str, status: str, note: str, *, is_new: bool) -> Handoff | None:
    """Follow the chat's goal, and return the handoff if this began or closed it.

    Only a new goal begins one: the handoff of a known goal may have been forgotten.
    """
    known = next((own for own in of_chat(tx) if get_text(own.entry, "goal") == tx.chat), None)
    title = clip(objective, LONGEST_TITLE)
    notes = (clip(objective, _LONGEST_PART),) if title != objective else ()
    change = Change(title, status, checkpoint=clip(note, _LONGEST_PART), notes=notes)
    if known:
        changed = apply(tx, known, change)
        return changed if changed.archived else None
    return begin(tx, change, goal=tx.chat)[0] if is_new and title and status in OPEN_STATUSES else None


def without_chat(entry: Entry, chat: str) -> Entry | None:
    """Return the handoff without what a chat added to it, or None if that chat never touched it."""
    parts, chats = parts_of(entry.text, entry.data), get_texts(entry, "chats")
    if chat not in {*chats, *(part.chat for part in parts)}:
        return None
    kept = [part for part in parts if part.chat != chat]
    kept += [Part("title", "Untitled")] if parts[0].chat == chat else []
    return with_data(with_parts(entry, kept), chats=[each for each in chats if each != chat])


def _read(tx: Transaction, row: Row) -> Handoff:
    entry = row.entry
    parts = parts_of(entry.text, entry.data)

    def texts(name: str) -> tuple[str, ...]:
        return tuple(part.text for part in parts if part.field == name)

    return Handoff(
        entry,
        row.archived,
        status=get_text(entry, "status", CLOSED_STATUSES if row.archived else OPEN_STATUSES),
        phase=get_text(entry, "phase", PHASES),
        is_stale=not row.archived and is_stale(tx, entry.time),
        title=parts[0].text,
        tried=tuple(Step(p.field.removeprefix("tried"), p.text) for p in parts if p.field in ATTEMPTS),
        checkpoint=" ".join(texts("checkpoint")),
        next_steps=texts("next"),
        files=texts("file"),
        notes=texts("note"),
    )


def _changed(tx: Transaction, old: Handoff, change: Change) -> Row:
    status, phase = change.status or old.status, change.phase
    if status not in OPEN_STATUSES + CLOSED_STATUSES:
        raise BadInput(f"Nothing was saved: a status is one of {', '.join(OPEN_STATUSES + CLOSED_STATUSES)}.")
    if phase not in ("", "auto", *PHASES):
        raise BadInput(f"Nothing was saved: a phase is one of {', '.join(PHASES)}, or auto.")
    entry, before = old.entry, parts_of(old.entry.text, old.entry.data)
    if (parts := _merged(tx, before, change, "" if tx.chat == entry.scope.chat else tx.chat)) != before:
        entry = with_parts(entry, parts)
    if len(tx.clean(change.title)) > max(LONGEST_TITLE, len(old.title)):
        raise BadInput(f"Nothing was saved: a handoff's title has at most {LONGEST_TITLE} characters.")
    if len(entry.text) > max(kinds.of(HANDOFF).longest, len(old.entry.text)) and status in OPEN_STATUSES:
        raise BadInput(f"Nothing was saved: {old.id} is full. Complete it, and begin another for the rest.")
    chats = [*(other for other in get_texts(entry, "chats") if other != tx.chat), *filter(None, [tx.chat])]
    entry = with_data(replace(entry, time=max(tx.now, entry.time)), status=status, chats=chats[-_MOST_CHATS:])
    if phase:
        entry = with_data(entry, phase=old.phase if phase == "auto" else phase, fixed=phase != "auto")
    return Row(entry, archived=status in CLOSED_STATUSES)


def _merged(tx: Transaction, before: list[Part], change: Change, chat: str) -> list[Part]:
    """Return the parts after the change. One that is merely repeated keeps its chat and its author."""
    corrections = (_corrected(tx, part, change.corrections.get(part.text)) for part in before)
    old = list(filter(None, corrections))
    corrected = set(old) - set(before)
    known = {(part.field, part.text): part for part in old}
    new = [
        known.get((part.field, text)) or Part(part.field, text, chat, change.by_agent)
        for part in change.parts()
        if (text := tx.clean(part.text))
    ]
    if any(len(part.text) > _LONGEST_PART for part in (*new, *corrected)):
        raise BadInput(f"Nothing was saved: each part of a handoff has at most {_LONGEST_PART:,} characters.")
    replaced = {"title", "checkpoint"} & {part.field for part in new}
    replaced |= set() if change.next_steps is None else {"next"}
    if change.by_agent:
        # What the agent did not write itself, it may not overwrite without a trace.
        texts = {"", *(part.text for part in new)}
        lost = [part for part in old if part.field in replaced and not (part.by_agent or part.text in texts)]
        new += [Part("note", f"Before the agent's change: {part.text}", part.chat) for part in lost]
    # A repeated attempt moves to the end, so that the order still tells how things stand.
    kept = [part for part in old if not (part.field in replaced or (part.field in ATTEMPTS and part in new))]
    return list(dict.fromkeys(kept + new))


def _corrected(tx: Transaction, part: Part, step: Step | None) -> Part | None:
    if step is None or part.field not in (*ATTEMPTS, "file", "note"):
        return part
    name, text = step.outcome or "tried" if part.field in ATTEMPTS else part.field, tx.clean(step.text)
    if (name, text) == (part.field, part.text):
        return part
    return Part(name, text, part.chat) if text else None
