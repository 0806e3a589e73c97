"""Input past a stated limit is refused before any work is done on it, and slow work shows progress."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from honcho_memory import BadInput, Target
from honcho_memory.helpers.base.error_lines import KnownError
from honcho_memory.helpers.base.writer import NoAnswer, parsed
from honcho_memory.helpers.cli import app, reading
from honcho_memory.helpers.services.backups import Backups
from support.rig import eventually

PASTE = "The kiwi is green. " * 2_000


@pytest.mark.parametrize("name", ["about undo", "forget", "remember", "lessons add"])
def test_a_command_with_a_paste_is_refused_and_its_text_goes_back_into_the_box(host, name):
    result = host.chat().command(typed := f"/{name} {PASTE}")

    assert "takes at most 20,000 characters" in result.answer
    assert (result.text, host.stored()) == (typed, [])


def test_a_forget_of_too_many_words_is_refused(rig):
    rig.say("The kiwi is green.")

    with pytest.raises(BadInput, match="at most 2,000 characters"):
        rig.memory.forgetting.plan(rig.caller(), Target("match", PASTE))


def test_an_error_that_names_many_files_is_told_from_a_near_miss():
    """Backtracking through the files' places would never end."""
    linking = "linking with cc " + " ".join(f"lib/{name}.o" for name in "abcdefghijklmnopqrstuvwxyz")
    error = KnownError(f"{linking} gave undefined symbol foo")

    assert error.is_in(f"{linking} lib/more.o gave undefined symbol foo")
    assert not error.is_in(f"{linking} gave undefined reference bar symbol foo")


def test_an_answer_of_endless_brackets_is_not_repaired():
    with pytest.raises(NoAnswer, match="not the JSON"):
        parsed('{"changes": [' + "{" * 200_000, "chats")


@pytest.mark.skipif(not Path("/dev/zero").exists(), reason="it needs an endless file")
def test_a_hook_with_endless_input_exits_0_and_leaves_word_for_the_doctor(tmp_path):
    with Path("/dev/zero").open("rb") as endless:
        program = [sys.executable, Path(__file__).parents[1] / "execute.py", "--data", tmp_path, "hook"]
        done = subprocess.run(program, stdin=endless, capture_output=True, check=True)

    assert (done.stdout, done.stderr) == (b"", b"")
    assert "payload of over 50 MB" in (tmp_path / "hooks/faults.log").read_text()


def test_an_endless_query_is_refused_after_those_before_it_are_answered(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST", 1_000)
    cli("--data", tmp_path / "data", "remember", "The kiwi is green.")

    done = cli("--data", tmp_path / "data", "recall", "-", typed=f"which kiwi?\n{PASTE}")

    assert (done.status, done.out.count("\n")) == (1, 1)
    assert "one query a line" in done.err


def test_slow_work_on_the_command_line_shows_that_it_goes_on(cli, tmp_path, monkeypatch):
    cli("--data", tmp_path / "data", "remember", "The kiwi is green.")
    shown, make = [], Backups.make

    def make_slowly(backups):
        eventually(lambda: any(line.startswith("Copying: ") for line in shown))
        return make(backups)

    monkeypatch.setattr(app, "_QUIET_FOR", 0.01)
    monkeypatch.setattr(app.click, "echo", lambda line, **_: shown.append(line))
    monkeypatch.setattr(Backups, "make", make_slowly)

    assert cli("--data", tmp_path / "data", "snapshots", "make").status == 0
    assert any(line.endswith("-manual") for line in shown)


def test_a_slow_command_in_the_chat_says_so_and_then_answers(host, monkeypatch):
    host.command("/lessons")
    dispatch = importlib.import_module("usr.plugins.honcho_memory.helpers.host.commands.dispatch")

    def slowly(request):
        eventually(lambda: "/lessons is still working." in str(host.notifications))
        return dispatch.Answer("Done at last.")

    monkeypatch.setattr(dispatch, "_QUIET_FOR", 0.01)
    monkeypatch.setitem(dispatch._HANDLERS, "lessons", slowly)

    assert host.chat().command("/lessons").answer == "Done at last."
