import json

import pytest

from honcho_memory.helpers.base import handoff
from honcho_memory.helpers.base.model import HANDOFF, Entry, Row, Scope
from honcho_memory.helpers.base.text import digest
from honcho_memory.helpers.services.doctor import remove_secrets
from honcho_memory.helpers.store import entries
from honcho_memory.helpers.sync import merging
from honcho_memory.helpers.work.handoffs import Change


def form(*parts):
    parts = [handoff.Part(*part) for part in parts]
    return merging.form(Row(handoff.with_parts(Entry("hf-1234567", HANDOFF, "", 1, Scope()), parts)))


def test_the_parts_are_stored_with_their_chat_and_author(work, shop):
    name = work.begin_handoff(shop(), Change("Move"))[0].id
    work.update_handoff(shop("c2"), name, Change(next_steps=("ship",), by_agent=True))

    assert work.handoff(shop(), name).entry.data["parts"] == [
        {"field": "title", "text": "Move"},
        {"field": "next", "text": "ship", "chat": "c2", "by_agent": True},
    ]


def test_a_handoff_of_the_last_release_keeps_its_chats_and_authors(rig, work, shop):
    data = {"added": {"c2": [digest("Note: ask Quokka", length=8)]}, "agents": [digest("half", length=8)]}
    text = "Move\nCheckpoint: half\nNext: ship\nNote: ask Quokka"
    with rig.memory.store.writing() as db:
        entries.add(db, Entry("hf-1234567", HANDOFF, text, rig.now, shop().scope, data=data))

    work.update_handoff(shop(), "hf-1234567", Change(checkpoint="most", next_steps=(), by_agent=True))
    rig.forget("chat", "c2")

    left = "Move\nCheckpoint: most\nNote: Before the agent's change: ship"
    assert work.handoff(shop(), "hf-1234567").entry.text == left
    assert not rig.holds_bytes("quokka")


def test_words_that_the_agent_overwrote_still_go_with_their_chat(rig, work, shop):
    name = work.begin_handoff(shop(), Change("Move"))[0].id
    work.update_handoff(shop("c2"), name, Change(checkpoint="ask Quokka"))
    work.update_handoff(shop("c3"), name, Change(checkpoint="asked", by_agent=True))
    rig.forget("chat", "c2")
    assert not rig.holds_bytes("quokka")


@pytest.mark.parametrize("way", ["forget", "redact"])
def test_words_that_leave_the_text_leave_the_parts(rig, work, shop, honcho, way):
    rig.connect(honcho)
    work.begin_handoff(shop(), Change("Move", next_steps=("ask Quokka", "ship")))
    rig.sync()

    if way == "forget":
        rig.forget("match", "Quokka")
    else:
        rig.configure(redact_patterns=["Quokka"])
        assert remove_secrets(rig.memory) == 1

    assert work.handoff(shop()).next_steps[-1] == "ship"
    assert not rig.holds_bytes("quokka")


def test_two_machines_changes_merge_part_by_part_and_the_outline_holds_no_words():
    base = merging.outline(form(("title", "Move"), ("next", "ask Quokka")))
    mine = form(("title", "Move"), ("next", "ask Quokka"), ("fail", "rsync", "c2"))
    theirs = form(("title", "Move it"), ("next", "ship", "c3", True))

    merged, _ = merging.merge(base, mine, theirs, is_mine_later=True)

    assert merged == form(("title", "Move it"), ("fail", "rsync", "c2"), ("next", "ship", "c3", True))
    assert "Quokka" not in json.dumps(base)


@pytest.mark.parametrize("parts", [None, "x", [1], [{"field": []}], [{"field": "title", "text": "Quokka"}]])
def test_damaged_or_outdated_parts_give_way_to_the_text(parts):
    assert handoff.parts_of("Move", {"parts": parts}) == [handoff.Part("title", "Move")]
