"""Drives the whole core against a simple model, through crashes, torn files, clock jumps and a faulty Honcho.

SIMULATION_MINUTES=60 goes on with new seeds for that long.
"""

import json
import os
import random
import shutil
import time
from itertools import count

import pytest

from honcho_memory.helpers.store import salvage
from support.fake_honcho import FakeHoncho
from support.rig import Rig

STEPS = 40
YEARS = 5 * 365 * 86_400


class Crash(BaseException):
    pass


class Simulation:
    """Each text is one word that stands nowhere else."""

    def __init__(self, rig, honcho, seed):
        self.rig, self.honcho, self.chance = rig, honcho, random.Random(seed)
        self.words = (f"w{number}qz" for number in count())
        #: What memory must hold; what must be in no file; what Honcho is owed; each snapshot's texts.
        self.held, self.gone, self.owed, self.snapshots = set(), set(), set(), {}
        self.edits, self.imports, self.ahead = {}, [], 0
        # tests/sync has the simulation of several machines.
        rig.connect(honcho, retention_days=400, sync=False)
        rig.memory.upkeep.run_now()

    def record(self):
        self.rig.say(text := next(self.words), f"c{self.chance.randrange(3)}")
        self.held.add(text)
        self.owed.add(text)

    def note(self):
        self.rig.memory.remember(self.rig.caller(), text := next(self.words))
        self.held.add(text)

    def take(self):
        # To a clock that is years ahead, an earlier file holds only what has expired.
        if self.imports and not self.ahead and self.chance.random() < 0.5:
            path, texts = self.chance.choice(self.imports)
        else:
            texts = [next(self.words) for _ in range(3)]
            path = self.rig.root / f"{texts[0]}.jsonl"
            lines = ({"chat": "old", "role": "user", "text": text, "time": self.rig.now} for text in texts)
            path.write_text("\n".join(map(json.dumps, lines)))
            self.imports.append((path, texts))
        self.rig.take(path)
        self.held |= set(texts) - self.gone

    def edit(self):
        if old := self._pick():
            self.rig.memory.edits.reword(self.rig.caller(), self._key(old), new := next(self.words))
            self.edits[old] = new
            self.held.add(new)
            self._lose(old)

    def forget(self):
        if text := self._pick():
            self.rig.forget("entry", self._key(text))
            self._lose(text)

    def forget_and_die(self):
        """After the commit, before the files are cleared."""
        if text := self._pick():
            key = self._key(text)
            with pytest.MonkeyPatch.context() as patch, pytest.raises(Crash):
                patch.setattr(self.rig.memory.store, "scrub", _crash) or self.rig.forget("entry", key)
            self.crash()
            self._lose(text)

    def snapshot(self):
        self.snapshots[self.rig.memory.backups.make().name] = set(self.held)

    def restore(self):
        names = [each.name for each in self.rig.memory.backups.listed() if each.name in self.snapshots]
        if names:
            said = self.rig.memory.backups.restore(name := self.chance.choice(names))
            self.snapshots[said.split()[-1].rstrip(".")] = self.held
            self.held = set(map(self._latest, self.snapshots[name])) - self.gone

    def deliver(self):
        faults = [None, None, 503, 402, "lose-reply", "drop", "html", (429, 5), "cold"]
        self.honcho.fail_uploads(*self.chance.choices(faults, k=3))
        self.rig.sync(self.chance.choice([0, 30, 400]))

    def crash(self):
        with (self.rig.data / "spill.jsonl").open("ab") as file:
            file.write(b'\n{"key": "torn')
        self.rig.restart()
        self.rig.memory.upkeep.run_now()

    def tear(self):
        """Once the housework has had its turn, as the manual says."""
        self.rig.memory.upkeep.run_now()
        self.record()
        data = (path := self.rig.data / "memory.db").read_bytes()
        at = self.chance.randrange(len(data) // 4096) * 4096
        torn = [b"", data[:at], bytes(32) + data[32:], data[:at] + b"\xff" * 4096 + data[at + 4096 :]]
        path.write_bytes(self.chance.choice(torn))
        self.rig.memory.store.mend(thorough=True)
        # The user is asked to delete it.
        for kept in salvage.unused_stores(self.rig.data):
            kept.unlink()

    def jump(self):
        self.rig.pause(-self.ahead if self.ahead else YEARS)
        self.ahead = 0 if self.ahead else YEARS
        self.rig.memory.upkeep.run_now()

    def check(self):
        assert sorted(self.rig.texts()) == sorted(self.held)

    def finish(self):
        self.honcho.mend()
        self.rig.memory.retry()
        assert self.rig.sync(10_000).waiting == 0
        sent = [text for session in self.honcho.sessions() for text in self.honcho.texts(session)]
        concluded = self.honcho.conclusions()
        assert len(sent + concluded) == len({*sent, *concluded})
        assert self.owed <= set(sent)
        assert self.gone.isdisjoint(concluded)
        assert not any(map(self.rig.holds_bytes, self.gone))
        found = (self.rig.memory.reader.search(self.rig.caller(), text, 1, patience=0) for text in self.held)
        assert all(each.items for each in found)

    def _pick(self):
        return self.chance.choice(sorted(self.held)) if self.held else None

    def _key(self, text):
        return self.rig.rows(f"SELECT key FROM entries WHERE text = '{text}'")[0]

    def _latest(self, text):
        return self._latest(self.edits[text]) if text in self.edits else text

    def _lose(self, text):
        self.held.remove(text)
        self.owed.discard(text)
        self.gone.add(text)
        for name, texts in self.snapshots.items():
            self.snapshots[name] = set(map(self._latest, texts)) - self.gone
        assert not self.rig.holds_bytes(text)


def _crash():
    raise Crash


WEIGHTS = {"record": 5, "note": 2, "take": 1, "edit": 2, "forget": 2, "forget_and_die": 1, "snapshot": 2}
WEIGHTS |= {"restore": 1, "deliver": 3, "crash": 1, "tear": 2, "jump": 1}


def simulate(folder, seed):
    with FakeHoncho() as honcho, Rig(folder) as rig:
        simulation, done = Simulation(rig, honcho, seed), []
        try:
            for name in simulation.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
                done.append(name)
                rig.pause(1)
                getattr(simulation, name)()
                simulation.check()
            simulation.finish()
        except BaseException as error:
            error.add_note(f"seed {seed}: {' '.join(done)}")
            raise
    shutil.rmtree(folder)


@pytest.mark.parametrize("seed", [*range(6), 785_171_033, 332_981_713])
def test_nothing_is_lost_doubled_or_brought_back(tmp_path, seed):
    simulate(tmp_path / "a0", seed)


@pytest.mark.skipif("SIMULATION_MINUTES" not in os.environ, reason="SIMULATION_MINUTES is not set")
def test_at_length(tmp_path):
    end, first = time.monotonic() + 60 * float(os.environ["SIMULATION_MINUTES"]), random.randrange(10**9)
    for seed in count(first):
        simulate(tmp_path / "a0", seed)
        if time.monotonic() > end:
            break
    print(f"{seed - first + 1:,} seeds from {first}")
