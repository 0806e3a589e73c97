"""Three machines, with changes, forgets, restores, new addresses, outages, crashes and wrong clocks.

All must end the same, without what was forgotten and with everything else.
SYNC_SEEDS=500 runs the first 500 seeds, and SYNC_SEEDS=100-200 those.
A seed plays the same each time under the same PYTHONHASHSEED, which decides the order of sets.
"""

import os
import random
import re
import secrets
import sqlite3
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count

import pytest

from honcho_memory.helpers.base.model import edited_stem
from honcho_memory.helpers.services.forgetting import Target
from honcho_memory.helpers.store import outbox
from honcho_memory.helpers.store.scope import SET_ASIDE
from honcho_memory.helpers.work.handoffs import Change, Step
from support.fake_honcho import FakeHoncho
from support.faults import LOG, answer_in_process

STEPS = 45
#: In seed 26 a machine puts back, in a rewrite, messages that it has never taken in.
#: In seed 43 a restore takes a note and keeps its message.
SEEDS = [0, 1, 2, 3, 26, 43]
if "SYNC_SEEDS" in os.environ:
    SEEDS = range(*map(int, os.environ["SYNC_SEEDS"].split("-")))
FAULTS = [None] * 6 + ["lose-reply", "lose-reply", "drop", "html", 503, (429, 2)]
#: Neighbours share all words but one, which stands for the thing and for nothing else.
STATEMENTS = ["I am allergic to {}.", "My car insurance is with {}.", "My house insurance is with {}."]
WORD = re.compile(r"w\d+qz")


class Crash(BaseException):
    pass


@dataclass
class Said:
    """An entry that the model expects, with the words that it must hold."""

    words: set[str]
    #: The key of the answer that echoes it.
    echo: str = ""


