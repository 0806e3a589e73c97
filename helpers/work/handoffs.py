"""Keeps handoffs. Each change is read and written in one transaction, so two chats lose nothing."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import replace

from ..base.data import names, with_data, word
from ..base.errors import BadInput
from ..base.model import HANDOFF, USER, Row
from ..base.text import clip, digest
from ..entries.transaction import Transaction
from ..intake import intake
from . import additions
from .handoff_text import (
    CLOSED_STATUSES,
    LONGEST,
    OPEN_STATUSES,
    PHASES,
    Body,
    Change,
    Handoff,
    Step,
    read,
    stale_before,
    usual_id,
    write,
)

LONGEST_TITLE = 200
_LONGEST_PART = 2_000
_MOST_CHATS = 20
#: In a handoff's data: the digests of the parts that the agent wrote.
_AGENTS = "agents"
_WORKED_ON = "instr(e.data, :chat)"


def listed(tx: Transaction, *, archived: bool = False) -> list[Handoff]:
    """The project's handoffs, stale ones too: open before closed, and latest first."""
    rows = tx.select(HANDOFF, "e.project = :project AND (:all OR NOT e.archived)", all=archived)
    return [_read(tx, row) for row in sorted(rows, key=lambda row: row.archived)]


def current(tx: Transaction, limit: int) -> list[Handoff]:
    """For the briefing: what this chat works on, then the project's latest, none of them stale."""
    since = stale_before(tx.caller.settings, tx.now)
    rows = tx.select(
        HANDOFF, "e.project = :project AND NOT e.archived AND e.time >= :since", limit, since=since
    )
    found = [*(own for own in of_chat(tx) if not own.is_stale), *(_read(tx, row) for row in rows)]
    return list({handoff.id: handoff for handoff in found}.values())[:limit]


def of_chat(tx: Transaction) -> list[Handoff]:
    """The open handoffs that this chat has begun, changed or resumed, latest first."""
    chat = tx.caller.scope.chat
    rows = tx.select(HANDOFF, f"NOT e.archived AND {_WORKED_ON}", chat=json.dumps(chat)) if chat else []
    return [handoff for handoff in (_read(tx, row) for row in rows) if chat in handoff.chats]


def find(tx: Transaction, name: str) -> Handoff:
    """With no name, the one that this chat works on."""
    if not name.strip():
        own = of_chat(tx)
        if len(own) == 1:
            return own[0]
        choices = ", ".join(f"{each.id} ({clip(each.body.title, 40)})" for each in (own or listed(tx))[:5])
        raise BadInput(
            f"Say which handoff, by its id: {choices}." if choices else "There is no open handoff."
        )
    for row in tx.select(HANDOFF, "e.key IN (:id, :name)", id=usual_id(name), name=name.strip()):
        return _read(tx, row)
    raise BadInput(
        f"There is no handoff “{clip(name, 40)}”. An id looks like hf-3fa9c21; /handoffs lists them."
    )


def begin(tx: Transaction, change: Change, phase: str = PHASES[0], **data: object) -> tuple[Handoff, bool]:
    """The handoff, and whether it is new: an open one with the same title is continued instead."""
    title = tx.clean(change.title)
    if not title:
        raise BadInput("Nothing was saved: a handoff needs a title. The form is HANDOFF: title")
    for twin in listed(tx):
        if twin.body.title.casefold() == title.casefold():
            return apply(tx, twin, replace(change, title=""), **data), False
    blank = intake.entry(tx.caller, HANDOFF, USER, "", tx.now, phase=phase, **data)
    while True:
        new = _changed(tx, _read(tx, Row(replace(blank, key=f"hf-{secrets.token_hex(4)[:7]}"))), change)
        if tx.add(new.entry):
            tx.rewrite(Row(new.entry), new)
            return _read(tx, new), True


def apply(tx: Transaction, handoff: Handoff, change: Change, **data: object) -> Handoff:
    """Any change also makes it this chat's, and no longer stale."""
    new = _changed(tx, handoff, change)
    new = replace(new, entry=with_data(new.entry, **data))
    tx.rewrite(handoff.row, new)
    return _read(tx, new)


def resume(tx: Transaction, name: str) -> Handoff:
    return apply(tx, find(tx, name), Change(status=OPEN_STATUSES[0]))


