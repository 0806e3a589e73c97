"""Carries out the outbox's erasures in Honcho, and reports what Honcho could not delete.

What Honcho concluded is erased by where it came from. A session's own conclusions go with the session.
What Honcho drew across sessions, and the card, name no source, so all of it that is new enough goes.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ..base import tokens
from ..base.eventlog import EventLog
from ..base.model import DAY
from ..base.notices import Notices
from ..base.text import counted
from ..settings.resolve import Settings
from ..store import cursors, erasures, forgotten, outbox, usage
from ..store.outbox import Row
from ..store.store import Store
from . import errors, profiles, rewriting, wire
from .errors import RemoteError
from .links import Link

if TYPE_CHECKING:
    from .gateway import Gateway

# A rewrite waits this long for further forgets in its session.
_GATHER = 5.0
_MOST_GATHERED = 1_000
# How long the server may still be working on a request whose outcome is unknown.
_SETTLE = 15.0
# The pause between checks grows by half each time, so these are reached after 30 seconds and 15 minutes.
_PATIENT_PAUSE = 10.0
_LONGEST_PAUSE = 300.0
# The filter for conclusions that Honcho drew from other conclusions, which may come from any session.
_INFERRED = {"NOT": [{"level": "explicit"}]}


@dataclass(frozen=True, slots=True)
class _Job:
    row: Row
    order: dict[str, Any]
    gateway: "Gateway"
    settings: Settings

    @property
    def session(self) -> str:
        """Return the session to rewrite. 0.2.0 queued some orders outside their session's lane."""
        return str(self.order.get("session", self.row.session))

    @property
    def pause(self) -> float:
        return float(self.order.get("pause", 0))


