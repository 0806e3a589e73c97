"""Gathers what a briefing could hold: who the person is, their rules, what is open, and what mattered."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..base import cues
from ..base.model import CARD, CONCLUSION, FROM, NOTICED, RULE, SUMMARY, Block, Entry, Item
from ..base.prompts import phrase
from ..base.text import clip, digest, one_line
from ..entries import outlines
from ..intake.caller import Caller
from ..notes import about, days, notes
from ..notes.about import Known
from ..remote.profiles import Profile
from ..store import queries
from ..store.inventory import wordings
from ..store.store import Store
from .sections import Section, compose, dated

_MOST_NOTES = 3_000
_CHATS = 3
_OF_AGENT = 3
_CHATS_READ = 30
# Of the facts and decisions that were noticed, the rest wait for a request that they bear on.
_DETAILS = 12
# A summary is one item; at this many characters per token of budget it can always fit.
_SUMMARY_CHARACTERS = 1.2


@dataclass(frozen=True, slots=True)
class Extras:
    """What a command asked to have in the briefing, and the sections about work and companions."""

    topic: Sequence[Item] = ()
    summary: str = ""
    work: Sequence[Section] = ()
    leads: Sequence[Section] = ()


def chat_line(chat: outlines.Outline) -> Item:
    return dated(chat.entry, str(chat), chat.time)


def note_line(known: Known) -> Item:
    """Return a note's line in the briefing. A rule or a liking needs no date."""
    note = known.note
    # Only the latest, and cut short, so that corrections cannot push the note out of the budget.
    later = tuple(
        Item(
            new,
            phrase(f"briefing.{'proposed' if notes.is_agents(new) else 'later'}", text=clip(new.text, 160)),
        )
        for new in known.corrections[:1]
    )
    text = _marked(note, note.text)
    has_figure = known.subject != RULE and any(map(str.isdigit, note.text))
    is_timeless = known.subject in (RULE, "preference") and not has_figure
    return Item(note, text if is_timeless else dated(note, text).text, along=later)


def _marked(entry: Entry, text: str) -> str:
    return phrase("briefing.agents", text=text) if notes.is_agents(entry) else text


def brief(
    store: Store,
    caller: Caller,
    profile: Profile | None,
    extras: Extras,
    budget: int,
    wait: float,
    now: float,
) -> Block:
    scope, view = caller.scope, store.view(caller.scope)

    def honchos(kind: str, text: str) -> Item:
        # Honcho's date is when it drew the conclusion, which may be long after the words were said.
        return Item(Entry(f"{kind}-{digest(text, length=12)}", kind, text, 0, scope), text)

    with store.reading(wait) as db:
        known = _by_subject(about.current(db, view, _MOST_NOTES), caller, now)
        chats = _that_mattered(outlines.latest(db, view, _CHATS_READ), scope.project)
        copies = wordings(db, scope.person) if profile else set()
        conclusions = [
            conclusion
            for conclusion in (profile.conclusions if profile else ())
            if one_line(conclusion.text) not in copies
            and not queries.is_hidden(db, view, "", conclusion.text)
        ]
    conclusions.sort(key=lambda conclusion: -conclusion.time)
    of_agent = sorted(
        profile.of_agent if profile and not caller.companion else (), key=lambda each: -each.time
    )
    summary = [clip(extras.summary, int(budget * _SUMMARY_CHARACTERS) + 1)] if extras.summary else []

    def section(name: str, share: float, items: Sequence[Item]) -> Section:
        return Section(
            phrase(f"briefing.{name}"), share, items, sum(i.entry.data.get("pinned") is True for i in items)
        )

    card = [honchos(CARD, line) for line in (profile.card if profile else ())]
    sections = [
        *extras.leads,
        section("card", 0.5, [*known["identity"], *card]),
        section("rules", 0.6, known[RULE]),
        *extras.work,
        section("topic", 0.4, [dated(item.entry, _marked(item.entry, item.text)) for item in extras.topic]),
        section("notes", 0.35, known["notes"]),
        section("preferences", 0.35, known["preference"]),
        section("summary", 0.35, [honchos(SUMMARY, text) for text in summary]),
        section("chats", 0.2, [chat_line(chat) for chat in chats]),
        section("conclusions", 0.3, [honchos(CONCLUSION, item.text) for item in conclusions]),
        section("agent", 0.08, [honchos(CONCLUSION, clip(item.text, 200)) for item in of_agent[:_OF_AGENT]]),
    ]
    return compose(sections, budget)


def _that_mattered(latest: Iterable[outlines.Outline], project: str) -> list[outlines.Outline]:
    """The project's own come first."""
    own: list[outlines.Outline] = []
    others: list[outlines.Outline] = []
    for chat in (chat for chat in latest if chat.weight == outlines.WEIGHTY):
        (own if project in ("", chat.entry.scope.project) else others).append(chat)
        if len(own) == _CHATS:
            break
    return [*own, *others][:_CHATS]


def _by_subject(current: Sequence[Known], caller: Caller, now: float) -> dict[str, list[Item]]:
    found: dict[str, list[Item]] = defaultdict(list)
    details = 0
    theirs = {notes.wording(k.note.text) for k in current if notes.is_rule(k.note)}
    for known in current:
        note, subject = known.note, known.subject
        if not notes.applies(note, caller.scope.project, caller.companion):
            continue
        is_copy = notes.is_agents(note) and notes.wording(note.text) in theirs
        if is_copy or notes.is_guess(note) or days.is_over(note, now):
            continue
        # One that has taken the place of a weightier note takes its weight too.
        if subject in ("fact", "decision") and "identity" in map(notes.type_of, known.replaced):
            subject = "identity"
        if (
            (note.author == NOTICED or FROM in note.data)
            and not known.is_pinned
            and subject in ("fact", "decision")
        ):
            can_wait = subject == "fact" and (FROM in note.data or cues.has("looked_up", note.text))
            if not known.corrections and (
                can_wait or note.scope.project != caller.scope.project or details >= _DETAILS
            ):
                continue
            details += 1
        found[subject if subject in ("identity", RULE, "preference") else "notes"].append(note_line(known))
    return found
