"""Gathers what a briefing could hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.model import CARD, CHAT_NOTE, CONCLUSION, NOTE, SUMMARY, Block, Entry, Item
from ..base.prompts import phrase
from ..base.text import clip, digest, one_line
from ..intake.caller import Caller
from ..remote.profiles import Profile
from ..store import entries
from ..store.inventory import wordings
from ..store.store import Store
from .sections import Section, compose, dated

_CHATS = 5
_OPENING_LENGTH = 140
_CONTEXT_LENGTH = 240
_FOLLOW_UPS_LENGTH = 240
_MOST_NOTES = 400
_PINNED_FIRST = """instr(e.data, '"pinned": true') = 0, e.time DESC, e.id DESC"""
# A summary is one item; at this many characters per token of budget it can always fit.
_SUMMARY_CHARACTERS = 1.2


@dataclass(frozen=True, slots=True)
class Extras:
    """What a command asked to have in the briefing, and the sections about work and companions."""

    topic: Sequence[Item] = ()
    summary: str = ""
    work: Sequence[Section] = ()
    leads: Sequence[Section] = ()


def chat_line(chat: entries.ChatDigest) -> Item:
    entry = chat.entry
    if entry.kind != CHAT_NOTE:
        return dated(entry, clip(entry.text, _OPENING_LENGTH), chat.last_time)
    heading = f"{phrase('written.follow_ups')}:"
    items = entry.text.partition(f"\n{heading}\n- ")[2].replace("\n- ", "; ")
    follow_ups = f" {heading} {clip(items, _FOLLOW_UPS_LENGTH)}" if items else ""
    return dated(entry, clip(entry.text.partition("\n")[0], _CONTEXT_LENGTH) + follow_ups, chat.last_time)


def brief(
    store: Store, caller: Caller, profile: Profile | None, extras: Extras, budget: int, wait: float
) -> Block:
    scope, view = caller.scope, store.view(caller.scope)

    def honchos(kind: str, text: str, time: float = 0) -> Item:
        return dated(Entry(f"{kind}-{digest(text, length=12)}", kind, text, time, scope), text)

    with store.reading(wait) as db:
        notes = list(entries.select(db, view, "e.kind = :kind", _PINNED_FIRST, _MOST_NOTES, kind=NOTE))
        chats = entries.latest_chats(db, view, _CHATS)
        copies = wordings(db, scope.person) if profile else set()
        conclusions = [
            conclusion
            for conclusion in (profile.conclusions if profile else ())
            if one_line(conclusion.text) not in copies
            and not entries.is_hidden(db, view, "", conclusion.text)
        ]
    notes.sort(key=lambda note: (note.data.get("pinned") is not True, note.scope.project != scope.project))
    conclusions.sort(key=lambda conclusion: -conclusion.time)
    summary = [clip(extras.summary, int(budget * _SUMMARY_CHARACTERS) + 1)] if extras.summary else []
    sections = {
        ("card", 0.5): [honchos(CARD, line) for line in (profile.card if profile else ())],
        ("topic", 0.4): [dated(item.entry, item.text) for item in extras.topic],
        ("notes", 0.35): [dated(note, note.text) for note in notes],
        ("summary", 0.35): [honchos(SUMMARY, text) for text in summary],
        ("chats", 0.2): [chat_line(chat) for chat in chats],
        ("conclusions", 0.3): [honchos(CONCLUSION, item.text, item.time) for item in conclusions],
    }
    card, *rest = (
        Section(phrase(f"briefing.{name}"), share, items) for (name, share), items in sections.items()
    )
    return compose([*extras.leads, card, *extras.work, *rest], budget)