class World:
    def __init__(self, server, machines, seed):
        self.server, self.machines, self.chance = server, machines, random.Random(seed)
        self.words = (f"w{number}qz" for number in count())
        #: By key: what must stay, and how often a lesson was cited.
        self.said, self.uses = {}, Counter()
        #: The keys and the words that were forgotten, and the keys that a restore changed on one machine.
        self.gone, self.gone_words, self.reverted = set(), set(), set()
        #: By a message's stem: the words forgotten from it. Some messages went whole.
        self.cut, self.whole = defaultdict(set), set()
        #: For each machine: the keys in each snapshot, the snapshot that undoes, and the keys set aside.
        self.snapshots, self.undos = {at: {} for at in machines}, {}
        self.aside = {at: set() for at in machines}
        self.statements, self.concluded, self.is_down = [], set(), False
        for machine in machines:
            # Keys start with the time, and their order must be the same in every run.
            machine.now = machine.now if machine.is_on_real_server else 1_750_000_000.0
            machine.pause(self.chance.choice([0, -86_400 * 400, 86_400 * 30]))

    def say(self, at, text=""):
        forms = self.chance.sample(STATEMENTS, self.chance.choice([1, 1, 2]))
        text = text or " ".join(form.format(next(self.words)) for form in forms)
        (word, *more), caller = WORD.findall(text), at.caller(f"c{self.chance.randrange(3)}")
        said = self.said[at.memory.record(caller, "user", text).key] = Said({word, *more})
        self.statements.append(text)
        if self.chance.random() < 0.6:
            at.pause(1)
            said.echo = at.memory.record(caller, "assistant", f"Since you mention {word}, take care.").key
            self.said[said.echo] = Said({word})

    def twin(self, at):
        """Says again, on any machine and in any chat, what was said before and not forgotten."""
        if texts := [text for text in self.statements if self.gone_words.isdisjoint(WORD.findall(text))]:
            self.say(at, self.chance.choice(texts))

    def note(self, at):
        old = self._pick(at, "note") if self.chance.random() < 0.4 else ""
        text = f"The {self.chance.choice(['car', 'house'])} insurance agent is {(word := next(self.words))}"
        self.said[at.memory.remember(at.caller(), text, replaces=old).note.key] = Said({word})

    def edit(self, at):
        if key := self._pick(at, self.chance.choice(["note", "message"])):
            text = WORD.sub(next(self.words), self._shown(at)[key], count=1)
            new = at.memory.edits.reword(at.caller(), key, text)
            if new.key != key:
                self.gone.add(key)
                self.said[new.key] = Said(set(WORD.findall(text)))
            elif key in self.said:
                # Another machine's edit may win.
                self.said[key] = Said(set())

    def pin(self, at):
        if key := self._pick(at, "note"):
            at.memory.edits.pin(at.caller(), key, self.chance.random() < 0.7)

    def lesson(self, at):
        learned = at.memory.work.add_lesson(at.caller(project="site"), word := next(self.words))
        self.said[learned.lesson.entry.key] = Said({word})

    def cite(self, at):
        if lessons := at.memory.work.lessons(caller := at.caller(project="site")):
            lesson = self.chance.choice(lessons)
            answer = f"By [{lesson.id}] I did."
            at.memory.work.pending.settle(
                at.memory.work.pending.add_answer(caller, answer, "go", [lesson.id], next(self.words))
            )
            self.uses[lesson.entry.key] += 1

    def handoff(self, at):
        change = Change(next(self.words), tried=(Step("fail", word := next(self.words)),))
        if key := self._pick(at, "handoff"):
            at.memory.work.update_handoff(at.caller(), key, change)
        else:
            key = at.memory.work.begin_handoff(at.caller(), change)[0].id
        self.said.setdefault(key, Said(set())).words.add(word)

    def forget(self, at):
        """By its id, or by its word, which also finds what a restore has set aside."""
        by_word = self.chance.random() < 0.5
        kind = self.chance.choice(["message", "message", "note", *["lesson", "handoff"] * (not by_word)])
        if not (key := self._pick(at, kind, f"archived IN (0, {SET_ASIDE * by_word})")):
            return
        held = dict(at.rows("SELECT key, text FROM entries"))
        words = set(WORD.findall(held[key])[: 1 if by_word else None])
        target = Target("match", *words) if by_word else Target("entry", key)
        plan = at.memory.forgetting.plan(at.caller(""), target)
        at.memory.forget(plan)
        print("   ", target, [(each, held[each]) for each in plan.keys])

        left = dict(at.rows("SELECT key, text FROM entries"))
        taken = held.keys() - left.keys()
        assert taken == set(plan.keys), "it did not do what its preview said"
        rests = {edited_stem(each): each for each in left.keys() - held.keys()}
        for each in taken & self.said.keys():
            rest, others = rests.get(edited_stem(each), ""), set(WORD.findall(held[each])) - words
            assert others == set(WORD.findall(left.get(rest, ""))), "it took too much"
            self.said |= {rest: Said(others)} if rest else {}
            if rest or (stem := edited_stem(each)) not in map(edited_stem, left):
                self.cut[edited_stem(each)] |= words & set(WORD.findall(held[each]))
                self.whole |= set() if rest else {stem}
        echo = self.said[key].echo if key in self.said else ""
        due = {each for each in held if words & set(WORD.findall(held[each]))} if by_word else {key, echo}
        assert due & held.keys() <= taken, "it took too little"
        self.gone |= taken
        self.gone_words |= words

    def snapshot(self, at):
        self.snapshots[at][at.memory.backups.make().name] = set(self._shown(at))

    def restore(self, at, name=""):
        known = [each.name for each in at.memory.backups.listed() if each.name in self.snapshots[at]]
        if not known:
            return self.snapshot(at)
        name, before, rows = name or self.chance.choice(known), set(self._shown(at)), self._rows(at)
        preview = at.memory.backups.preview(name)
        self.undos[at] = at.memory.backups.restore(name).split()[-1].rstrip(".")
        self.snapshots[at][self.undos[at]] = before

        after, then = set(self._shown(at)), self.snapshots[at][name]
        assert (preview.back, preview.going) == (len(after - before), len(before - after))
        assert then & rows.keys() <= after
        assert set(map(edited_stem, after)) <= set(map(edited_stem, then))
        self.aside[at] = rows.keys() - after
        self.reverted |= {key for key, row in self._rows(at).items() if row != rows[key]}
        return None

    def undo(self, at):
        self.restore(at, self.undos.get(at, ""))

    def move(self, at):
        """To the same Honcho under its other address."""
        url = self.server.url
        is_first = at.caller().settings.address == url
        at.configure(url=url.replace("127.0.0.1", "localhost") if is_first else url)

    def outage(self, at):
        """It begins or ends. Some machines are given the other address just then."""
        self.is_down = not self.is_down
        self.note(at)
        if self.chance.random() < 0.5:
            self.move(at)
        self.sync(at)

    def sync(self, at):
        self.is_down &= self.chance.random() < 0.7
        faults = self.chance.choices(FAULTS, k=8)
        self.server.fault = lambda request: "drop" if self.is_down else faults.pop() if faults else None
        at.sync(self.chance.choice([0, 30]))
        self.server.fault = lambda request: "drop" if self.is_down else None
        self._conclude()

    def crash(self, at):
        """Before one of the sync's writes to the store."""
        store, left = at.memory.store, iter(range(self.chance.randrange(12)))
        writing = store.writing

        def dying(*arguments):
            if next(left, None) is None:
                raise Crash
            return writing(*arguments)

        store.writing = dying
        with suppress(Crash):
            at.sync(0)
        at.restart()

    def check(self, at):
        # A message that a restore has kept, and its snapshot had not read yet, is noticed again.
        kept = self._shown(at).keys() - self.aside[at]
        noticed = {key for key, *_, data in at.everything() if data.get("author") == "noticed"}
        again = {key for key in noticed & self.aside[at] if self._rows(at)[key][-1]["sources"][0] in kept}
        assert (self.aside[at] - again).isdisjoint(self._shown(at)), "what a restore took away is back"

    def finish(self, newcomer):
        self.server.mend()
        for at in self.machines:
            # A machine with nothing to deliver does not wait for its back-off to end.
            at.pause(3600)
        self._sync_all(self.machines * 2)
        if self._differences(*self.machines):
            # What one machine merged in the second round reaches the others in a third.
            self._sync_all(self.machines)
        self._sync_all([newcomer])
        assert self._differences(*self.machines, newcomer) == {}
        for at in self.machines:
            self.check(at)
            assert not at.memory.store.read(outbox.counts).waiting
        self._check_crossed(self._shown(newcomer))
        self._check_kept(newcomer)
        self._check_forgotten(self._rows(newcomer))

    def _sync_all(self, machines):
        for at in machines:
            at.sync_in_real_time() if at.is_on_real_server else at.sync()

    def _differences(self, *machines):
        every = [self._rows(at) for at in machines]
        by_key = {key: [rows.get(key) for rows in every] for key in set().union(*every) - self.reverted}
        found = {key: rows for key, rows in by_key.items() if rows.count(rows[0]) < len(rows)}
        print(*found.items(), sep="\n")
        return found

    def _check_crossed(self, held):
        """An edit or a cut that crossed a forget loses what was forgotten, and keeps its other words."""
        for stem, words in self.cut.items():
            versions = {key: set(WORD.findall(text)) for key, text in held.items() if key.startswith(stem)}
            assert words.isdisjoint(chain(*versions.values())), "another version kept it"
            for key in [key for key in self.said.keys() - self.gone if key.startswith(stem)]:
                rest = self.said.pop(key).words - words
                assert stem in self.whole or not rest or rest in versions.values(), "it took too much"
            self.said |= {key: Said(words) for key, words in versions.items()}

    def _check_kept(self, at):
        held = self._rows(at)
        assert self.said.keys() - self.gone - held.keys() == set(), "something else has gone"
        for key in self.said.keys() - self.gone - self.reverted:
            assert self.said[key].words <= set(WORD.findall(held[key][-2]))
            assert held[key][-1].get("uses", 0) == self.uses[key]
        ids = [lesson.id for lesson in at.memory.work.lessons(at.caller(project="site"))]
        assert len(ids) == len(set(ids))
        sent = Counter(message["metadata"]["hm_key"] for message in self._messages())
        assert sent == Counter(key for key, row in held.items() if row[0] == "message")

    def _check_forgotten(self, held):
        assert self.gone.isdisjoint(held)
        log = self.server.messages(LOG)
        assert self.gone.isdisjoint(message["metadata"].get("hm_entry") for message in log)
        # A twin that the forgetting machine had not seen, or was not asked to forget, stays.
        kept = {word for key in self.said.keys() - self.gone for word in self.said[key].words}
        words = sorted(self.gone_words - kept)
        in_honcho = str([log, self._messages()])
        assert not [word for word in words if word in in_honcho or self.server.has_concluded(word)]
        for at in self.machines if words else ():
            query = " ".join([*words, "allergic insurance"])
            given = at.briefing() + at.recall(query) + str(at.tool("search", {"query": query}))
            assert not [word for word in words if word in given.replace(query, "") or at.holds_bytes(word)]

    def _conclude(self):
        """Honcho puts each statement in its own words. A real one does so by itself."""
        for message in self._messages() if isinstance(self.server, FakeHoncho) else ():
            if message["peer_id"] == "user" and message["content"] and message["id"] not in self.concluded:
                self.concluded.add(message["id"])
                word = WORD.findall(message["content"])[0]
                self.server.conclude(f"This person has to do with {word}", session=message["session_id"])

    def _messages(self):
        return [each for session in sorted(self.server.sessions()) for each in self.server.messages(session)]

    def _rows(self, at):
        """By key, whether set aside or not. In an entry's data, null is the same as nothing."""
        return {
            key: (*start, archived & ~SET_ASIDE, role, text, {n: v for n, v in data.items() if v is not None})
            for key, *start, archived, role, text, data in at.everything()
        }

    def _shown(self, at):
        kinds = "kind NOT IN ('activity', 'git')"
        return dict(at.rows(f"SELECT key, text FROM entries WHERE archived < {SET_ASIDE} AND {kinds}"))

    def _pick(self, at, kind, condition="NOT archived"):
        keys = at.rows(f"SELECT key FROM entries WHERE kind = '{kind}' AND {condition} ORDER BY text, key")
        return self.chance.choice(keys) if keys else ""


WEIGHTS = {"say": 5, "twin": 2, "note": 3, "edit": 3, "pin": 1, "lesson": 1, "cite": 2, "handoff": 2}
WEIGHTS |= {
    "forget": 4,
    "snapshot": 2,
    "restore": 2,
    "undo": 1,
    "move": 1,
    "outage": 1,
    "sync": 10,
    "crash": 2,
}


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    connect = sqlite3.connect

    def connect_unsynced(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA synchronous = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect_unsynced)


@pytest.fixture
def server(any_honcho, monkeypatch, seed):
    if isinstance(any_honcho, FakeHoncho):
        answer_in_process(any_honcho, monkeypatch)
        chance = random.Random(seed)
        monkeypatch.setattr(secrets, "token_hex", lambda size: chance.randbytes(size).hex())
        monkeypatch.setattr(random, "random", chance.random)
    return any_honcho


@pytest.mark.parametrize("seed", SEEDS)
def test_three_machines_end_the_same_and_so_does_a_fourth(server, join, seed):
    world = World(server, [join(), join(), join()], seed)
    for name in world.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
        at = world.chance.choice(world.machines)
        print(name, at.root.name)
        at.pause(1)
        getattr(world, name)(at)
        world.check(at)
    world.finish(join())
