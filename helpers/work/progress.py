"""Begins handoffs from a chat's activity and the agent's to-do list, and keeps them in step with both."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..base.data import get_number
from ..base.errors import BadInput
from ..base.handoff import PHASES
from ..base.model import ASSISTANT, MESSAGE, USER
from ..base.patterns import lazy
from ..base.text import clip, digest
from ..entries import chatter
from ..entries.transaction import Transaction
from . import activity, handoffs
from .activity import FAILED, OK, RAN, WROTE, Activity
from .handoffs import Change, Handoff, Step

_RESEARCH, _PLANNING, _IMPLEMENTING, _REVIEW = PHASES
_PLAN_FILE = lazy(r"(?i)(?:^|[/_ -])(?:plans?|todo|design|spec|roadmap)(?:[/_ -][^/]*)?\.(?:md|txt)$")
_CHECKS = lazy(
    r"\b(?:pytest|unittest|tox|jest|vitest|rspec|mypy|ruff|eslint|tsc|git (?:diff|commit|push)"
    r"|(?:npm|pnpm|yarn|bun|cargo|go|make|mvn|gradle|dotnet)(?: run)? (?:test|lint|check|vet|clippy))\b"
)
_CHANGES = lazy(
    r"\b(?:sed -i|tee|patch|mkdir|touch|mv|cp|rm|git (?:apply|mv|rm)"
    r"|(?:npm|pnpm|yarn|pip|uv|cargo|apt|apt-get) (?:install|add|remove))(?: |$)"
    r"|(?<![0-9=-])>>? ?(?!/dev/)[\w./~]"
)
# In these, ">" compares.
_SCRIPTS = ("python: ", "nodejs: ")
#: In a handoff's data: a to-do list began it, and so ends it.
_FROM_TODOS = "todos"
#: In a handoff's data: a digest of the checkpoint that was taken from an answer.
_ANSWER = "answer"
_LONGEST = 300
_MOST_COMMANDS = 10
_MOST_TODOS = 30


def begin(tx: Transaction, change: Change, *, planning: bool = False) -> tuple[Handoff, bool]:
    """Begin a handoff in the phase that the chat has reached. Return it, and whether it is new."""
    phase = _PLANNING if planning else _phase_after(_RESEARCH, activity.of_chat(tx))
    return handoffs.begin(tx, change, phase, seen=tx.now)


def begin_from_activity(tx: Transaction, title: str = "") -> tuple[Handoff, bool]:
    """Begin a handoff with what the chat has done. Its default title is the request that led to the work."""
    done, title = activity.of_chat(tx), title.strip()
    if not (done or title):
        raise BadInput("This chat has written no file and run no command. Use /handoffs new TITLE")
    if not title:
        asked = tx.select(MESSAGE, chat=tx.chat, role=USER, not_after=done[0].entry.time, limit=1)
        title = clip(asked[0].entry.text if asked else done[0].text, handoffs.LONGEST_TITLE // 2)
    return begin(tx, _summary(done, title))


def follow_activity(tx: Transaction) -> None:
    """Move the phase of the chat's handoff along with what the chat has done since the last call."""
    for own in handoffs.of_chat(tx)[:1]:
        seen = get_number(own.entry, "seen")
        if fresh := [each for each in activity.of_chat(tx) if each.entry.time > seen]:
            phase = own.phase if own.entry.data.get("fixed") else _phase_after(own.phase, fresh)
            handoffs.apply(tx, own, Change(), phase=phase, seen=fresh[-1].entry.time)


def todos(tx: Transaction) -> tuple[str, ...]:
    """Return the next steps of the chat's handoff."""
    return next((own.next_steps for own in handoffs.of_chat(tx)), ())


def follow_todos(tx: Transaction, to_do: Sequence[str], done: Sequence[str]) -> None:
    """Make the open to-dos the next steps of the chat's handoff, and the finished ones its successes."""
    steps = tuple(clip(tx.clean(text), _LONGEST) for text in to_do[:_MOST_TODOS])
    tried = tuple(Step("success", clip(tx.clean(text), _LONGEST)) for text in done[-_MOST_TODOS:])
    change = Change(tried=tried, next_steps=steps, by_agent=True)
    if own := handoffs.of_chat(tx):
        status = "done" if not steps and own[0].entry.data.get(_FROM_TODOS) else ""
        handoffs.apply(tx, own[0], replace(change, status=status))
    elif any(steps):
        # "Yes, go on" names no work.
        said = _said(tx, USER, 5)
        asked = (text for text in said if len(text.split()) > 3 and not chatter.is_small_talk(text))
        change = replace(change, title=clip(next(asked, next(filter(None, steps))), 100))
        handoffs.begin(tx, change, _PLANNING, **{_FROM_TODOS: True})


def save_checkpoint(tx: Transaction) -> None:
    """Give the chat's handoff its files, its latest failures, and the last answer as a checkpoint."""
    for own in handoffs.of_chat(tx)[:1]:
        done = _summary(activity.of_chat(tx), "")
        failed = tuple(step for step in done.tried if step.outcome == "fail")
        # A checkpoint that someone wrote on purpose stays.
        is_ours = not own.checkpoint or own.entry.data.get(_ANSWER) == digest(own.checkpoint, length=8)
        answer = tx.clean(clip("".join(_said(tx, ASSISTANT, 1)), _LONGEST)) if is_ours else ""
        change = Change(tried=failed[-5:], checkpoint=answer, files=done.files, by_agent=True)
        handoffs.apply(tx, own, change, **({_ANSWER: digest(answer, length=8)} if answer else {}))


def _summary(done: Sequence[Activity], title: str) -> Change:
    """Return a change that holds how each command last went, and the files that were written."""
    steps: dict[str, Step] = {}
    for each in (each for each in done if each.action == RAN):
        steps.pop(each.text, None)
        steps[each.text] = Step({OK: "success", FAILED: "fail"}.get(each.outcome, "partial"), each.text)
    latest = list(steps.values())[-_MOST_COMMANDS:]
    tried = tuple(step for step in steps.values() if step.outcome == "fail" or step in latest)
    files = tuple(each.text for each in done if (each.action, each.outcome) == (WROTE, OK))
    return Change(title, tried=tried, files=files)


def _phase_after(phase: str, done: Iterable[Activity]) -> str:
    """Return the next phase. Reading never leads back, and a test run before any change is no review."""
    for each in done:
        if each.action == WROTE and _PLAN_FILE.search(each.text):
            phase = _PLANNING if phase == _RESEARCH else phase
        elif each.action == RAN and _CHECKS.search(each.text):
            if phase in (_IMPLEMENTING, _REVIEW):
                phase = _IMPLEMENTING if each.outcome == FAILED else _REVIEW
        elif each.action == WROTE or (_CHANGES.search(each.text) and not each.text.startswith(_SCRIPTS)):
            phase = _IMPLEMENTING
    return phase


def _said(tx: Transaction, role: str, most: int) -> list[str]:
    return [row.entry.text[:2_000] for row in tx.select(MESSAGE, chat=tx.chat, role=role, limit=most)]
