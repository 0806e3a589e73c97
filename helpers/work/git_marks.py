"""Where the project's repository stands, and where it stood in the chat before.

Each chat leaves a mark: an entry whose text is the branch, and whose data holds the commit.
"""

from collections.abc import Callable
from pathlib import Path

from ..base.data import word
from ..base.model import ASSISTANT, GIT, Entry
from ..entries.transaction import Transaction, drop
from ..intake import intake
from ..intake.caller import Caller
from ..recall.sections import Section
from ..settings.source import SettingsSource
from ..store.store import Store
from . import sections
from .git import Git, Head, root_of

_MOST_MARKS = 5
# Git allows no branch of this name.
_DETACHED = "HEAD"


class Whereabouts:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        directory_of: Callable[[str], str],
        clock: Callable[[], float],
    ) -> None:
        self._store = store
        self._source = source
        self._directory_of = directory_of
        self._clock = clock
        self._git = Git()

    def sections(self, caller: Caller, marks: list[Entry]) -> list[Section]:
        """Blocks for up to the time limit of git. `marks` are the project's, latest first."""
        before = next((_head(mark) for mark in marks if mark.scope.chat != caller.scope.chat), None)
        root = self._root(caller)
        state = self._git.state(root, before.commit if before else "") if root else None
        if state is None:
            return []
        mark = self._leave(caller, state.head, marks)
        # The earlier branch was stored redacted, and must not look like another one for that.
        if before and before.branch == _head(mark).branch:
            before = Head(state.head.branch, before.commit)
        return sections.git(mark, [intake.clean(caller, line) for line in sections.git_lines(state, before)])

    def mark(self, caller: Caller) -> None:
        """After the agent's own work, which the next chat is not to be told of as news."""
        if (root := self._root(caller)) and (head := self._git.head(root)):
            self._leave(caller, head, [])

    def _root(self, caller: Caller) -> Path | None:
        # The work folder is the owner's, whoever else may talk to the agent.
        if not (caller.is_owner and caller.settings.git_state):
            return None
        return root_of(self._directory_of(caller.scope.project), self._source.usr)

    def _leave(self, caller: Caller, head: Head, marks: list[Entry]) -> Entry:
        branch = intake.clean(caller, head.branch) or _DETACHED
        mark = intake.entry(caller, GIT, ASSISTANT, branch, self._clock(), commit=head.commit)
        if caller.scope.chat and not caller.private and not (marks and _head(marks[0]) == _head(mark)):
            self._store.append(mark, None)
        return mark


def marks(tx: Transaction) -> list[Entry]:
    return [row.entry for row in tx.select(GIT, "e.project = :project")]


def tidy(tx: Transaction) -> None:
    """Keep the latest mark of each of the latest chats."""
    chats: set[str] = set()
    for row in tx.select(GIT, "e.project = :project"):
        if row.entry.scope.chat in chats or len(chats) == _MOST_MARKS:
            drop(tx.db, [row])
        else:
            chats.add(row.entry.scope.chat)


def _head(mark: Entry) -> Head:
    return Head("" if mark.text == _DETACHED else mark.text, word(mark, "commit"))
