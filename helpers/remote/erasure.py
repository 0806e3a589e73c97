"""Carries out the outbox's erasures in Honcho, and reports what Honcho could not delete.

What Honcho concluded is erased by where it came from. A session's own conclusions go with the session.
What Honcho drew across sessions, and the card, name no source, so all of it that is new enough goes.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..base import tokens
from ..base.model import DAY
from ..base.text import counted
from ..store import cursors, erasures, forgotten, outbox
from . import errors, profiles, rewriting, wire
from .errors import RemoteError
from .job import SETTLE, Job

# A rewrite waits this long for further forgets in its session.
_GATHER = 5.0
_MOST_GATHERED = 1_000
# The pause between checks grows by half each time, so these are reached after 30 seconds and 15 minutes.
_PATIENT_PAUSE = 10.0
_LONGEST_PAUSE = 300.0
# The filter for conclusions that Honcho drew from other conclusions, which may come from any session.
_INFERRED = {"NOT": [{"level": "explicit"}]}


class Erasure(Job):
    """One turn of an order to delete something in Honcho."""

    @cached_property
    def order(self) -> dict[str, Any]:
        return dict(json.loads(self.head.detail))

    @property
    def session(self) -> str:
        """Return the session to rewrite. 0.2.0 queued some orders outside their session's lane."""
        return str(self.order.get("session", self.head.session))

    @property
    def pause(self) -> float:
        return float(self.order.get("pause", 0))

    def run(self) -> bool:
        """Take the order one step further."""
        if self.session:
            self._erase_messages()
        elif "person" in self.order:
            self._erase_person()
        else:
            self._erase_conclusions()
        return True

    def _erase_messages(self) -> None:
        if self._merge_later_orders():
            return
        gateway = self.link.writer()
        holding = rewriting.HoldingSession(gateway, self.session, self.settings.agent_peer)
        token = f"{self.store.identity(self.clock()).origin} {self.head.id}"
        if not holding.owner:
            holding.claim(token)
        setup = gateway.session_setup(self.session)
        rewrite = rewriting.Rewrite(self.store, replace(self.head.place, session=self.session), holding)
        if setup is None and rewrite.present:
            if holding.owner == token:
                rewrite.save_latecomers()
            self._await_deletion(rewrite)
        elif holding.owner != token and self.pause >= _LONGEST_PAUSE:
            # The machine that began has stopped, or its order was lost.
            holding.claim(token)
            self._reschedule(0)
        elif holding.owner != token or (rewrite.must_delete and self._is_reasoning()):
            self._wait()
        elif rewrite.must_delete:
            self._reschedule(SETTLE)
            rewrite.delete(setup or {})
            self._reschedule(0)
        elif rewrite.missing:
            self._restore(rewrite)
        else:
            if times := holding.noted("since"):
                self._delete_inferences(min(times))
            with self.store.writing() as db:
                rewriting.reconcile(db, self.head.place, rewrite.present, resend="resend" in self.order)
                if holding.copies and rewrite.present:
                    # Nobody else announces what was put back, and this machine too may lack some of it.
                    cursors.note_upload(db, self.link.place, self.session, rewrite.present[-1].entry_key)
                    cursors.mark(db, self.link.place, {self.session: cursors.WANTED})
            holding.release()
            self._finish()

    def _merge_later_orders(self) -> bool:
        """Take over the later orders for the session. Return whether to wait for more of them."""
        with self.store.writing() as db:
            waiting = outbox.waiting_in(db, self.head.lane, _MOST_GATHERED)
            later = [row for row in waiting if not row.key and row.id != self.head.id]
            if self.pause and not later:
                return False
            outbox.remove(db, later)
            self.order.pop("stuck", None)
            if any("resend" in json.loads(row.detail) for row in later):
                self.order["resend"] = True
            due = max([self.clock() + _GATHER, *(row.due for row in later)])
            outbox.update(db, [self.head], detail=json.dumps(self.order | {"pause": 1}), due=due)
        return True

    def _is_reasoning(self) -> bool:
        """Return whether to wait: a conclusion that is written during a deletion makes that fail.

        Work that has not begun within half a minute is waiting for more messages.
        """
        _, waiting, running = self.link.writer().queue_status(self.session) if self.session else (0, 0, 0)
        if self.pause < _PATIENT_PAUSE:
            return bool(waiting or running or self.link.writer().queue_status()[2])
        return bool(running) and self.pause < _LONGEST_PAUSE

    def _restore(self, rewrite: rewriting.Rewrite) -> None:
        """Put the kept messages back. The monthly cap does not hold this up, as they would be missing."""
        self._reschedule(SETTLE)
        for batch in rewrite.restore():
            size = sum(tokens.count(each.text) for each in batch if wire.WITHHELD not in each.metadata)
            self.store.write(self._charge, size)
            self.log.write("restored", session=self.session, messages=len(batch), tokens=size)
            self._reschedule(SETTLE)
        self._reschedule(0)

    def _await_deletion(self, rewrite: rewriting.Rewrite) -> None:
        """Wait for Honcho to delete the session. If it is stuck, delete its conclusions and report it."""
        if self.pause >= _LONGEST_PAUSE and not self.order.get("stuck"):
            self._delete(lambda found: True, session_id=self.session)
            if rewrite.tainted:
                self._delete_inferences(min(each.time for each in rewrite.tainted))
            text = (
                f"Honcho has not finished deleting session {self.session}, which still holds forgotten "
                "messages. Nothing is lost: its other messages are saved, and new ones wait here. If it "
                "stays so, the server's operator must mark the session active, and it is then tried again."
            )
            self.store.write(erasures.report, self.head.place, text)
            self.notices.show_once("erasure", f"stuck {self.session}", text)
            self.order["stuck"] = True
        self._wait()

    def _erase_conclusions(self) -> None:
        """Delete notes' copies or picked conclusions and, with "since", what Honcho drew from them."""
        # 0.2.0 ordered a search for words, which deleting the inferences replaces.
        since = 0 if "words" in self.order else self.order.get("since")
        if since is not None and self._is_reasoning():
            self._wait()
            return
        marks = set(self.order.get("notes", ()))
        self._delete(lambda found: forgotten.note_mark(found.text) in marks, observed_id=self.head.about)
        if not self.order.get("replaced"):
            self._clean_card(self.head.about, lambda line: forgotten.note_mark(line) in marks)
        if since is not None:
            self._delete_inferences(since)
        self._finish()

    def _delete_inferences(self, since: float) -> None:
        """Delete what Honcho may have drawn across sessions from something that was said at `since`."""
        for peer in [self.head.about, *([self.settings.agent_peer] if self.settings.observe_agent else [])]:
            # The server's clock dates a conclusion, and may be behind this machine's.
            self._delete(lambda found: found.time >= since - DAY, observed_id=peer, **_INFERRED)
            older = self.store.read(profiles.card_before, self.link.place, peer, since)
            self._clean_card(peer, lambda line, older=older: forgotten.note_mark(line) not in older)  # type: ignore[misc]

    def _erase_person(self) -> None:
        """Delete what belongs to no session, unless other machines or tools have sessions with the peer."""
        peer = self.head.about
        with self.store.reading() as db:
            must_wait = erasures.is_under_way(db, self.link.place, peer, before=self.head.id)
            begun_since = outbox.sessions_after(db, self.head)
            # Honcho still lists a session whose deletion is stuck.
            going = {row.session for row in outbox.orders(db) if row.destination == self.head.destination}
        if must_wait:
            self._wait()
        elif sessions := set(self.link.writer().sessions_of(peer)) - begun_since - going:
            left = counted(len(self.link.writer().conclusions(observed_id=peer)), "conclusion")
            self._finish(
                f"Peer {peer} keeps {counted(len(sessions), 'session')} that other machines or tools "
                f"wrote to, and {left}. Forget them where they were made.",
            )
        else:
            self._delete(lambda found: found.session not in begun_since, observed_id=peer)
            self._clean_card(peer, lambda line: True)
            self._finish(f"The name of peer {peer} stays: Honcho cannot delete a peer.")

    def _clean_card(self, peer: str, must_go: Callable[[str], bool]) -> None:
        card, _ = self.link.writer().profile(peer, 1)
        if (cleaned := [line for line in card if not must_go(line)]) != card:
            self.link.writer().set_card(peer, cleaned)

    def _delete(self, must_go: Callable[[wire.Conclusion], bool], **filters: object) -> None:
        """List conclusions and delete those that must go, until a whole listing shows none."""
        deleted: set[str] = set()
        while True:
            found, is_whole = self.link.writer().list_conclusions(**filters)
            going = {conclusion.id for conclusion in found if must_go(conclusion)}
            if is_whole and not going:
                break
            if not going or going & deleted:
                # The order stays queued, and is tried again.
                raise RemoteError(errors.REFUSED)
            for conclusion_id in going:
                self.link.writer().delete_conclusion(self.head.about, conclusion_id)
            deleted |= going
        self.log.write("erased", session=self.session, conclusions=len(deleted))

    def _wait(self) -> None:
        pause = max(1.0, self.pause)
        self._reschedule(pause, min(_LONGEST_PAUSE, 1.5 * pause))

    def _reschedule(self, seconds: float, next_pause: float = 1) -> None:
        detail = json.dumps(self.order | {"pause": next_pause})
        self.store.write(outbox.update, [self.head], detail=detail, due=self.clock() + seconds)

    def _finish(self, remains: str = "") -> None:
        with self.store.writing() as db:
            outbox.remove(db, [self.head])
            if remains or self.session:
                erasures.report(db, self.head.place, remains)
            is_last, left = not outbox.counts(db).erasures, erasures.reports(db)
        if is_last and not self.order.get("replaced"):
            if len(left) > 2:
                left = [f"Something remains in {len(left)} places; /honcho-status lists them."]
            text = " ".join(["Honcho's deletions are done and checked.", *left])
            self.notices.show_once("erasure", str(self.head.id), text, "info" if left else "success")
