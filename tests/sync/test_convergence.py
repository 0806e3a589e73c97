"""Three machines, random changes, lost replies, crashes and wrong clocks: all end the same.

SYNC_SEEDS=200 runs more seeds.
"""

import os
import random
from collections import Counter
from itertools import count

import pytest

from honcho_memory.helpers.work.handoff_text import Change, Step
from support.faults import LOG
from support.rig import in_step

STEPS = 45
#: The last two reach rare orders: a stand-in for an entry's new words, and a mark on a forgotten message.
SEEDS = sorted({*range(int(os.environ.get("SYNC_SEEDS", "4"))), 44, 115})
FAULTS = [None] * 6 + ["lose-reply", "lose-reply", "drop", "html", 503, (429, 2)]


class Crash(BaseException):
    pass


class World:
    """Each text holds one word that stands nowhere else."""

    def __init__(self, server, machines, seed):
        self.server, self.machines, self.chance = server, machines, random.Random(seed)
        self.words = (f"w{number}qz" for number in count())
        #: By key: the words that must be there, and how often a lesson was cited. Also what was forgotten.
        self.said, self.uses, self.gone = {}, Counter(), set()
        for machine in machines:
            machine.pause(self.chance.choice([0, -86_400 * 400, 86_400 * 30]))

    def say(self, at):
        text = f"I am allergic to {next(self.words)}." if self.chance.random() < 0.4 else next(self.words)
        entry = at.memory.record(at.caller(f"c{self.chance.randrange(3)}"), "user", text)
        self.said[entry.key] = {text}

    def note(self, at):
        old = self._pick(at, "note") if self.chance.random() < 0.4 else ""
        note = at.memory.remember(at.caller(), text := next(self.words), replaces=old).note
        self.said[note.key] = {text}

    def edit(self, at):
        if key := self._pick(at, "note"):
            at.memory.edits.reword(at.caller(), key, next(self.words))
            self.said.pop(key, None)

    def pin(self, at):
        if key := self._pick(at, "note"):
            at.memory.edits.pin(at.caller(), key, self.chance.random() < 0.7)

    def lesson(self, at):
        learned = at.memory.work.add_lesson(at.caller(project="site"), text := next(self.words))
        self.said[learned.lesson.entry.key] = {text}

    def cite(self, at):
        if lessons := at.memory.work.lessons(caller := at.caller(project="site")):
            lesson = self.chance.choice(lessons)
            answer = f"By [{lesson.id}] I did."
            at.memory.work.settle(
                at.memory.work.note_answer(caller, answer, "go", [lesson.id], next(self.words))
            )
            self.uses[lesson.entry.key] += 1

    def handoff(self, at):
        change = Change(next(self.words), tried=(Step("fail", text := next(self.words)),))
        if key := self._pick(at, "handoff"):
            at.memory.work.update_handoff(at.caller(), key, change)
        else:
            key = at.memory.work.begin_handoff(at.caller(), change)[0].id
        self.said.setdefault(key, set()).add(text)

    def forget(self, at):
        if key := self._pick(at, self.chance.choice(["message", "note", "lesson", "handoff"])):
            at.forget("entry", key)
            self.gone.add(key)

    def sync(self, at):
        faults = self.chance.choices(FAULTS, k=8)
        self.server.fault = lambda request: faults.pop() if faults else None
        at.sync(self.chance.choice([0, 30]))
        self.server.mend()

    def crash(self, at):
        """Before one of the sync's writes to the store."""
        store, left = at.memory._store, iter(range(self.chance.randrange(12)))
        writing = store.writing

        def dying(*arguments):
            if next(left, None) is None:
                raise Crash
            return writing(*arguments)

        store.writing = dying
        try:
            at.sync(0)
        except Crash:
            pass
        finally:
            at.restart()

    def finish(self):
        for machine in self.machines:
            machine.sync_in_real_time() if machine.is_on_real_server else machine.sync()
        in_step(*self.machines)
        first = self.machines[0]
        held = {row[0]: row for row in first.everything()}
        assert self.gone.isdisjoint(held)
        for key in self.said.keys() - self.gone:
            assert all(text in held[key][-2] for text in self.said[key])
        assert all(held[key][-1]["uses"] == uses for key, uses in self.uses.items() if key not in self.gone)
        ids = [lesson.id for lesson in first.memory.work.lessons(first.caller(project="site"))]
        assert len(ids) == len(set(ids))
        assert self.gone.isdisjoint(
            message["metadata"].get("hm_entry") for message in self.server.messages(LOG)
        )

    def _pick(self, at, kind):
        keys = at.rows(f"SELECT key FROM entries WHERE kind = '{kind}' AND NOT archived ORDER BY text")
        return self.chance.choice(keys) if keys else ""


WEIGHTS = {"say": 3, "note": 3, "edit": 3, "pin": 1, "lesson": 2, "cite": 3, "handoff": 3, "forget": 2}
WEIGHTS |= {"sync": 9, "crash": 3}


@pytest.fixture
def server(any_honcho):
    return any_honcho


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_end_the_same_and_so_does_a_fourth(server, join, seed):
    world = World(server, [join(), join(), join()], seed)
    for name in world.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
        at = world.chance.choice(world.machines)
        print(name, at.root.name)
        at.pause(1)
        getattr(world, name)(at)
    world.finish()
    in_step(join(), world.machines[0])
