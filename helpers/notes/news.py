"""Tells the user what has changed in their notes. A new rule is told wherever it came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..base.data import get_text
from ..base.model import DAY, OWNER, Entry, Scope
from ..base.notices import Notices
from ..base.text import clip, counted, day
from ..store import queries, state
from ..store.database import LOCK_WAIT
from ..store.store import Store
from . import history, notes
from .history import ACCEPT, REJECT, RESTORE, UNDO, NoteChange

if TYPE_CHECKING:
    from .write_ups import WrittenUp

# The host keeps its own list, as what a command printed may have been read only by an agent.
# An upgrade puts the earlier rules on it, and the messages that they came from.
_TOLD, _TOLD_IN_HOST = "told-rule:", "told-rule:host:"
# An import's chats get no lines.
_GOING_ON = 2 * DAY
_MOST_NAMED = 5
# A coding agent's turn waits for this.
_STORE_WAIT = 0.3


@dataclass(eq=False)
class News:
    """Shows changes to the notes in their chat, or in a notice."""

    _store: Store
    _notices: Notices
    _clock: Callable[[], float]
    _wake: Callable[[], None]
    #: The host's: shows a change in the chat of that id, and returns whether there is such a chat.
    show: Callable[[str, NoteChange], bool]

    def noticed(self, made: Iterable[Entry]) -> None:
        for note in made:
            self._tell(note, NoteChange.made(note))

    def written_up(self, done: "WrittenUp") -> None:
        # Imported late: every command and hook tells of new rules, and few write up.
        from . import drawing
        from .applying import PROPOSE
        from .changes import CONFIRM, END

        labels = {drawing.LEARN: "Noted", drawing.REVISE: "Revised", drawing.RETIRE: "Retired"}
        for each in done.applied:
            said = each.source
            if each.did in drawing.DID and (lesson := each.new or each.old):
                label = f"{labels[each.did]} {lesson.drawn} {get_text(lesson, 'id')}"
                action, old = (UNDO, each.old) if each.new else (RESTORE, None)
                self._shown(said.message, NoteChange(label, lesson, (action,), old=old))
            elif each.did == END and each.old:
                self._tell(said.message, NoteChange("No longer holds", each.old, (RESTORE,), said.quote))
            elif each.did == PROPOSE and each.new:
                asked = NoteChange("Waits for you", each.new, (ACCEPT, REJECT), said.quote, each.old)
                self._tell(said.message, asked)
            elif each.did != CONFIRM and each.new:
                self._tell(said.message, NoteChange.made(each.new, [each.old] if each.old else []))

    def tell_rules(self) -> None:
        """Show each new rule in its chat in the host, and the owner's others in one notice."""
        unshown = [
            change
            for change in self._new_rules(None, LOCK_WAIT)
            if not self._shown(change.note, change) and change.note.scope.person == OWNER
        ]
        if unshown:
            text = f"{_listed(unshown)}\n/about undo ID takes one back, and /about rule lists them."
            self._notices.show_once("rules", text, text, "info")

    def rules_for(self, scope: Scope) -> str:
        """Return the text that tells of the new rules in view, outside the host. Each is told once."""
        new = self._new_rules(scope, _STORE_WAIT)
        return f"{_listed(new)}\nhoncho-memory about --undo ID takes one back." if new else ""

    def _tell(self, said: Entry, change: NoteChange) -> None:
        if UNDO in change.actions and notes.is_rule(change.note):
            self._wake()
        else:
            self._shown(said, change)

    def _shown(self, said: Entry, change: NoteChange) -> bool:
        return self._clock() - said.time < _GOING_ON and self.show(said.scope.chat, change)

    def _new_rules(self, scope: Scope | None, wait: float) -> list[NoteChange]:
        prefix, view = (_TOLD, self._store.view(scope)) if scope else (_TOLD_IN_HOST, queries.EVERYONE)
        with self._store.reading(wait) as db:
            told = set(state.under(db, prefix))
            rules = queries.select(db, view, rules=True, order="latest")
            new = [
                NoteChange.made(rule, history.replaced_by(db, self._store.view(rule.scope), rule.key))
                for rule in rules
                if notes.is_rule(rule)
                and not "" < get_text(rule, "until") < day(self._clock())
                and rule.key not in told
                and not told.issuperset(rule.sources or [rule.key])
            ]
        if new:
            with self._store.writing(wait) as db:
                for change in new:
                    state.put(db, prefix + change.note.key, change.note.key)
        return new


def _listed(rules: Sequence[NoteChange]) -> str:
    lines = [f"New rule: “{clip(each.note.text, 200)}” ({each.note.key})" for each in rules[:_MOST_NAMED]]
    rest = len(rules) - len(lines)
    return "\n".join([*lines, *([f"And {counted(rest, 'more rule')}."] if rest else [])])
