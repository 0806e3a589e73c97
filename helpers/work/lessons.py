"""Saves, numbers, merges, counts, promotes and archives lessons."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..base import kinds
from ..base.data import get_text, with_data, without_data
from ..base.errors import BadInput
from ..base.model import ASSISTANT, FROM, LESSON, REPLACED_BY, SOURCES, USER, Entry, Row
from ..base.text import clip
from ..entries.lesson_ids import next_id, usual_id
from ..entries.transaction import Transaction
from ..intake import intake
from .lesson_rating import CATEGORIES, Lesson, best_first, near, read, without_category

FORM = "LESSON: [category:] title - content"
LONGEST = kinds.of(LESSON).longest
#: What a person can do to a lesson without giving it words, and how that is reported.
MARKS = {"pin": "Pinned", "unpin": "Unpinned", "confirm": "Confirmed", "restore": "Restored"}


@dataclass(frozen=True, slots=True)
class Learned:
    """The outcome of saving or changing a lesson."""

    lesson: Lesson
    is_merged: bool = False
    #: The lessons that had to make room for it.
    archived: tuple[Lesson, ...] = ()


def applicable(tx: Transaction, *, archived: bool = False) -> list[Lesson]:
    """Return the lessons that apply: the project's own and those for everywhere, best first."""
    rows = tx.select(LESSON, project=(tx.project, ""), archived=None if archived else False)
    return sorted((_read(tx, row) for row in rows), key=best_first)


def find(tx: Transaction, name: str) -> Lesson:
    """Return a lesson by its id, by the id that it had before its promotion, or by its entry's key."""
    levels, wanted = (tx.project, ""), usual_id(name)
    if not wanted:
        rows = tx.select(LESSON, project=levels, key=name.strip())
    elif not (rows := tx.select(LESSON, project=levels, short_id=wanted)):
        was = f"{wanted} {tx.project}"
        rows = [row for row in tx.select(LESSON, project="") if get_text(row.entry, "was") == was]
    if not rows:
        raise BadInput(
            f"There is no lesson “{clip(name, 40)}” here. An id looks like L001; /lessons lists them."
        )
    # After a restore two may share an id for a while. The live one is the one that was listed.
    return _read(tx, min(rows, key=lambda row: (row.archived, row.entry.time)))


def cited(tx: Transaction, name: str, shown: Collection[str]) -> Lesson:
    """Return the lesson that had this id when the chat was shown it."""
    rows = tx.select(LESSON, project=(tx.project, ""), former_id=name)
    present = find(tx, name)
    earlier = (_read(tx, row) for row in rows if row.entry.key in shown and present.entry.key not in shown)
    return next(earlier, present)


def add(
    tx: Transaction, text: str, category: str = "", *, system: bool = False, by_agent: bool = False
) -> Learned:
    """Save "[category:] [title - ]content" as a lesson, or merge it into one that says the same."""
    text, category = _checked(tx, text, category)
    scope = tx.caller.scope
    project = "" if system and not scope.isolated else scope.project
    is_near = near(text)
    twins = (
        lesson for lesson in applicable(tx, archived=True) if not lesson.is_replaced and is_near(lesson.text)
    )
    if twin := min(twins, key=lambda lesson: (lesson.archived, not lesson.is_system), default=None):
        entry = twin.entry
        if by_agent and not twin.by_agent:
            return Learned(twin, is_merged=True)
        if not by_agent:
            # The user's words win over the agent's, and the fuller of their own over the shorter.
            kept = text if twin.by_agent or len(text) > len(twin.text) else twin.text
            entry = with_data(replace(entry, text=kept), category=category or twin.category)
            entry = confirmed(entry, tx.now)
        if not project and _can_leave(tx, twin):
            entry = _promoted(tx, entry)
        return replace(_save(tx, twin, entry), is_merged=True)
    entry = intake.entry(tx.caller, LESSON, ASSISTANT if by_agent else USER, text, tx.now)
    entry = replace(entry, scope=replace(scope, project=project))
    return put(tx, with_data(entry, category=category or CATEGORIES[0]))


def put(tx: Transaction, entry: Entry) -> Learned:
    """Number and store a new lesson."""
    tx.add(entry := with_data(entry, id=next_id(tx, entry.scope.project)))
    return Learned(_read(tx, Row(entry)), archived=_make_room(tx, entry))


def edit(tx: Transaction, name: str, text: str, category: str, *, by_agent: bool) -> Learned:
    """Give a lesson new words, a new category or both. A person's edit also confirms it."""
    lesson = find(tx, name)
    if by_agent and not lesson.by_agent:
        raise BadInput(f"{lesson.id} is the user's own. They can change it: /lessons edit {lesson.id} TEXT")
    named, rest = without_category(text.strip())
    text, category = _checked(tx, rest if rest or not (category or named) else lesson.text, category or named)
    entry = with_data(replace(lesson.entry, text=text), category=category or lesson.category)
    return _save(tx, lesson, entry if by_agent else confirmed(entry, tx.now))


