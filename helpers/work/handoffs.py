"""Keeps handoffs. Each change is read and written in one transaction, so two chats lose nothing."""

import json
import secrets
from collections.abc import Iterable
from dataclasses import replace

from ..errors import BadInput
from ..knowledge import intake
from ..model import HANDOFF, USER
from ..text import clip
from . import additions
from .handoff import (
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
from .rows import Desk, Row, with_data, word

LONGEST_TITLE = 200
_LONGEST_PART = 2_000
_MOST_CHATS = 20
_WORKED_ON = "instr(e.data, :chat)"


def listed(desk: Desk, *, archived: bool = False) -> list[Handoff]:
    """The project's handoffs, stale ones too: open before closed, and latest first."""
    rows = desk.select(HANDOFF, "e.project = :project AND (:all OR NOT e.archived)", all=archived)
    return [_read(desk, row) for row in sorted(rows, key=lambda row: row.archived)]


def current(desk: Desk, limit: int) -> list[Handoff]:
    """For the briefing: what this chat works on, then the project's latest, none of them stale."""
    since = stale_before(desk.caller.settings, desk.now)
    rows = desk.select(
        HANDOFF, "e.project = :project AND NOT e.archived AND e.time >= :since", limit, since=since
    )
    found = [*(own for own in of_chat(desk) if not own.is_stale), *(_read(desk, row) for row in rows)]
    return list({handoff.id: handoff for handoff in found}.values())[:limit]


def of_chat(desk: Desk) -> list[Handoff]:
    """The open handoffs that this chat has begun, changed or resumed, latest first."""
    chat = desk.caller.scope.chat
    rows = desk.select(HANDOFF, f"NOT e.archived AND {_WORKED_ON}", chat=json.dumps(chat)) if chat else []
    return [handoff for handoff in (_read(desk, row) for row in rows) if chat in handoff.chats]


def find(desk: Desk, name: str) -> Handoff:
    """With no name, the one that this chat works on."""
    if not name.strip():
        own = of_chat(desk)
        if len(own) == 1:
            return own[0]
        choices = ", ".join(f"{each.id} ({clip(each.body.title, 40)})" for each in (own or listed(desk))[:5])
        raise BadInput(
            f"Say which handoff, by its id: {choices}." if choices else "There is no open handoff."
        )
    for row in desk.select(HANDOFF, "e.key IN (:id, :name)", id=usual_id(name), name=name.strip()):
        return _read(desk, row)
    raise BadInput(
        f"There is no handoff “{clip(name, 40)}”. An id looks like hf-3fa9c21; /handoffs lists them."
    )


def begin(desk: Desk, change: Change, phase: str = PHASES[0], **data: object) -> tuple[Handoff, bool]:
    """The handoff, and whether it is new: an open one with the same title is continued instead."""
    title = desk.clean(change.title)
    if not title:
        raise BadInput("Nothing was saved: a handoff needs a title. The form is HANDOFF: title")
    for twin in listed(desk):
        if twin.body.title.casefold() == title.casefold():
            return apply(desk, twin, replace(change, title=""), **data), False
    blank = intake.entry(desk.caller, HANDOFF, USER, "", desk.now, phase=phase, **data)
    while True:
        new = _changed(desk, _read(desk, Row(replace(blank, key=f"hf-{secrets.token_hex(4)[:7]}"))), change)
        if desk.add(new.entry):
            desk.rewrite(Row(new.entry), new)
            return _read(desk, new), True


def apply(desk: Desk, handoff: Handoff, change: Change, **data: object) -> Handoff:
    """Any change also makes it this chat's, and no longer stale."""
    new = _changed(desk, handoff, change)
    new = replace(new, entry=with_data(new.entry, **data))
    desk.rewrite(handoff.row, new)
    return _read(desk, new)


def resume(desk: Desk, name: str) -> Handoff:
    return apply(desk, find(desk, name), Change(status=OPEN_STATUSES[0]))


def mirror(desk: Desk, objective: str, status: str, note: str, *, is_new: bool) -> Handoff | None:
    """Follow the chat's goal. Returns the handoff if this began or closed it.

    Only a new goal begins one: the handoff of a known goal may have been forgotten.
    """
    chat = desk.caller.scope.chat
    known = next((own for own in of_chat(desk) if word(own.entry, "goal") == chat), None)
    title = clip(objective, LONGEST_TITLE)
    notes = (clip(objective, _LONGEST_PART),) if title != objective else ()
    change = Change(title, status, checkpoint=clip(note, _LONGEST_PART), notes=notes)
    if known:
        changed = apply(desk, known, change)
        return changed if changed.archived else None
    return begin(desk, change, goal=chat)[0] if is_new and title and status in OPEN_STATUSES else None


def _read(desk: Desk, row: Row) -> Handoff:
    return read(row, desk.caller.settings, desk.now)


def _changed(desk: Desk, old: Handoff, change: Change) -> Row:
    status, phase = change.status or old.status, change.phase
    if status not in OPEN_STATUSES + CLOSED_STATUSES:
        raise BadInput(f"Nothing was saved: a status is one of {', '.join(OPEN_STATUSES + CLOSED_STATUSES)}.")
    if phase not in ("", "auto", *PHASES):
        raise BadInput(f"Nothing was saved: a phase is one of {', '.join(PHASES)}, or auto.")
    body = _merged(desk, old.body, change)
    text = old.entry.text if body == old.body else write(body)
    if len(body.title) > max(LONGEST_TITLE, len(old.body.title)):
        raise BadInput(f"Nothing was saved: a handoff's title has at most {LONGEST_TITLE} characters.")
    if len(text) > max(LONGEST, len(old.entry.text)) and status in OPEN_STATUSES:
        raise BadInput(f"Nothing was saved: {old.id} is full. Complete it, and begin another for the rest.")
    chat = desk.caller.scope.chat
    chats = [*(other for other in old.chats if other != chat), *filter(None, [chat])][-_MOST_CHATS:]
    entry = replace(old.entry, text=text, time=max(desk.now, old.entry.time))
    entry = with_data(entry, status=status, chats=chats)
    if body != old.body:
        entry = additions.noted(entry, old.body, body, chat)
    if phase:
        entry = with_data(entry, phase=old.phase if phase == "auto" else phase, fixed=phase != "auto")
    return Row(entry, archived=status in CLOSED_STATUSES)


def _merged(desk: Desk, old: Body, change: Change) -> Body:
    def clean(text: str) -> str:
        if len(cleaned := desk.clean(text)) > _LONGEST_PART:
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