def mirror(tx: Transaction, objective: str, status: str, note: str, *, is_new: bool) -> Handoff | None:
    """Follow the chat's goal. Returns the handoff if this began or closed it.

    Only a new goal begins one: the handoff of a known goal may have been forgotten.
    """
    chat = tx.caller.scope.chat
    known = next((own for own in of_chat(tx) if word(own.entry, "goal") == chat), None)
    title = clip(objective, LONGEST_TITLE)
    notes = (clip(objective, _LONGEST_PART),) if title != objective else ()
    change = Change(title, status, checkpoint=clip(note, _LONGEST_PART), notes=notes)
    if known:
        changed = apply(tx, known, change)
        return changed if changed.archived else None
    return begin(tx, change, goal=chat)[0] if is_new and title and status in OPEN_STATUSES else None


def _read(tx: Transaction, row: Row) -> Handoff:
    return read(row, tx.caller.settings, tx.now)


def _changed(tx: Transaction, old: Handoff, change: Change) -> Row:
    status, phase = change.status or old.status, change.phase
    if status not in OPEN_STATUSES + CLOSED_STATUSES:
        raise BadInput(f"Nothing was saved: a status is one of {', '.join(OPEN_STATUSES + CLOSED_STATUSES)}.")
    if phase not in ("", "auto", *PHASES):
        raise BadInput(f"Nothing was saved: a phase is one of {', '.join(PHASES)}, or auto.")
    body = _merged(tx, old.body, change)
    agents = set(names(old.entry, _AGENTS))
    if change.by_agent:
        # What the agent did not write itself, it may not overwrite without a trace.
        lost = [part for mark, part in _parts(old.body).items() if mark not in {*agents, *_parts(body)}]
        body = replace(
            body,
            notes=tuple(dict.fromkeys([*body.notes, *(f"Before the agent's change: {p}" for p in lost)])),
        )
        agents |= _parts(body).keys() - _parts(old.body).keys()
    text = old.entry.text if body == old.body else write(body)
    if len(body.title) > max(LONGEST_TITLE, len(old.body.title)):
        raise BadInput(f"Nothing was saved: a handoff's title has at most {LONGEST_TITLE} characters.")
    if len(text) > max(LONGEST, len(old.entry.text)) and status in OPEN_STATUSES:
        raise BadInput(f"Nothing was saved: {old.id} is full. Complete it, and begin another for the rest.")
    chat = tx.caller.scope.chat
    chats = [*(other for other in old.chats if other != chat), *filter(None, [chat])][-_MOST_CHATS:]
    entry = replace(old.entry, text=text, time=max(tx.now, old.entry.time))
    entry = with_data(entry, status=status, chats=chats)
    if agents:
        entry = with_data(entry, **{_AGENTS: sorted(agents.intersection(_parts(body)))})
    if body != old.body:
        entry = additions.noted(entry, old.body, body, chat)
    if phase:
        entry = with_data(entry, phase=old.phase if phase == "auto" else phase, fixed=phase != "auto")
    return Row(entry, archived=status in CLOSED_STATUSES)


def _parts(body: Body) -> dict[str, str]:
    """Return the parts that a change can overwrite, by their digests."""
    return {digest(part, length=8): part for part in (body.title, body.checkpoint, *body.next_steps) if part}


def _merged(tx: Transaction, old: Body, change: Change) -> Body:
    def clean(text: str) -> str:
        if len(cleaned := tx.clean(text)) > _LONGEST_PART:
            raise BadInput(
                f"Nothing was saved: each part of a handoff has at most {_LONGEST_PART:,} characters."
            )
        return cleaned

    def each(texts: Iterable[str], known: Iterable[str] = ()) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*known, *filter(None, map(clean, texts))]))

    tried = [Step(step.outcome, text) for step in change.tried if (text := clean(step.text))]
    return Body(
        clean(change.title) or old.title,
        # A repeated attempt moves to the end, so that the order still tells how things stand.
        (*(step for step in old.tried if step not in tried), *dict.fromkeys(tried)),
        clean(change.checkpoint) or old.checkpoint,
        old.next_steps if change.next_steps is None else each(change.next_steps),
        each(change.files, old.files),
        each(change.notes, old.notes),
    )
