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
from honcho_memory.helpers.companions.hatching import HatchRequest
from honcho_memory.helpers.store import outbox
from honcho_memory.helpers.work.handoffs import Change, Step

sys.path.append(str(Path(__file__).parents[1]))

from support.fake_honcho import FakeHoncho
from support.rig import Rig
from support.writing import add, write_up

NOTE = add("called Juniper", "Releases are named after trees.", type="decision")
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
    rig.say("Write the announcement for the mailing list")
    rig.say("I wrote it. Next we tag the commit.", role="assistant")
    rig.say("My bike is red", "c2", sender="telegram:1001")
    rig.say("The sealed project uses llamas", "c3", project="sealed")
    rig.say("A quince to be forgotten", "c4")
    write_up(rig, NOTE, chats=[{"about": "Naming the release.", "open": "Tag it."}])
    memory.remember(rig.caller(), "We deploy on Fridays")
    memory.remember(rig.caller(), "We deploy on Tuesdays", "decision", "Fridays")
    work.add_lesson(rig.caller(project="site"), "gotcha: Cache - clear it after a deploy")
    work.begin_handoff(rig.caller(), Change("Move the wiki", tried=(Step("fail", "rsync timed out"),)))
    (pace,) = memory.companions.hatch(rig.caller(), HatchRequest(purpose="running"), lambda: writer(ROLE))
    runner = rig.caller("c5", companion="pace")
    memory.remember(runner, "Run a marathon in May", "goal")
    for _ in range(10):
        rig.say("Plan my laps", "c5", companion="pace")
        rig.pause(1)
        memory.companions.count_turn(runner, 2, 1)
    memory.companions.review(runner, pace, writer(REVISION))
    memory.companions.set_primary(pace)
    memory.companions.export(runner, pace)
    with memory.store.writing() as db:
        outbox.advance(db, outbox.heads(db)[0], 1, complete=True)
    rig.forget("match", "quince")
    (listed := rig.root / "MEMORY.md").write_text("- Prefers short answers.\n")
    (page := rig.root / "Bread.md").write_text("Feed the starter. " * 40)
    said = [{"role": "user", "content": "Name a crane"}, {"role": "assistant", "content": "Demoiselle."}]
    (chat := rig.root / "chat.json").write_text(json.dumps({"title": "Cranes", "messages": said}))
    rig.take(listed, page, chat)
    rig.say("I am a luthier.", "c7")
    memory.upkeep.embed_all()


def shared(rig, honcho):
    """What it puts into Honcho."""
    rig.now = 1_780_000_000.0
    rig.connect(honcho, machine_name="laptop")
    rig.say("Our release is called Juniper. 東京 café")
    rig.say("A quince to be forgotten", "c4")
    rig.memory.remember(rig.caller(), "We deploy on Fridays")
    rig.memory.work.add_lesson(rig.caller(), "gotcha: Cache - clear it after a deploy")
    rig.memory.work.begin_handoff(
        rig.caller(), Change("Move the wiki", tried=(Step("fail", "rsync timed out"),))
    )
    rig.sync()
    rig.memory.remember(rig.caller(), "We deploy on Tuesdays", "decision", "Fridays")
    rig.forget("match", "quince")
    rig.sync()
    fields = ("peer_id", "content", "metadata", "created_at")
    sessions = {
        session["id"]: [
            {name: message[name] for name in fields} for message in honcho.messages(session["id"])
        ]
        for session in honcho._listed("/sessions/list", None)
    }
    return {
        "sessions": {name: said for name, said in sessions.items() if said},
        "conclusions": honcho.conclusions(),
    }


def main():
    target = Path(__file__).with_name(yaml.safe_load((PLUGIN_DIR / "plugin.yaml").read_text())["version"])
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:
        fill(rig)
        rig.memory.transfer.export(target / "export.jsonl")
        shutil.copytree(
            rig.usr, target / "usr", ignore=shutil.ignore_patterns("*.lock", "plugin.yaml", "snapshots")
        )
        rig.configure(vault_path=str(target / "vault"))
        rig.memory.vaults.tend()
        rig.say("An egret, which was not yet folded in", "c6")
        shutil.copy(rig.data / "spill.jsonl", target / "usr/honcho_memory")
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig, FakeHoncho() as honcho:
        (target / "honcho.json").write_text(json.dumps(shared(rig, honcho), indent=1) + "\n")


if __name__ == "__main__":
    main()
