"""Deletes from Honcho what can be deleted of forgotten entries, checks, and reports what remains.

Honcho deletes sessions and conclusions, but no single message. An order holds no text: the forgotten
messages are read back from the server, by key, to find the conclusions that were drawn from them.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..base import tokens
from ..base.eventlog import EventLog
from ..base.notices import Notices
from ..base.text import counted, digest
from ..settings.resolve import Settings
from ..store import forgotten, inventory, outbox, state
from ..store.outbox import Row
from ..store.store import Store
from ..store.terms import words
from . import errors, rewriting, wire
from .backlog import dollars
from .errors import RemoteError
from .links import Link

if TYPE_CHECKING:
    from .gateway import Gateway

_REMAINS = "remains:"
_LONGEST_PAUSE = 300.0
# Work that is still waiting by then is waiting for more messages.
_PAUSE_FOR_REASONING = 5.0


@dataclass(frozen=True, slots=True)
class Traces:
    """The words of the forgotten messages of a session, and of those that stay."""

    gone_messages: int
    kept_messages: int
    gone: frozenset[str]
    kept: frozenset[str]
    #: Peers' names, which conclusions repeat whatever they are about.
    names: frozenset[str]
    #: What uploading the kept messages again would take; None if another tool wrote any of them.
    kept_tokens: int | None = None

    def only_source_of(self, text: str) -> bool:
        """For a text drawn from this session: whether it says something that only they said."""
        return not (self.gone - self.kept - self.names).isdisjoint(words(text))

    def main_source_of(self, text: str) -> bool:
        """For a text of unknown origin: whether at least half of it is theirs."""
        own = set(words(text)) - self.names
        shared = len(own & self.gone)
        return self.only_source_of(text) and shared >= min(2, len(own)) and 2 * shared >= len(own)


class Erasure:
    def __init__(self, store: Store, notices: Notices, log: EventLog, clock: Callable[[], float]) -> None:
        self._store = store
        self._notices = notices
        self._log = log
        self._clock = clock

    def erase(self, row: Row, link: Link, settings: Settings) -> bool:
        order = json.loads(row.detail)
        if "rewrite" in order:
            self._rewrite(row, order, link.writer())
        elif "session" in order:
            self._erase_messages(row, order, link.writer(), settings)
        elif "notes" in order:
            marks = set(order["notes"])
            self._delete(link.writer(), row, lambda found: forgotten.note_mark(found.text) in marks)
            self._finish(row, None, quietly=order.get("replaced", False))
        elif self._must_wait(row):
            self._again(row, order, 0.2)
        elif "words" in order:
            self._erase_words(row, set(order["words"]), link.writer())
        else:
            self._erase_person(row, link.writer())
        return True

    def _erase_messages(
        self, row: Row, order: dict[str, object], gateway: "Gateway", settings: Settings
    ) -> None:
        session = str(order["session"])
        # Asked first: whatever Honcho concludes after this is caught by the next round.
        is_reasoning = bool(gateway.progress(session)[1])
        traces = trace(self._store, gateway, session, row.about, settings.agent_peer)
        gone, kept = traces.gone_messages, traces.kept_messages
        with self._store.reading() as db:
            notes = {forgotten.note_mark(text) for text in inventory.note_texts(db)}

        def is_drawn(found: wire.Conclusion) -> bool:
            if found.session:
                return found.session == session and (not kept or traces.only_source_of(found.text))
            return forgotten.note_mark(found.text) not in notes and traces.main_source_of(found.text)

        self._delete(gateway, row, is_drawn, session)
        # A card's line is "Label: fact", and the label is Honcho's own.
        self._clean_card(gateway, row, lambda line: traces.main_source_of(line.split(": ", 1)[-1]))

        if gone and not kept and row.action == outbox.ERASE:
            # A conclusion that is written meanwhile makes the deletion fail, and the session stays.
            if not is_reasoning or float(str(order.get("pause", 0))) > _PAUSE_FOR_REASONING:
                gateway.delete_session(session)
            # Honcho deletes in its own time; this lane's later messages wait until it has.
            self._again(row, order, 1.0)
        elif gone and is_reasoning and row.action == outbox.RECHECK:
            self._again(row, order, 30.0)
        elif gone:
            if is_reasoning:
                with self._store.writing() as db:
                    apart = replace(row.place, session=f"recheck:{session}")
                    outbox.queue_order(db, apart, outbox.RECHECK, {"session": session}, self._clock() + 30)
            report = (
                f"Session {session} keeps {counted(gone, 'forgotten message')}, and perhaps a summary of "
                f"them: Honcho deletes only whole sessions, and this one holds {counted(kept, 'other')}. "
                "They are filtered out of what is recalled."
            )
            if (size := traces.kept_tokens) is not None:
                cost = dollars(size * settings.price_per_million_tokens / 1e6)
                report += (
                    f" /honcho-sync rewrite {session}, or sync --rewrite {session}, uploads it anew without"
                    f" them: {size:,} tokens, about {cost}."
                )
            self._finish(row, report, session, can_rewrite=size is not None)
        else:
            with self._store.writing() as db:
                forgotten.remove(db, forgotten.session_mark(row.destination, session))
            self._finish(row, None, session)

    def _rewrite(self, row: Row, order: dict[str, object], gateway: "Gateway") -> None:
        """The kept messages are queued behind this order, which lasts until the session is gone."""
        messages = gateway.messages(row.session)
        with self._store.writing() as db:
            is_whole = rewriting.holds_all(db, messages)
            if is_whole and order["rewrite"] != "queued":
                rewriting.queue_again(db, row)
                outbox.set_detail(db, row, outbox.QUEUED, json.dumps(order := {"rewrite": "queued"}))
            if not messages:
                forgotten.remove(db, forgotten.session_mark(row.destination, row.session))
            elif not is_whole:
                rewriting.call_off(db, row, messages)
        if not messages:
            self._finish(row, None, row.session)
        elif is_whole:
            gateway.delete_session(row.session)
            self._again(row, order, 1.0)
        else:
            report = (
                f"Session {row.session} keeps its forgotten messages. It was not rewritten, as it holds"
                " others that this machine lacks. Sync, and ask again."
            )
            self._finish(row, report, row.session, can_rewrite=True)

    def _must_wait(self, row: Row) -> bool:
        """What belongs to no session is dealt with once the peer's sessions have been."""
        with self._store.reading() as db:
            return any(
                other.id < row.id
                and other.action == outbox.ERASE
                and other.about == row.about
                and outbox.lane_of(other) == replace(outbox.lane_of(row), session=other.session)
                for other in outbox.orders(db)
            )

    def _erase_words(self, row: Row, marks: set[str], gateway: "Gateway") -> None:
        """What other chats and machines caused in their sessions is not deleted, only kept out of recall."""
        with self._store.reading() as db:
            notes = set(inventory.note_texts(db))

        def holds(text: str) -> bool:
            return bool(marks) and marks <= set(forgotten.word_marks(text)) and text not in notes

        self._delete(gateway, row, lambda found: not found.session and holds(found.text))
        self._clean_card(gateway, row, holds)
        left = [found for found in gateway.conclusions(observed_id=row.about) if holds(found.text)]
        with self._store.writing() as db:
            forgotten.add(db, (forgotten.note_mark(found.text) for found in left))
        sessions = ", ".join(sorted({found.session for found in left}))
        report = (
            f"Honcho keeps {counted(len(left), 'conclusion')} with the forgotten words, drawn from other "
            f"messages in {sessions}. They are filtered out of what is recalled on this machine."
        )
        self._finish(row, report if left else None, label=digest(sessions))

    def _clean_card(self, gateway: "Gateway", row: Row, is_doomed: Callable[[str], bool]) -> None:
        card, _ = gateway.profile(row.about, 1)
        if (cleaned := [line for line in card if not is_doomed(line)]) != card:
            gateway.set_card(row.about, cleaned)

    def _erase_person(self, row: Row, gateway: "Gateway") -> None:
        """What belongs to no session goes too, unless another machine still has sessions with the peer."""
        with self._store.reading() as db:
            begun_since = outbox.sessions_after(db, row)
        if sessions := set(gateway.sessions_of(row.about)) - begun_since:
            left = counted(len(gateway.conclusions(observed_id=row.about)), "conclusion")
            self._finish(
                row,
                f"Peer {row.about} keeps {counted(len(sessions), 'session')} that other machines or tools "
                f"wrote to, its card, and {left}. Forget them where they were made.",
            )
        else:
            self._delete(gateway, row, lambda found: found.session not in begun_since)
            self._clean_card(gateway, row, lambda line: True)
            self._finish(row, f"The name of peer {row.about} stays: Honcho cannot delete a peer.")

    def _delete(
        self, gateway: "Gateway", row: Row, is_doomed: Callable[[wire.Conclusion], bool], session: str = ""
    ) -> None:
        """List and delete until a whole listing shows none."""
        deleted: set[str] = set()
        for filters in ({"observed_id": row.about}, *([{"session_id": session}] if session else [])):
            while True:
                found, is_whole = gateway.list_conclusions(**filters)
                doomed = {conclusion.id for conclusion in found if is_doomed(conclusion)}
                if is_whole and not doomed:
                    break
                if not doomed or doomed & deleted:
                    # The order stays queued, and is tried again.
                    raise RemoteError(errors.REFUSED)
                for conclusion_id in doomed:
                    gateway.delete_conclusion(row.about, conclusion_id)
                deleted |= doomed
        self._log.write("erased", session=session, conclusions=len(deleted))

    def _again(self, row: Row, order: dict[str, object], first_pause: float) -> None:
        pause = min(_LONGEST_PAUSE, 1.5 * float(str(order.get("pause", 0))) or first_pause)
        with self._store.writing() as db:
            outbox.set_detail(
                db, row, outbox.QUEUED, json.dumps(order | {"pause": pause}), self._clock() + pause
            )

    def _finish(
        self,
        row: Row,
        remains: str | None,
        session: str = "",
        *,
        label: str = "",
        quietly: bool = False,
        can_rewrite: bool = False,
    ) -> None:
        place = (
            f"{_remains_key(row.destination.url, row.destination.workspace, row.about)}{session or label}."
        )
        with self._store.writing() as db:
            outbox.remove(db, [row])
            if remains:
                state.put(db, place, {"text": remains, "session": session, "can_rewrite": can_rewrite})
            elif session:
                state.drop(db, place)
            is_last = not outbox.counts(db).erasures
            left = list(all_remains(db))
        if is_last and row.action == outbox.ERASE and not quietly:
            self._notices.trouble("erasure", str(row.id), _report(left), "info" if left else "success")


