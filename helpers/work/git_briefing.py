"""Tells a briefing where the project's repository stands, and what has changed since the chat before.

Each chat leaves a mark: an entry whose text is the branch, and whose data holds the commit.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.checkout import Head, State
from ..base.data import get_text
from ..base.model import ASSISTANT, GIT, Entry, Item
from ..base.prompts import phrase
from ..base.text import clip, counted
from ..entries.transaction import Transaction, Transactions
from ..intake import intake
from ..intake.caller import Caller
from ..recall.sections import Section
from . import git
from .git import MOST_COMMITS

_MOST_MARKS = 5
_MOST_PATHS = 8
_MOST_SUBJECTS = 5
# Git allows no branch of this name.
_DETACHED = "HEAD"


@dataclass(frozen=True)
class GitBriefing:
    """Makes the briefing's section about git, and notes the head that each chat saw."""

    transactions: Transactions
    directory_of: Callable[[str], str]
    _slow: dict[Path, float] = field(default_factory=dict)

    def sections(self, caller: Caller, marks: list[Entry]) -> list[Section]:
        """Return git's section, within git's time limit. `marks` are the project's, latest first."""
        before = next((_head(mark) for mark in marks if mark.scope.chat != caller.scope.chat), None)
        root, since = self._root(caller), before.commit if before else ""
        state = git.state(root, since, self._slow) if root else _remote_state(caller, since)
        if state is None:
            return []
        mark = self._leave(caller, state.head, marks)
        # The earlier branch was stored redacted, and must not look like another one for that.
        if before and before.branch == _head(mark).branch:
            before = Head(state.head.branch, before.commit)
        # A secret that was cut first would no longer be recognised.
        lines = [intake.clean(caller, line) for line in _lines(state, before)]
        items = [Item(replace(mark, text=line), clip(line, 320)) for line in lines]
        return [Section(phrase("work.git"), 0.15, items)]

    def mark(self, caller: Caller) -> None:
        """Leave a mark after the agent's own work, which the next chat is not to be told of as news."""
        root, sent = self._root(caller), _remote_state(caller, "")
        if head := git.head(root) if root else sent.head if sent else None:
            self._leave(caller, head, [])

    def _root(self, caller: Caller) -> Path | None:
        checkout = caller.checkout
        if not _is_wanted(caller) or (checkout and checkout.is_remote):
            return None
        folder = checkout.folder if checkout else self.directory_of(caller.scope.project)
        return git.root_of(folder, self.transactions.source.usr)

    def _leave(self, caller: Caller, head: Head, marks: list[Entry]) -> Entry:
        branch = intake.clean(caller, head.branch) or _DETACHED
        mark = intake.entry(caller, GIT, ASSISTANT, branch, self.transactions.clock(), commit=head.commit)
        if caller.scope.chat and not caller.private and not (marks and _head(marks[0]) == _head(mark)):
            self.transactions.store.append(mark, None)
        return mark


def _is_wanted(caller: Caller) -> bool:
    # The work folder is the owner's, whoever else may talk to the agent.
    return caller.is_owner and caller.settings.git_state


def _remote_state(caller: Caller, since: str) -> State | None:
    """Return the state that a coding agent on another machine has sent."""
    state = caller.checkout.state if caller.checkout and _is_wanted(caller) else None
    return git.narrowed(state, since) if state else None


def marks(tx: Transaction) -> list[Entry]:
    return [row.entry for row in tx.select(GIT, project=tx.project)]


def trim(tx: Transaction) -> None:
    """Keep only the latest mark of each of the latest chats."""
    latest: dict[str, str] = {}
    for mark in marks(tx):
        latest.setdefault(mark.scope.chat, mark.key)
    tx.keep_only(GIT, list(latest.values())[:_MOST_MARKS])


def _head(mark: Entry) -> Head:
    return Head("" if mark.text == _DETACHED else mark.text, get_text(mark, "commit"))


def _lines(state: State, before: Head | None) -> list[str]:
    head = state.head
    branch = head.branch or phrase("work.detached")
    lines = [
        phrase("work.head", branch=branch, commit=head.commit[:7], subject=state.subject)
        if head.commit
        else phrase("work.no_commit", branch=branch)
    ]
    if before and before.branch != head.branch:
        lines.append(phrase("work.switched", branch=before.branch or phrase("work.detached")))
    if commits := state.new_commits:
        count = counted(len(commits), "new commit") if len(commits) < MOST_COMMITS else phrase("work.many")
        lines.append(phrase("work.commits", count=count, commits="; ".join(commits[:_MOST_SUBJECTS])))
    elif before and before.branch == head.branch and before.commit not in ("", head.commit):
        lines.append(phrase("work.moved", commit=before.commit[:7]))
    if paths := state.uncommitted:
        listed = ", ".join(paths[:_MOST_PATHS]) + (", …" if len(paths) > _MOST_PATHS else "")
        lines.append(phrase("work.uncommitted", count=counted(len(paths), "file"), paths=listed))
    elif paths is not None:
        lines.append(phrase("work.clean"))
    return lines
