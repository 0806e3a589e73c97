"""Defines `Memory`, through which every host records, recalls, saves and forgets."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING

from .base.errors import BadInput
from .base.model import ASSISTANT, MESSAGE, SUMMARISED, USER, Entry
from .base.progress import Report, Watch, unwatched
from .entries import summaries
from .intake import intake, origins
from .intake.caller import Caller
from .intake.origins import Origin
from .notes import notes
from .notes.notes import Saved
from .services.parts import Parts, part
from .services.upkeep import Upkeep
from .store import outbox, queries

if TYPE_CHECKING:
    from .base.writer import Writer
    from .notes.about import Known
    from .services.doctor import Finding
    from .services.forgetting import Outcome, Plan
    from .transfer.run import Tally

_NOTICING = 5.0


class Memory(Parts):
    """The memory in one data folder. Building it touches no disk or network, and starts no thread.

    `caller`, `record`, `warm`, `wake`, `epoch` and `reader.look_up` never block, and
    may run on the host's event loop. With `background` off, nothing runs unless it is asked for.
    """

    @part
    def upkeep(self) -> Upkeep:
        return Upkeep(self)

    def caller(self, origin: Origin) -> Caller:
        """Return the caller that a request comes from, with its settings."""
        origins.check_names(origin.project)
        found = origins.identify(origin, self.settings, self.notices)
        return replace(found, told=self._told) if origin.chat else found

    def record(
        self,
        caller: Caller,
        role: str,
        text: str,
        shown: Iterable[str] = (),
        *,
        to_summarise: bool = False,
        key: str = "",
        time: float | None = None,
    ) -> Entry | None:
        """Put a message on disk, unless the chat is private or nothing of it may be kept.

        With `to_summarise`, its upload waits a while for `summarise`. A message that may come twice has a
        `key`, and one that comes late has the `time` at which it was said.
        """
        if role not in (USER, ASSISTANT):
            raise BadInput("Nothing was saved: a message's role is user or assistant.")
        if caller.private or not (caller.settings.enabled and (kept := intake.clean(caller, text, shown))):
            return None
        route, data = caller.route(role), {SUMMARISED: ""} if to_summarise else {}
        entry = intake.entry(caller, MESSAGE, role, kept, time or self.clock(), **data)
        self.store.append(entry := replace(entry, key=key or entry.key), route)
        self.profiles.count_message(caller)
        self.upkeep.on_recorded(is_answer=role == ASSISTANT, is_queued=route is not None)
        return entry

    def summarise(self, caller: Caller, answer: Entry, writer: Writer) -> None:
        """Have the model summarise a long answer for Honcho, and then let its upload go."""
        try:
            summaries.write(self.store, caller, answer, writer, self.clock)
        finally:
            self.upkeep.wake()

    def remember(
        self, caller: Caller, text: str, note_type: str = "", replaces: str = "", *, by_agent: bool = False
    ) -> Saved:
        """Save a note. `replaces` is the id, or some words, of the note that it corrects."""
        saved = notes.save(self.store, caller, text, note_type, replaces, self.clock(), by_agent=by_agent)
        self.upkeep.wake()
        return saved

    def about(self, caller: Caller) -> dict[str, list[Known]]:
        return self.reader.about(caller)

    def warm(self, caller: Caller) -> Future[None] | None:
        """Start to refresh the cached profile from Honcho if that is due, and return the refresh."""
        return self.profiles.warm(caller)

    def sessions(self, caller: Caller, limit: int) -> list[queries.SessionSummary]:
        self.store.fold()
        return self.store.read(queries.sessions, self.store.view(caller.scope), limit)

    def is_hidden(self, caller: Caller, session: str) -> bool:
        """Return whether a session holds something that the caller may not see."""
        return self.store.read(queries.is_hidden, self.store.view(caller.scope), session)

    def forget(self, plan: Plan) -> Outcome:
        """Carry out a plan from `forgetting.plan`."""
        outcome = self.forgetting.carry_out(plan)
        self.upkeep.do_chore("vault")
        self.upkeep.wake()
        is_behind = bool(self.settings.vault_paths() and self.failures.listed("vault"))
        return replace(outcome, is_vault_behind=is_behind)

    def epoch(self) -> str:
        """Return a value that changes whenever something is forgotten, by any process."""
        return self.store.epoch()

    def retry(self, *, set_aside: bool = False, move: bool = False, rewrite: str = "") -> None:
        """Try Honcho at once, whatever the back-off.

        `set_aside` also sends what Honcho refused, `move` what waits for an earlier address or workspace,
        and `rewrite` names a session to upload anew.
        """
        if move:
            self.backlog.move()
        if rewrite:
            self.forgetting.rewrite(rewrite)
        if set_aside:
            self.store.write(outbox.retry_rejected)
            self.notices.resolve("set-aside")
        self.links.retry_now()
        self.upkeep.wake()
        self.upkeep.check_for_changes()

    def sync(
        self,
        seconds: float,
        pause: Callable[[float], None] = time.sleep,
        *,
        caller: Caller | None = None,
        report: Report = lambda fault: None,
        watch: Watch = unwatched,
    ) -> Tally:
        """Deliver on this thread, waiting up to `seconds`, and exchange changes with other machines."""
        self.store.fold()
        self.delivery.drain(seconds, pause)
        self.noticing.catch_up(_NOTICING)
        tally = self.syncing.now(report, watch, pause, caller)
        if tally.changed or tally.forgotten or tally.others:
            self.delivery.drain(seconds, pause)
            self.upkeep.do_chore("vault")
        return tally

    def offered_chats(self) -> int:
        """Return how many of the host's saved chats the user should be offered to import."""
        from .services import import_offer

        return import_offer.offer(self.store, self.transfer, self.settings.usr, self.clock())

    def examine(self, caller: Caller) -> Iterator[Finding]:
        from .services import doctor

        return doctor.examine(self, caller)

    def tick(self) -> None:
        """Have the workers look for work. A long-running process calls this now and then."""
        self.upkeep.wake()

    def wake(self) -> None:
        """Have the workers start over, since the settings or the packages may have changed."""
        self.links.retry_now()
        self.upkeep.wake(settings_changed=True)

    def close(self) -> None:
        self.upkeep.stop()
        if self.has_workers:
            self.digest.save(is_last=True)
        self.links.close()
        self.store.close()
