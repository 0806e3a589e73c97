"""Gathers the block that opens a chat: who the user is, their rules, the next two weeks, and open work."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple

from ..base.data import get_text
from ..base.model import CARD, CONCLUSION, DRAWN, FROM, NOTE, RULE, SAVED, SUMMARY, Block, Entry, Item
from ..base.prompts import phrase
from ..base.text import clip
from ..entries import outlines
from ..intake.caller import Caller
from ..notes import notes, review
from ..notes.note import AMOUNT, QUOTE, TASK
from ..remote.profiles import Profile
from ..store import note_search
from ..store.scope import View
from . import conclusions
from .render import SHORTEST_LINE, computed_item, is_past, note_item
from .sections import Section, compose, dated

#: The kind of the line that names the subjects.
SUBJECTS = "subjects"
_AHEAD = timedelta(14)
_MOST_NOTES = 3_000
_MOST_SUBJECTS = 15
# Recall has the whole agenda for a request that asks for it, or names one of its days.
_MOST_DATED = 4
# A summary is one item; at this many characters per token of budget it can always fit.
_SUMMARY_CHARACTERS = 1.2


class Extras(NamedTuple):
    """What a command asked to have in the briefing, and the sections about work and companions."""

    topic: Sequence[Item] = ()
    summary: str = ""
    work: Sequence[Section] = ()
    leads: Sequence[Section] = ()


def chat_line(chat: outlines.Outline) -> Item:
    return dated(chat.entry, str(chat), chat.time)


def brief(
    db: sqlite3.Connection,
    view: View,
    caller: Caller,
    profile: Profile | None,
    extras: Extras,
    budget: int,
    today: date,
) -> Block:
    known, waiting = _notes(db, view, caller, today), review.waiting(db, view)
    # A correction stands beside the old note.
    beside = {each.note.key for each in waiting}

    def honchos(kind: str, texts: Sequence[str]) -> list[Item]:
        # Honcho's date is when it drew the conclusion, which may be long after the words were said.
        return [computed_item(kind, text, caller.scope) for text in texts]

    def section(name: str, share: float, others: Sequence[Item] = ()) -> Section:
        """Return the section with its notes and then the `others`. Only those that may fit get a line."""
        own = [each for each in known[name] if each.key not in beside]
        pinned = sum(map(notes.is_pinned, own))
        first = own[: max(pinned, budget // SHORTEST_LINE)]
        items = [note_item(e, today, review.beside(waiting, e), dated=_is_dated(e, name)) for e in first]
        heading = phrase(f"briefing.{name}", today=f"{today:%a} {today}")
        return Section(heading, share, [*items, *others], pinned, len(own) - len(first))

    card, drawn, of_agent = (
        conclusions.to_brief(db, view, profile, caller.companion) if profile else ((), (), ())
    )
    summary = [clip(extras.summary, int(budget * _SUMMARY_CHARACTERS) + 1)] if extras.summary else []
    topic = [
        note_item(i.entry, today, dated=True) if i.entry.kind == NOTE else dated(i.entry, i.text)
        for i in extras.topic
    ]
    dates = section("agenda", 0.25)
    later = len(dates.items) + dates.further - _MOST_DATED
    agenda = dates.heading + f" {phrase('recall.cut', count=later)}" * (later > 0)
    sections = [
        *extras.leads,
        section("card", 0.5, honchos(CARD, card)),
        section("always", 0.4),
        section("rules", 0.6),
        Section(agenda, 0.25, dates.items[:_MOST_DATED]),
        *extras.work,
        section("tasks", 0.15),
        section("topic", 0.4, topic),
        section("notes", 0.35),
        section("preferences", 0.35),
        section("summary", 0.35, honchos(SUMMARY, summary)),
        section("subjects", 0.2, _subjects(db, view, chain(*known.values()))),
        section("conclusions", 0.3, honchos(CONCLUSION, drawn)),
        section("agent", 0.08, honchos(CONCLUSION, of_agent)),
    ]
    return compose(sections, budget)


def _notes(db: sqlite3.Connection, view: View, caller: Caller, today: date) -> dict[str, list[Entry]]:
    """Return the notes that are briefed, by the name of their section."""
    project = caller.scope.project
    agenda = note_search.on_days(db, view, str(today), str(today + _AHEAD), _MOST_NOTES)
    live = note_search.to_brief(db, view, _MOST_NOTES)
    live.sort(
        key=lambda e: (not notes.is_pinned(e), notes.is_agents(e), e.scope.project not in ("", project))
    )
    coming, agents = {entry.key for entry in agenda}, any(map(notes.is_agents, live))
    # The agent's copy of a rule adds nothing.
    rules = {notes.wording(entry.text) for entry in live if agents and notes.is_rule(entry)}
    found: dict[str, list[Entry]] = defaultdict(list)
    for entry in (*agenda, *(each for each in live if each.key not in coming)):
        name = _section_of(entry, project)
        # The agenda is cut short, and is only information.
        name = "agenda" if entry.key in coming and name not in ("rules", "always") else name
        if not name or notes.is_guess(entry) or is_past(entry, today):
            continue
        if notes.applies(entry, project, caller.companion) and not (
            notes.is_agents(entry) and notes.wording(entry.text) in rules
        ):
            found[name].append(entry)
    return found


def _is_dated(entry: Entry, section: str) -> bool:
    """Return whether a note may be outdated. A write-up keeps its own current, and rules and likings last."""
    is_liking = section == "preferences" and not any(map(str.isdigit, entry.text))
    return not (is_liking or section in ("rules", "agenda") or get_text(entry, QUOTE))


def _section_of(entry: Entry, project: str) -> str:
    """Return the section of a note that every chat gets, and nothing for one that waits for its request."""
    data, kind = entry.data, notes.type_of(entry)
    if kind == TASK and project and entry.scope.project == project:
        return "tasks"
    is_always = data.get("always") is True
    if not notes.is_pinned(entry) and not is_always:
        is_judged = entry.author == DRAWN and not notes.is_unchecked(entry)
        is_detail = kind in ("fact", "decision") and (
            FROM in data or (entry.author != SAVED and entry.scope.project != project)
        )
        if is_judged or is_detail or kind == AMOUNT:
            return ""
    if kind == RULE and notes.is_rule(entry):
        return "rules"
    if is_always and kind != "identity":
        return "always"
    return {"identity": "card", "preference": "preferences"}.get(kind, "notes")


def _subjects(db: sqlite3.Connection, view: View, shown: Iterable[Entry]) -> list[Item]:
    """Return one line with the subjects that have further notes, the largest first."""
    pages, keys = dict(note_search.cards(db, view).by_page), {entry.key for entry in shown}
    pages.pop("", None)
    further = filter(None, ([card for card in cards if card.key not in keys] for cards in pages.values()))
    largest = sorted(further, key=lambda cards: (-len(cards), -cards[-1].passage))
    names = note_search.subjects(db, (cards[-1].key for cards in largest[:_MOST_SUBJECTS]))
    text = ", ".join(names + ["…"] * (len(largest) > _MOST_SUBJECTS))
    return [computed_item(SUBJECTS, text, view.scope)] if text else []
