"""The notes that a model draws from a chat. Nothing that it answers is taken on trust."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..base import cues
from ..base.data import with_data
from ..base.model import AUTHOR, DRAWN, NOTE, RULE, SAVED, USER, Entry
from ..base.text import clip
from ..entries import editing
from ..intake import intake
from ..intake.caller import Caller
from ..store import entries
from ..store.scope import View
from ..store.terms import WEAK, terms
from . import notes, wordings

_MOST_NOTES = 5
_MOST_KNOWN = 12
_LONGEST = 400
# So much of a note's words must be the person's own, or a known note's.
_FOUNDED = 0.4
_THIRD_PERSON = frozenset(terms("user users nutzer nutzerin benutzer"))


@dataclass(frozen=True, slots=True)
class Draft:
    note: Entry
    replaces: Entry | None


def known_notes(db: sqlite3.Connection, view: View, messages: Sequence[Entry]) -> dict[str, Entry]:
    """The current notes that the person's messages touch on, by the ids that the model is given."""
    said = [message.text[:1_000] for message in messages[-40:] if message.role == USER]
    ranked = [(at, note) for text in said for at, note in enumerate(notes.related(db, view, text)[:3])]
    found = {note.key: note for _, note in sorted(ranked, key=lambda pair: pair[0])}
    return {f"N{number}": note for number, note in enumerate(list(found.values())[:_MOST_KNOWN], 1)}


def drafts(
    caller: Caller, given: object, shown: Mapping[int, Entry], known: Mapping[str, Entry]
) -> list[Draft]:
    return list(_drafts(caller, given if isinstance(given, list) else [], shown, known))[:_MOST_NOTES]


def keep(db: sqlite3.Connection, view: View, caller: Caller, draft: Draft) -> Entry | None:
    """Returns the note if it is new."""
    note, new = draft.note, None
    own = set(terms(note.text)) - WEAK - _THIRD_PERSON
    # The person's own sentence is better than the model's retelling of it.
    retold = (
        other
        for other in notes.related(db, view, note.text)
        if set(other.sources) & set(note.sources)
        and not notes.is_guess(other)
        and len(own.intersection(terms(other.text))) >= 0.6 * len(own)
    )
    if (standing := next(retold, None)) is None:
        standing = new = notes.put_derived(db, view, caller, note)
    for old in entries.select(db, view, "e.key = :key", key=draft.replaces.key if draft.replaces else ""):
        if standing is None or old.key == standing.key or old.time >= standing.time:
            continue
        if (old.author == SAVED and not notes.is_agents(old)) or notes.is_pinned(old):
            # The person's word beats the model's, so the correction waits for them.
            entries.set_data(db, standing.key, with_data(standing, **{notes.CORRECTS: old.key}).data)
        else:
            editing.supersede(db, view, old, standing)
    return new


def _drafts(
    caller: Caller, given: list[object], shown: Mapping[int, Entry], known: Mapping[str, Entry]
) -> Iterator[Draft]:
    for draft in given:
        match draft:
            case {"type": str(kind), "text": str(text), "messages": list(numbers), **rest}:
                cited = [message for at, message in shown.items() if at in numbers or str(at) in numbers]
                kind, line = kind.strip().lower(), clip(intake.clean(caller, text), _LONGEST)
                said = [message for message in cited if message.role == USER and _is_own(message, shown)]
                if kind in notes.TYPES and _is_founded(line, said) and not cues.has("narration", line):
                    # A rule is followed, so the model alone cannot make one.
                    is_doubted = kind == RULE and not _is_plain_rule(line, said)
                    data = {
                        AUTHOR: DRAWN,
                        "type": "preference" if is_doubted else kind,
                        "sources": [each.key for each in cited],
                        **({notes.PLAIN: True} if kind == RULE and not is_doubted else {}),
                    }
                    maker = replace(caller, companion=said[-1].companion)
                    note = intake.entry(maker, NOTE, USER, line, said[-1].time, **data)
                    yield Draft(note, known.get(str(rest.get("replaces")).strip().upper()))


def _is_plain_rule(text: str, said: Sequence[Entry]) -> bool:
    """Return whether the text shares words with a rule without an end or a place that the table finds."""
    found = (statement for each in said for statement in wordings.statements(each.text, each.time))
    own = set(terms(text)) - WEAK
    return any(each.data == {"type": RULE} and own.intersection(terms(each.text)) for each in found)


def _is_own(message: Entry, shown: Mapping[int, Entry]) -> bool:
    earlier = [each.text for each in shown.values() if each.role == USER and each.time < message.time]
    return not (wordings.is_played(earlier, message.text) or wordings.is_announced(earlier))


def _is_founded(text: str, said: Sequence[Entry]) -> bool:
    """The agent's words are no facts, nor are pasted ones, nor what a model makes up."""
    own = {
        term
        for message in said
        for sentence in wordings.own_sentences(message.text)
        for term in terms(sentence)
    }
    claimed = set(terms(text)) - WEAK - _THIRD_PERSON
    is_new_figure = any(term.isdigit() for term in claimed - own)
    return bool(claimed) and len(claimed & own) >= _FOUNDED * len(claimed) and not is_new_figure