def trace(store: Store, gateway: "Gateway", session: str, about: str, agent: str) -> Traces:
    gone: list[wire.Message] = []
    kept: list[wire.Message] = []
    messages = gateway.messages(session)
    with store.reading() as db:
        for message in messages:
            (gone if forgotten.has(db, message.entry_key) else kept).append(message)
    # An answer that repeats a forgotten fact is no ground for keeping a conclusion about the person.
    theirs = [message for message in kept if message.peer == about]
    size = (
        sum(tokens.count(message.text) for message in kept) if all(message.key for message in kept) else None
    )
    return Traces(
        len(gone), len(kept), _words(gone), _words(theirs), frozenset(words(f"{about} {agent}")), size
    )


def all_remains(db: sqlite3.Connection) -> dict[str, str]:
    """What Honcho could not delete, in words, each with the session that it offers to rewrite."""
    return {
        each["text"]: each["session"] if each.get("can_rewrite") else "" for each in state.under(db, _REMAINS)
    }


def sessions_with_remains(db: sqlite3.Connection, link: Link, peer: str) -> list[str]:
    found = state.under(db, _remains_key(link.url, link.workspace, peer))
    return [item["session"] for item in found if item["session"]]


def _remains_key(url: str, workspace: str, peer: str) -> str:
    return f"{_REMAINS}{url} {workspace} {peer} "


def _words(messages: Iterable[wire.Message]) -> frozenset[str]:
    return frozenset(word for message in messages for word in words(message.text))


def _report(remains: Sequence[str]) -> str:
    done = "Honcho's deletions are done and checked."
    if len(remains) > 2:
        return f"{done} Something remains in {len(remains)} places; /honcho-status lists them."
    return " ".join([done, *remains])
