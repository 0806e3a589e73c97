"""Finds the steps that were taken for stored messages, and redacts and cuts them for a write-up.

A step is read only if the request that it was taken for is stored, word for word. So what keeps a message
out of memory, or takes it out, does the same for its steps.
"""

import re
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base.model import MESSAGE, USER, Entry
from ..base.step import Prompt, Step, looks_failed
from ..base.text import one_line, preview
from ..intake import intake
from ..intake.caller import Caller
from ..intake.redaction import PatternTooSlow, split_private
from ..intake.told_secrets import ToldSecrets
from ..settings.source import SettingsSource
from ..store import forgotten, queries, state
from ..store.store import Store

#: Returns the prompts and steps of a chat, given the host's usr/ and the paths that are known for it.
Read = Callable[[Path | None, str, Sequence[str]], Sequence[Prompt | Step]]

#: So many steps are work, even if none fails.
_WORK = 4
_MOST_HEARD, _LONGEST_HEARD = 1_000, 50_000
_COMPARED = 4_000
# The characters of a command and of its output: with an error, on the way to a fix, and otherwise.
_FAILING, _FIXING, _OTHER = (300, 1_000), (500, 250), (160, 160)
_STEPS_TO_FIX, _LONGEST_LINE, _LINE_COST = 8, 300, 60
_SHELL = re.compile(r"(?i)bash|shell|exec|command|terminal")
_NO_WORK = re.compile(r"(?i)honcho_|^memory(?:_|$)|todo|update_plan|^task|^agent$")
_SIGN_OF_ERROR = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )(?:error|fail)|fatal|exception|panic|denied|refused|reject|invalid|unable to"
    r"|not found|no such|cannot|can't|could not|couldn't|unknown|unrecognized|missing|timed out|usage:"
)
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True, slots=True)
class Turn:
    """A stored request, its answer if one is stored, and the steps between them."""

    messages: Sequence[Entry]
    steps: Sequence[Step]


@dataclass(eq=False)
class Steps:
    """Supplies a write-up with the agent's commands and their output."""

    _store: Store
    _source: SettingsSource
    _read: Read
    _clock: Callable[[], float] = time.time
    _told: ToldSecrets = field(default_factory=ToldSecrets)
    _heard: deque[Step] = field(default_factory=lambda: deque(maxlen=_MOST_HEARD))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def note(self, caller: Caller, path: str) -> None:
        """Keep where the transcript of the caller's chat lies on this machine."""
        if path and not caller.private:
            self._store.write(state.add_transcript, caller.scope.chat, path)

    def record(self, caller: Caller, step: Step) -> None:
        """Hold a step in memory, in case that its chat has no transcript that can be read."""
        if not (caller.private or caller.withheld) and len(step.command + step.output) < _LONGEST_HEARD:
            with self._lock:
                self._heard.append(replace(step, chat=caller.scope.chat, time=step.time or self._clock()))

    def of(self, messages: Sequence[Entry], room: int) -> dict[str, Turn]:
        """Return the turns that end with these messages of one chat, by that key, if they show any work.

        The steps of each are cut to about `room` characters.
        """
        turns = self._turns(messages)
        every = [step for turn in turns for step in turn.steps]
        if len(every) < _WORK and not any(_errors(every)):
            return {}
        is_forgotten = self._store.read(forgotten.words_filter, forgotten.speaker(messages[0].scope.person))
        shown, lengths, used = dict[str, Turn](), iter(_lengths(every)), ToldSecrets()
        for turn in turns:
            caller, own = intake.maker_of(turn.messages[0], self._source), [next(lengths) for _ in turn.steps]
            steps = [
                _cut(clean, *length)
                for step, length in _within(list(zip(turn.steps, own, strict=True)), room)
                if (clean := self._redacted(caller, step, used))
                and not is_forgotten(f"{clean.command}\n{clean.output}", turn.messages[0].time)
            ]
            shown |= {turn.messages[-1].key: replace(turn, steps=steps)} if steps else {}
        return shown

    def show_a_fix(self, messages: Sequence[Entry]) -> bool:
        """Return whether a step for these messages of one chat has failed, and a later one has not."""
        steps = [step for turn in self._turns(messages) for step in turn.steps]
        last = max((at for at, step in enumerate(steps) if not step.failed), default=0)
        return any(_errors(steps)[:last])

    def _turns(self, messages: Sequence[Entry]) -> list[Turn]:
        if not (messages and (chat := messages[0].scope.chat)):
            return []
        paths = self._store.read(state.transcripts_of, chat)
        kept = self._read(self._source.usr, chat, paths)
        with self._lock:
            heard = [step for step in self._heard if step.chat == chat]
        is_kept = any(isinstance(each, Step) for each in kept)
        if not (heard or is_kept):
            return []
        stored = self._store.read(_stored, chat)
        found = self._by_words(stored, kept) if is_kept and stored else _by_time(stored, heard)
        wanted, turns = {message.key for message in messages}, []
        for at, steps in sorted(found.items()):
            own = [stored[at], *(each for each in stored[at + 1 : at + 2] if each.role != USER)]
            if own[-1].key in wanted and len({each.scope for each in own}) == 1:
                turns.append(Turn(own, [_judged(step) for step in steps if not _NO_WORK.search(step.tool)]))
        return turns

    def _by_words(self, stored: Sequence[Entry], kept: Sequence[Prompt | Step]) -> dict[int, list[Step]]:
        """Return the steps by the position of their request. Of equal requests the nearest in time counts."""
        caller = intake.maker_of(stored[0], self._source)
        prompts: dict[str, list[tuple[float, list[Step]]]] = {}
        steps: list[Step] = []
        for each in kept:
            if isinstance(each, Step):
                steps.append(each)
                continue
            # From here on, any command may hold what was said in private.
            if split_private(each.text)[1]:
                break
            words = self._told.hide(caller.scope.chat, each.text, intake.clean(caller, each.text))
            prompts.setdefault(_start(words), []).append((each.time or 0, steps := []))
        found = {}
        for at, message in enumerate(stored):
            if message.role == USER and (equal := prompts.get(_start(message.text))):
                equal.remove(nearest := min(equal, key=lambda each: abs(each[0] - message.time)))
                found[at] = nearest[1]
        return found

    def _redacted(self, caller: Caller, step: Step, used: ToldSecrets) -> Step | None:
        """Return the step without secrets. An error may repeat one that a step has `used`, with no label."""
        try:
            command, output = (
                self._told.hide(step.chat, "", used.hide(step.chat, text, intake.clean(caller, text)))
                for text in (_ESCAPE.sub("", step.command), _ESCAPE.sub("", step.output))
            )
        except PatternTooSlow:
            return None
        return replace(step, command=command, output=output)