class Erasure:
    def __init__(self, store: Store, notices: Notices, log: EventLog, clock: Callable[[], float]) -> None:
        self._store = store
        self._notices = notices
        self._log = log
        self._clock = clock

    def erase(self, row: Row, link: Link, settings: Settings) -> bool:
        """Take the order one step further."""
        job = _Job(row, json.loads(row.detail), link.writer(), settings)
        if job.session:
            self._erase_messages(job)
        elif "person" in job.order:
            self._erase_person(job)
        else:
            self._erase_conclusions(job)
        return True

    def _erase_messages(self, job: _Job) -> None:
        if self._merge_later_orders(job):
            return
        holding = rewriting.HoldingSession(job.gateway, job.session, job.settings.agent_peer)
        token = f"{self._store.identity(self._clock()).origin} {job.row.id}"
        if not holding.owner:
            holding.claim(token)
        setup = job.gateway.session_setup(job.session)
        rewrite = rewriting.Rewrite(
            self._store, job.gateway, replace(job.row.place, session=job.session), holding
        )
        if setup is None and rewrite.present:
            if holding.owner == token:
                rewrite.save_latecomers()
            self._await_deletion(job, rewrite)
        elif holding.owner != token and job.pause >= _LONGEST_PAUSE:
            # The machine that began has stopped, or its order was lost.
            holding.claim(token)
            self._reschedule(job, 0)
        elif holding.owner != token or (rewrite.must_delete and self._is_reasoning(job)):
            self._wait(job)
        elif rewrite.must_delete:
            self._reschedule(job, _SETTLE)
            rewrite.delete(setup or {})
            self._reschedule(job, 0)
        elif rewrite.missing:
            self._restore(job, rewrite)
        else:
            if times := holding.noted("since"):
                self._delete_inferences(job, min(times))
            with self._store.writing() as db:
                rewriting.reconcile(db, job.row.place, rewrite.present, resend="resend" in job.order)
                if holding.copies and rewrite.present:
                    # Nobody else announces what was put back, and this machine too may lack some of it.
                    place = job.row.destination.place
                    cursors.note_upload(db, place, job.session, rewrite.present[-1].entry_key)
                    cursors.mark(db, place, {job.session: cursors.WANTED})
            holding.release()
            self._finish(job)

    def _merge_later_orders(self, job: _Job) -> bool:
        """Take over the later orders for the session. Return whether to wait for more of them."""
        with self._store.writing() as db:
            waiting = outbox.waiting_in(db, outbox.lane_of(job.row), _MOST_GATHERED)
            later = [row for row in waiting if not row.key and row.id != job.row.id]
            if job.pause and not later:
                return False
            outbox.remove(db, later)
            job.order.pop("stuck", None)
            if any("resend" in json.loads(row.detail) for row in later):
                job.order["resend"] = True
            due = max([self._clock() + _GATHER, *(row.due for row in later)])
            outbox.set_detail(db, job.row, outbox.QUEUED, json.dumps(job.order | {"pause": 1}), due)
        return True

    def _is_reasoning(self, job: _Job) -> bool:
        """Return whether to wait: a conclusion that is written during a deletion makes that fail.

        Work that has not begun within half a minute is waiting for more messages.
        """
        _, waiting, running = job.gateway.work(job.session) if job.session else (0, 0, 0)
        if job.pause < _PATIENT_PAUSE:
            return bool(waiting or running or job.gateway.work()[2])
        return bool(running) and job.pause < _LONGEST_PAUSE

    def _restore(self, job: _Job, rewrite: rewriting.Rewrite) -> None:
        """Put the kept messages back. The monthly cap does not hold this up, as they would be missing."""
        self._reschedule(job, _SETTLE)
        for batch in rewrite.restore():
            size = sum(tokens.count(each.text) for each in batch if wire.WITHHELD not in each.metadata)
            with self._store.writing() as db:
                usage.add(db, self._clock(), usage.TOKENS, size, job.settings.price_of(size))
            self._log.write("restored", session=job.session, messages=len(batch), tokens=size)
            self._reschedule(job, _SETTLE)
        self._reschedule(job, 0)

    def _await_deletion(self, job: _Job, rewrite: rewriting.Rewrite) -> None:
        """Wait for Honcho to delete the session. If it is stuck, delete its conclusions and report it."""
        if job.pause >= _LONGEST_PAUSE and not job.order.get("stuck"):
            self._delete(job, lambda found: True, session_id=job.session)
            if rewrite.tainted:
                self._delete_inferences(job, min(each.time for each in rewrite.tainted))
            text = (
                f"Honcho has not finished deleting session {job.session}, which still holds forgotten "
                "messages. Nothing is lost: its other messages are saved, and new ones wait here. If it "
                "stays so, the server's operator must mark the session active, and it is then tried again."
            )
            with self._store.writing() as db:
                erasures.report(db, job.row.place, text)
            self._notices.show_once("erasure", f"stuck {job.session}", text)
            job.order["stuck"] = True
        self._wait(job)

    def _erase_conclusions(self, job: _Job) -> None:
        """Delete notes' copies or picked conclusions and, with "since", what Honcho drew from them."""
        # 0.2.0 ordered a search for words, which deleting the inferences replaces.
        since = 0 if "words" in job.order else job.order.get("since")
        if since is not None and self._is_reasoning(job):
            self._wait(job)
            return
        marks = set(job.order.get("notes", ()))
        self._delete(job, lambda found: forgotten.note_mark(found.text) in marks, observed_id=job.row.about)
        if not job.order.get("replaced"):
            self._clean_card(job, job.row.about, lambda line: forgotten.note_mark(line) in marks)
        if since is not None:
            self._delete_inferences(job, since)
        self._finish(job)

    def _delete_inferences(self, job: _Job, since: float) -> None:
        """Delete what Honcho may have drawn across sessions from something that was said at `since`."""
        for peer in [job.row.about, *([job.settings.agent_peer] if job.settings.observe_agent else [])]:
            # The server's clock dates a conclusion, and may be behind this machine's.
            self._delete(job, lambda found: found.time >= since - DAY, observed_id=peer, **_INFERRED)
            with self._store.reading() as db:
                older = profiles.card_before(db, job.row.destination.place, peer, since)
            self._clean_card(job, peer, lambda line, older=older: forgotten.note_mark(line) not in older)  # type: ignore[misc]

    def _erase_person(self, job: _Job) -> None:
        """Delete what belongs to no session, unless other machines or tools have sessions with the peer."""
        peer, place = job.row.about, job.row.destination.place
        with self._store.reading() as db:
            earlier = [row for row in outbox.orders(db) if row.id < job.row.id]
            begun_since = outbox.sessions_after(db, job.row)
        if profiles.is_being_erased(earlier, place, peer):
            self._wait(job)
        elif sessions := set(job.gateway.sessions_of(peer)) - begun_since:
            left = counted(len(job.gateway.conclusions(observed_id=peer)), "conclusion")
            self._finish(
                job,
                f"Peer {peer} keeps {counted(len(sessions), 'session')} that other machines or tools "
                f"wrote to, and {left}. Forget them where they were made.",
            )
        else:
            self._delete(job, lambda found: found.session not in begun_since, observed_id=peer)
            self._clean_card(job, peer, lambda line: True)
            self._finish(job, f"The name of peer {peer} stays: Honcho cannot delete a peer.")

    def _clean_card(self, job: _Job, peer: str, must_go: Callable[[str], bool]) -> None:
        card, _ = job.gateway.profile(peer, 1)
        if (cleaned := [line for line in card if not must_go(line)]) != card:
            job.gateway.set_card(peer, cleaned)

    def _delete(self, job: _Job, must_go: Callable[[wire.Conclusion], bool], **filters: object) -> None:
        """List conclusions and delete those that must go, until a whole listing shows none."""
        deleted: set[str] = set()
        while True:
            found, is_whole = job.gateway.list_conclusions(**filters)
            going = {conclusion.id for conclusion in found if must_go(conclusion)}
            if is_whole and not going:
                break
            if not going or going & deleted:
                # The order stays queued, and is tried again.
                raise RemoteError(errors.REFUSED)
            for conclusion_id in going:
                job.gateway.delete_conclusion(job.row.about, conclusion_id)
            deleted |= going
        self._log.write("erased", session=job.session, conclusions=len(deleted))

    def _wait(self, job: _Job) -> None:
        pause = max(1.0, job.pause)
        self._reschedule(job, pause, min(_LONGEST_PAUSE, 1.5 * pause))

    def _reschedule(self, job: _Job, seconds: float, next_pause: float = 1) -> None:
        with self._store.writing() as db:
            detail = json.dumps(job.order | {"pause": next_pause})
            outbox.set_detail(db, job.row, outbox.QUEUED, detail, self._clock() + seconds)

    def _finish(self, job: _Job, remains: str = "") -> None:
        with self._store.writing() as db:
            outbox.remove(db, [job.row])
            if remains or job.session:
                erasures.report(db, job.row.place, remains)
            is_last, left = not outbox.counts(db).erasures, erasures.reports(db)
        if is_last and not job.order.get("replaced"):
            if len(left) > 2:
                left = [f"Something remains in {len(left)} places; /honcho-status lists them."]
            text = " ".join(["Honcho's deletions are done and checked.", *left])
            self._notices.show_once("erasure", str(job.row.id), text, "info" if left else "success")
