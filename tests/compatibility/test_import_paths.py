"""A program that was written against 0.1.0 finds its types where it imported them."""

from importlib import import_module

import pytest

import honcho_memory
from honcho_memory.helpers.base.paths import PLUGIN_DIR

RELEASED = {
    "caller": "Caller",
    "cli.main": "main",
    "doctor": "Finding",
    "errors": "BadInput Problem",
    "honcho_helper": "Memory",
    "knowledge.callers": "Origin",
    "knowledge.forgetting": "Outcome Plan Target",
    "knowledge.notes": "Saved",
    "model": "Block Entry Item Scope",
    "notices": "Notice",
    "recall.embedding": "Embedder local_embedder",
    "recall.recaller": "Ask Found",
    "remote.links": "Timeouts",
    "remote.probe": "Verdict",
    "settings.resolve": "Settings",
    "store.entries": "SessionDigest",
    "writer": "NoAnswer Writer",
}


def released(path):
    return import_module(f"honcho_memory.helpers.{path}")


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_path_gives_what_the_root_exports(path):
    for name in RELEASED[path].split():
        assert getattr(released(path), name) is getattr(honcho_memory, name)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("model", "OWNER"),
        ("paths", "PLUGIN_DIR"),
        ("recall.reader", "Results"),
        ("status", "Status"),
        ("work.handoff", "Handoff"),
        ("work.lesson", "Lesson"),
    ],
)
def test_what_the_parts_return_keeps_its_path(path, name):
    assert hasattr(released(path), name)


def test_a_program_of_the_first_release_forgets(tmp_path):
    memory = released("honcho_helper").Memory(tmp_path, print, background=False)
    caller = memory.caller(released("knowledge.callers").Origin(chat="c1"))
    memory.record(caller, "user", "The parcel went to Ghent")
    plan = memory.forgetting.plan(caller, released("knowledge.forgetting").Target("match", "Ghent"))
    assert memory.forget(plan).forgotten == 1


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (PLUGIN_DIR / "docs/python.md").read_text(encoding="utf-8")

    exec(page.partition("```python")[2].partition("```")[0], {})

    printed = capsys.readouterr().out
    assert all(text in printed for text in ("] I am allergic to sesame.", "Forgot 2 entries"))
