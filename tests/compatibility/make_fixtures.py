"""Writes what this version stores, into a folder named after it. A released folder is never changed.

./run python tests/compatibility/make_fixtures.py
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.base.writer import Writer
from honcho_memory.helpers.companions.wish import Wish
from honcho_memory.helpers.store import outbox
from honcho_memory.helpers.work.handoff_text import Change, Step

sys.path.append(str(Path(__file__).parents[1]))

from support.rig import Rig

NOTE = {"context": "Naming the release.", "follow_ups": ["Tag it."]}
NOTE["notes"] = [{"type": "decision", "text": "Releases are named after trees.", "messages": [1]}]
ROLE = {"name": "Pace", "purpose": "Running.", "voice": "Upbeat.", "attention": "Laps.", "declines": "Drugs."}
REVISION = {"revise": True, "reason": "Less cheer was asked for.", "voice": "Dry."}


def writer(answer):
    return Writer(lambda instructions, message: json.dumps(answer), 100_000)


def fill(rig):
    memory, work = rig.memory, rig.memory.work
    rig.now = 1_780_000_000.0
    # Nothing is ever delivered here: the rig runs no worker.
    rig.configure(url="http://127.0.0.1:9", chat_notes=True, revise_companions=True)
    rig.configure("sealed", isolated=True)
    rig.say("Our release is called Juniper. 東京 café")
    rig.say("Juniper it is.", role="assistant")
    rig.say("My bike is red", "c2", sender="telegram:1001")
    rig.say("The sealed project uses llamas", "c3", project="sealed")
    rig.say("A quince to be forgotten", "c4")
    memory.chat_notes.write("c1", writer(NOTE))
    memory.remember(rig.caller(), "We deploy on Fridays")
    memory.remember(rig.caller(), "We deploy on Tuesdays", "decision", "Fridays")
    work.add_lesson(rig.caller(project="site"), "gotcha: Cache - clear it after a deploy")
    work.begin_handoff(rig.caller(), Change("Move the wiki", tried=(Step("fail", "rsync timed out"),)))
    (pace,) = memory.companions.hatch(rig.caller(), Wish(purpose="running"), lambda: writer(ROLE))
    runner = rig.caller("c5", companion="pace")
    memory.remember(runner, "Run a marathon in May", "goal")
    for _ in range(10):
        rig.pause(1)
        memory.companions.note_turn(runner, 2, 1)
    memory.companions.review(runner, pace, writer(REVISION))
    memory.companions.set_primary(pace)
    memory.companions.export(runner, pace)
    with memory._store.writing() as db:
        outbox.advance(db, outbox.heads(db)[0], 1, complete=True)
    rig.forget("match", "quince")


def main():
    target = Path(__file__).with_name(yaml.safe_load((PLUGIN_DIR / "plugin.yaml").read_text())["version"])
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        fill(rig)
        rig.memory.transfer.export(target / "export.jsonl")
        shutil.copytree(rig.usr, target / "usr", ignore=shutil.ignore_patterns("*.lock", "plugin.yaml"))
        rig.configure(vault_path=str(target / "vault"))
        rig.memory.vaults.tend()
        rig.say("An egret, which was not yet folded in", "c6")
        shutil.copy(rig.data / "spill.jsonl", target / "usr/honcho_memory")


if __name__ == "__main__":
    main()
