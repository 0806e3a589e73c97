"""The activity log: the files that the agent wrote and the commands that it ran. Never their output.

A command is entered when it starts and again when it ends, so a crash leaves it in the log as unfinished.
An entry's text is the path or the command. Its data: action, outcome, step (the same for both entries of
one command), and answered (set on the last entry of a turn that came to its answer).
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..base.data import number, with_data, word
from ..base.errors import BadInput
from ..base.model import ACTIVITY, ASSISTANT, MESSAGE, USER, Entry, Row
from ..base.text import clip
from ..entries.transaction import Transaction, drop
from ..store import entries
from . import handoffs
from .handoff_text import PHASES, Change, Handoff, Step, stale_before

RAN, WROTE = ACTIONS = ("ran", "wrote")
UNFINISHED, OK, FAILED, RUNNING = OUTCOMES = ("unfinished", "ok", "failed", "running")

_RESEARCH, _PLANNING, _IMPLEMENTING, _REVIEW = PHASES
_PLAN_FILE = re.compile(r"(?i)(?:^|[/_ -])(?:plans?|todo|design|spec|roadmap)(?:[/_ -][^/]*)?\.(?:md|txt)$")
_CHECKS = re.compile(
    r"\b(?:pytest|unittest|tox|jest|vitest|rspec|mypy|ruff|eslint|tsc|git (?:diff|commit|push)"
    r"|(?:npm|pnpm|yarn|bun|cargo|go|make|mvn|gradle|dotnet)(?: run)? (?:test|lint|check|vet|clippy))\b"
)
_CHANGES = re.compile(
    r"\b(?:sed -i|tee|patch|mkdir|touch|mv|cp|rm|git (?:apply|mv|rm)"
    r"|(?:npm|pnpm|yarn|pip|uv|cargo|apt|apt-get) (?:install|add|remove))(?: |$)"
    r"|(?<![0-9=-])>>? ?(?!/dev/)[\w./~]"
)
# In these, ">" compares.
_SCRIPTS = ("python: ", "nodejs: ")
_MOST_IN_HANDOFF = 10


@dataclass(frozen=True, slots=True)
class Deed:
    entry: Entry
    action: str
    outcome: str

    @property
    def text(self) -> str:
        return self.entry.text


def log(tx: Transaction) -> list[Deed]:
    """The project's log, latest first."""
    return [_read(row.entry) for row in _split(tx)[0]]


def is_unfinished(tx: Transaction, deeds: list[Deed]) -> bool:
    """The last turn was cut off, or this chat has a past and is being briefed anew, as after a compaction."""
    chat, last = tx.caller.scope.chat, deeds[0].entry
    if not last.data.get("answered") and last.time >= stale_before(tx.caller.settings, tx.now):
        return True
    if not chat:
        return False
    condition = "e.chat = :chat AND +e.kind = :kind AND e.role = :role"
    answers = entries.select(tx.db, tx.view, condition, limit=1, chat=chat, kind=MESSAGE, role=ASSISTANT)
    return any(deed.entry.scope.chat == chat for deed in deeds) or bool(list(answers))


def tidy(tx: Transaction, *, answered: bool) -> None:
    """Trim the log, and move the chat's handoff along with what the chat has done."""
    kept, surplus = _split(tx)
    drop(tx.db, surplus)
    own = [row for row in kept if row.entry.scope.chat == tx.caller.scope.chat]
    if own and answered:
        tx.rewrite(own[0], replace(own[0], entry=with_data(own[0].entry, answered=True)))
    for handoff in handoffs.of_chat(tx)[:1] if own else ():
        seen = number(handoff.entry, "seen")
        if fresh := [_read(row.entry) for row in reversed(own) if row.entry.time > seen]:
            phase = handoff.phase if handoff.entry.data.get("fixed") else phase_after(handoff.phase, fresh)
            handoffs.apply(tx, handoff, Change(), phase=phase, seen=fresh[-1].entry.time)


def of_chat(tx: Transaction) -> list[Deed]:
    """What this chat has done, oldest first."""
    return [deed for deed in reversed(log(tx)) if deed.entry.scope.chat == tx.caller.scope.chat]


def begin_handoff(tx: Transaction, change: Change, *, planning: bool = False) -> tuple[Handoff, bool]:
    """A new handoff starts in the phase that the chat has reached."""
    phase = _PLANNING if planning else phase_after(_RESEARCH, of_chat(tx))
    return handoffs.begin(tx, change, phase, seen=tx.now)


def sum_up(tx: Transaction, title: str) -> tuple[Handoff, bool]:
    """Begin a handoff from the chat's activity."""
    deeds, title = of_chat(tx), title.strip()
    if not (deeds or title):
        raise BadInput("This chat has written no file and run no command. Use /handoffs new TITLE")
    if not title:
        # The request that led to the work, not the thanks after it.
        condition, chat = "e.chat = :chat AND e.role = :user AND e.time <= :began", tx.caller.scope.chat
        asked = tx.select(MESSAGE, condition, 1, chat=chat, user=USER, began=deeds[0].entry.time)
        title = clip(asked[0].entry.text if asked else deeds[0].text, handoffs.LONGEST_TITLE // 2)
    return begin_handoff(tx, summed_up(deeds, title))


def summed_up(deeds: Iterable[Deed], title: str) -> Change:
    """A handoff's parts from a chat's activity: how each command last went, and the files written."""
    steps: dict[str, Step] = {}
    files: list[str] = []
    for deed in deeds:
        if deed.action == WROTE and deed.outcome == OK:
            files.append(deed.text)
        elif deed.action == RAN:
            steps.pop(deed.text, None)
            steps[deed.text] = Step({OK: "success", FAILED: "fail"}.get(deed.outcome, "partial"), deed.text)
    latest = list(steps.values())[-_MOST_IN_HANDOFF:]
    tried = (step for step in steps.values() if step.outcome == "fail" or step in latest)
    return Change(title, tried=tuple(tried), files=tuple(files))


def phase_after(phase: str, deeds: Iterable[Deed]) -> str:
    """Reading never moves work back to research, and a test run before any change is no review."""
    for deed in deeds:
        if deed.action == WROTE and _PLAN_FILE.search(deed.text):
            phase = _PLANNING if phase == _RESEARCH else phase
        elif deed.action == RAN and _CHECKS.search(deed.text):
            if phase in (_IMPLEMENTING, _REVIEW):
                phase = _IMPLEMENTING if deed.outcome == FAILED else _REVIEW
        elif deed.action == WROTE or (_CHANGES.search(deed.text) and not deed.text.startswith(_SCRIPTS)):
            phase = _IMPLEMENTING
    return phase


def _read(entry: Entry) -> Deed:
    return Deed(entry, word(entry, "action", ACTIONS), word(entry, "outcome", OUTCOMES))


def _split(tx: Transaction) -> tuple[list[Row], list[Row]]:
    """The entries that make the log, and those that are superseded or too old."""
    kept: dict[str, Row] = {}
    surplus = []
    for row in tx.select(ACTIVITY, "e.project = :project"):
        step = word(row.entry, "step") or row.entry.key
        if step in kept or len(kept) >= tx.caller.settings.activity_length:
            surplus.append(row)
        else:
            kept[step] = row
    return list(kept.values()), surplus
