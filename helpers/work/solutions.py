"""Gives the solution of an error in a tool's result, and watches whether the next attempt works."""

import re
import secrets
from dataclasses import dataclass, field

from ..base import tokens
from ..base.error_lines import KnownError, Output, known
from ..base.model import Block, Entry
from ..base.prompts import phrase, results
from ..entries.transaction import Transactions
from ..intake.caller import Caller
from ..recall import render, solutions
from .pending import Pending

_STORE_WAIT = 0.5
_LONGEST_COMMAND = 2_000
# A command with this share of a failed one's words is another attempt at it.
_SAME_COMMAND = 0.75
_AROUND_COMMAND = re.compile(r"\bcd \S+|\d?>&?\s?\S+|\|\s*(?:head|tail|tee|grep)\b[^;&|]*|\s--?\w[\w-]*")


@dataclass(slots=True)
class _Attempt:
    """The command that failed when a solution was given."""

    key: str
    error: KnownError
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
    errors: list[KnownError] | None = None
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


@dataclass(frozen=True)
class Solutions:
    """Finds the solutions for a tool's result, and rates them by what happens next."""

    _transactions: Transactions
    _pending: Pending

    def read(self, caller: Caller, watch: Watch) -> list[Entry]:
        """Return the solutions in view, and tell the watch of their errors."""
        with self._transactions.reading(caller, _STORE_WAIT) as tx:
            found = solutions.every(tx.db, tx.view)
        watch.errors = list(map(known, found))
        return found

    def after_step(self, caller: Caller, watch: Watch, command: str, output: str, has_failed: bool) -> Block:
        """Return what is to stand beside a tool's result, and rate what was given earlier in the turn.

        It may wait for the store, and raise `StoreError`. A step without a command rates nothing.
        """
        if not is_wanted(caller) or watch.is_idle(output, has_failed):
            return Block()
        seen, words = Output(output), _words(command)
        self._rate(caller, watch, words, seen, has_failed)
        block, project = Block(), caller.scope.project
        for entry in solutions.for_errors(self.read(caller, watch), seen, project):
            if entry.key in watch.given:
                continue
            items = (*block.items, render.plain(solutions.item(entry, project, solutions.SAME_ERROR)))
            text = results(phrase("work.solved"), (f"- {item.text}" for item in items))
            if (count := tokens.count(text)) <= caller.settings.recall_tokens:
                block = Block(text, count, items)
                watch.given.add(entry.key)
                # How another project's fix fares here says nothing about it.
                if words and entry.scope.project in ("", project):
                    watch.attempts.append(_Attempt(entry.key, known(entry), words))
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


def _words(command: str) -> set[str]:
    """Return a command's programs and operands, without its options and the folders that they are in."""
    found = re.findall(r"[\w./\\-]+", _AROUND_COMMAND.sub(" ", command[:_LONGEST_COMMAND]))
    return {re.split(r"[/\\]", each)[-1].rstrip("0123456789.") for each in found} - {""}