def _stored(db: sqlite3.Connection, chat: str) -> list[Entry]:
    if forgotten.has(db, forgotten.private_mark(chat)):
        return []
    return queries.select(db, queries.EVERYONE, chat=chat, kind=MESSAGE, order="latest")[::-1]


def _by_time(stored: Sequence[Entry], heard: Sequence[Step]) -> dict[int, list[Step]]:
    found: dict[int, list[Step]] = {}
    for step in heard:
        at = max((at for at, each in enumerate(stored) if each.time <= (step.time or 0)), default=None)
        if at is not None and stored[at].role == USER:
            found.setdefault(at, []).append(step)
    return found


def _start(text: str) -> str:
    return one_line(text[: 2 * _COMPARED])[:_COMPARED]


def _judged(step: Step) -> Step:
    """Return the step with what its output adds to its status. None stands for one that may have failed."""
    if step.failed or not _SHELL.search(step.tool):
        return replace(step, failed=bool(step.failed))
    if step.failed is None:
        return replace(step, failed=looks_failed(step.output) or None)
    # A pipe hides a command's status.
    return replace(step, failed=None if looks_failed(step.output) else False)


def _errors(steps: Sequence[Step]) -> list[bool]:
    """Return for each step whether it may have failed: it says so, or was run again to another end."""
    last = {step.command: step.output for step in steps}
    return [
        bool(_SIGN_OF_ERROR.search(step.output[-_COMPARED:]) or last[step.command] != step.output)
        if step.failed is None
        else step.failed
        for step in steps
    ]


def _lengths(steps: Sequence[Step]) -> Iterator[tuple[int, int]]:
    since, failing = _STEPS_TO_FIX, set[str]()
    for step, has_error in zip(steps, _errors(steps), strict=True):
        since = 0 if has_error else since + 1
        failing |= {step.command} if has_error else set()
        is_fixing = since <= _STEPS_TO_FIX or step.command in failing
        yield _FAILING if has_error else _FIXING if is_fixing else _OTHER


def _within(steps: list[tuple[Step, tuple[int, int]]], room: int) -> list[tuple[Step, tuple[int, int]]]:
    """Return the steps that fit. The latest of those about errors go first, as they show what worked."""
    taken = []
    for at in sorted(range(len(steps)), key=lambda at: (steps[at][1] == _OTHER, -at)):
        step, (command, output) = steps[at]
        if (room := room - min(command, len(step.command)) - min(output, len(step.output)) - _LINE_COST) < 0:
            break
        taken.append(at)
    return [steps[at] for at in sorted(taken)]


def _cut(step: Step, command: int, output: int) -> Step:
    """Return the step with whole lines of its output: those that tell of errors first, then the last ones."""
    lines = [preview(line, min(output, _LONGEST_LINE)) for line in step.output.splitlines() if line.strip()]
    signs = [at for at, line in enumerate(lines) if step.failed is not False and _SIGN_OF_ERROR.search(line)]
    taken: list[int] = []
    for at in dict.fromkeys([*signs[-1:], *signs[:2], *signs[:-4:-1], *reversed(range(len(lines)))]):
        if (output := output - len(lines[at])) < 0:
            break
        taken.append(at)
    shown = (lines[at] if at - 1 in taken or not at else f"…\n{lines[at]}" for at in sorted(taken))
    return replace(step, command=preview(step.command, command), output="\n".join(shown))
