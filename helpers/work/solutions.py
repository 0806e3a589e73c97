"""Gives the solution of an error in a tool's result, and watches whether the next attempt works."""

import re
import secrets
from dataclasses import dataclass, field
from functools import lru_cache

from ..base import tokens
from ..base.data import names, word
from ..base.error_lines import Known, Output
from ..base.model import LESSON, Block, Entry, Item, Row
from ..base.prompts import phrase, template
from ..base.sanitising import neutralise
from ..entries.transaction import Transactions
from ..intake.caller import Caller
from . import sections
from .lesson_rating import read
from .pending import Pending

_MOST_GIVEN = 2
_STORE_WAIT = 0.5
_LONGEST_COMMAND = 2_000
# A command with this share of a failed one's words is another attempt at it.
_SAME_COMMAND = 0.75
_AROUND_COMMAND = re.compile(r"\bcd \S+|\d?>&?\s?\S+|\|\s*(?:head|tail|tee|grep)\b[^;&|]*|\s--?\w[\w-]*")

_known = lru_cache(maxsize=4_096)(Known)


@dataclass(slots=True)
class _Attempt:
    """The command that failed when a solution was given."""

    key: str
    error: Known
    command: set[str]
    #: The agent has done something else since.
    is_changed: bool = False
    has_missed: bool = False


@dataclass(slots=True)
class Watch:
    """What one agent has been given in one turn. It lives in memory only."""

    #: Names the turn, in which a lesson counts as used once.
    turn: str = field(default_factory=lambda: secrets.token_hex(4))
    #: The errors that had solutions when the store was last read. Until then it is None.
    errors: list[Known] | None = None
    given: set[str] = field(default_factory=set)
    attempts: list[_Attempt] = field(default_factory=list)

    def is_idle(self, output: str, has_failed: bool) -> bool:
        """Return whether a step needs no call of `after_step`. This never blocks."""
        if self.errors is None or self.attempts or has_failed:
            return False
        seen = Output(output if self.errors else "")
        return not any(error.may_be_in(seen) for error in self.errors)


def is_wanted(caller: Caller) -> bool:
    settings = caller.settings
    return settings.enabled and settings.mode == "auto" and settings.recall_tokens > 0


class Solutions:
    def __init__(self, transactions: Transactions, pending: Pending) -> None:
        self._transactions = transactions
        self._pending = pending

    def read(self, caller: Caller, watch: Watch) -> list[Entry]:
        """Return the lessons with an error that apply here, latest first, and tell the watch of them."""
        with self._transactions.reading(caller, _STORE_WAIT) as tx:
            rows = tx.select(LESSON, project=(tx.project, ""), archived=False)
        found = [row.entry for row in rows if word(row.entry, "error")]
        watch.errors = list(map(_error, found))
        return found

    def after_step(self, caller: Caller, watch: Watch, command: str, output: str, has_failed: bool) -> Block:
        """Return what is to stand beside a tool's result, and rate what was given earlier in the turn.

        It may wait for the store, and raise `StoreError`. A step without a command rates nothing.
        """
        if not is_wanted(caller) or watch.is_idle(output, has_failed):
            return Block()
        seen, words = Output(output), _words(command)
        self._rate(caller, watch, words, seen, has_failed)
        now = self._transactions.clock()
        found = [
            read(Row(entry), caller.settings, now)
            for entry in self.read(caller, watch)
            if entry.key not in watch.given and _error(entry).is_in(seen)
        ]
        found.sort(key=lambda lesson: (lesson.failures, lesson.is_system))
        block = Block()
        for lesson in found[:_MOST_GIVEN]:
            items = (
                *block.items,
                Item(lesson.entry, neutralise(sections.lesson_line(lesson)), "has the same error"),
            )
            lines = "\n".join(f"- {item.text}" for item in items)
            text = template("results", source=phrase("work.solved"), lines=lines)
            if (count := tokens.count(text)) <= caller.settings.recall_tokens:
                block = Block(text, count, items)
                watch.given.add(lesson.entry.key)
                watch.attempts += [_Attempt(lesson.entry.key, _error(lesson.entry), words)] if words else []
        return block

    def _rate(self, caller: Caller, watch: Watch, command: set[str], seen: Output, has_failed: bool) -> None:
        for attempt in list(watch.attempts) if command else ():
            is_retry = len(attempt.command & command) >= _SAME_COMMAND * len(attempt.command)
            attempt.is_changed |= command != attempt.command
            if is_retry and attempt.error.is_in(seen):
                if not attempt.has_missed:
                    self._pending.add_attempt(caller, attempt.key, watch.turn, worked=False)
                attempt.has_missed = True
                # After a bare repeat the fix may still come. After a change, what works next is another fix.
                if attempt.is_changed:
                    watch.attempts.remove(attempt)
            elif is_retry and not has_failed:
                self._pending.add_attempt(caller, attempt.key, watch.turn, worked=True)
                watch.attempts.remove(attempt)


def _error(entry: Entry) -> Known:
    return _known(word(entry, "error"), tuple(names(entry, "varies")))


def _words(command: str) -> set[str]:
    """Return a command's programs and operands, without its options and the folders that they are in."""
    found = re.findall(r"[\w./\\-]+", _AROUND_COMMAND.sub(" ", command[:_LONGEST_COMMAND]))
    return {re.split(r"[/\\]", each)[-1].rstrip("0123456789.") for each in found} - {""}