def mark(tx: Transaction, name: str, verb: str) -> Learned:
    """Carry out one of MARKS. All but unpinning say that the lesson is still true, and restore it."""
    lesson = find(tx, name)
    entry = lesson.entry
    # Earlier words go back into the lesson that lost them.
    for row in tx.select(LESSON, key=get_text(entry, REPLACED_BY)) if verb != "unpin" else ():
        lesson, entry = _read(tx, row), replace(row.entry, text=entry.text)
    entry = with_data(entry, pinned=verb == "pin") if verb.endswith("pin") else entry
    if verb != "unpin":
        return _save(tx, lesson, confirmed(entry, tx.now))
    return Learned(lesson) if lesson.archived else _save(tx, lesson, entry)


def confirmed(entry: Entry, now: float) -> Entry:
    """Return the lesson as one that a person has just vouched for, which makes it theirs."""
    return with_data(without_data(replace(entry, role=USER), SOURCES, REPLACED_BY, "failures"), confirmed=now)


def use(tx: Transaction, lesson: Lesson, turn: str) -> Lesson:
    """Count one citation, unless this turn has had one, and return the lesson as it then is."""
    if lesson.archived or get_text(lesson.entry, "turn") == turn:
        return lesson
    entry = with_data(
        lesson.entry, uses=lesson.uses + 1, velocity=lesson.velocity + 1, used=tx.now, turn=turn
    )
    is_due = 0 < tx.caller.settings.lesson_promotion_uses <= lesson.uses + 1 and not lesson.entry.drawn
    if is_due and _can_leave(tx, lesson):
        return _save(tx, lesson, _promoted(tx, entry)).lesson
    return _read(tx, tx.rewrite(Row(lesson.entry), Row(entry)))


def misnumbered(lessons: list[Lesson]) -> list[Lesson]:
    """Return those without an id of their own, as after an import, or when two machines made an L007."""
    taken: set[str] = set()
    found = []
    for lesson in sorted(lessons, key=lambda lesson: (lesson.entry.time, lesson.entry.key)):
        if lesson.id in taken or lesson.id[:1] != ("S" if lesson.is_system else "L"):
            found.append(lesson)
        else:
            taken.add(lesson.id)
    return found


def renumber(tx: Transaction) -> None:
    for lesson in misnumbered(applicable(tx, archived=True)):
        entry = with_data(lesson.entry, id=next_id(tx, lesson.entry.scope.project))
        entry = with_data(entry, formerly=lesson.id) if lesson.id else entry
        tx.rewrite(Row(lesson.entry, lesson.archived), Row(entry, lesson.archived))


def _read(tx: Transaction, row: Row) -> Lesson:
    return read(row, tx.caller.settings, tx.now)


def _checked(tx: Transaction, text: str, category: str) -> tuple[str, str]:
    named, text = without_category(tx.clean(text))
    category = category.strip().lower() or named
    if category and category not in CATEGORIES:
        raise BadInput(f"Nothing was saved: a lesson's category is one of {', '.join(CATEGORIES)}.")
    if not any(character.isalnum() for character in text):
        raise BadInput(f"Nothing was saved: the lesson is empty. The form is {FORM}")
    if len(text) > LONGEST:
        raise BadInput(f"Nothing was saved: a lesson has at most {LONGEST:,} characters. Split it.")
    return text, category


def _save(tx: Transaction, old: Lesson, entry: Entry) -> Learned:
    entry = tx.rewrite(Row(old.entry, old.archived), Row(entry)).entry
    joins_level = old.archived or old.pinned or old.entry.scope != entry.scope
    return Learned(_read(tx, Row(entry)), archived=_make_room(tx, entry) if joins_level else ())


def _can_leave(tx: Transaction, lesson: Lesson) -> bool:
    return not (lesson.is_system or lesson.entry.scope.isolated or tx.caller.scope.isolated)


def _promoted(tx: Transaction, entry: Entry) -> Entry:
    was = f"{get_text(entry, 'id')} {entry.scope.project}"
    return with_data(replace(entry, scope=replace(entry.scope, project="")), id=next_id(tx, ""), was=was)


def _make_room(tx: Transaction, newcomer: Entry) -> tuple[Lesson, ...]:
    """Archive the weakest lessons of the newcomer's level until it is within its limit, and return them."""
    rows = tx.select(LESSON, project=newcomer.scope.project, archived=False)
    # One new lesson must not archive most of an import, and what comes from steps takes no briefing's room.
    rows = [row for row in rows if not (FROM in row.entry.data or row.entry.drawn)]
    if (excess := len(rows) - tx.caller.settings.lessons_per_level) <= 0:
        return ()
    others = (_read(tx, row) for row in rows if row.entry.key != newcomer.key)
    # The agent's lesson never takes the place of the user's.
    candidates = (each for each in others if not each.pinned and (each.by_agent or newcomer.role == USER))
    weakest = sorted(candidates, key=best_first)[::-1][:excess]
    for lesson in weakest:
        tx.rewrite(Row(lesson.entry), Row(lesson.entry, archived=True))
    return tuple(replace(lesson, archived=True) for lesson in weakest)
