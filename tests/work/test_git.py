import os
import re

import pytest

from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.work import git
from support.repository import Repository


@pytest.fixture
def folder(rig):
    folder = rig.usr / "projects" / "shop"
    folder.mkdir(parents=True)
    rig.memory.close()
    rig.memory = Memory(
        rig.data, print, directory_of=lambda project: str(folder), background=False, clock=lambda: rig.now
    )
    return folder


@pytest.fixture
def repository(folder):
    made = Repository(folder)
    made.commit("Start the shop")
    return made


@pytest.fixture
def brief(rig):
    def briefing(chat, **origin):
        rig.now += 1
        return rig.briefing(chat, project="shop", **origin)

    return briefing


def test_a_new_chat_is_told_what_changed_since_the_last(repository, brief):
    assert re.search(r"On main at \w{7} Start the shop\n- Nothing uncommitted", brief("c1"))
    repository.git("switch", "-q", "-c", "pnpm")
    repository.commit("Add the lock file")
    repository.commit("Mend the CI")
    (repository.path / "file.txt").write_text("changed")
    (repository.path / "größe neu.txt").touch()

    text = brief("c2")

    assert "switched since the last chat, which was on main" in text
    assert re.search(r"2 new commits since the last chat: \w+ Mend the CI; \w+ Add the lock file", text)
    assert "2 files uncommitted: file.txt, größe neu.txt" in text
    assert brief("c2") == text
    assert "last chat" not in brief("c3")


def test_the_agents_own_commits_are_no_news(rig, repository, brief, shop):
    brief("c1")
    repository.commit("By the agent")
    rig.now += 1
    rig.memory.work.tidy(shop("c1"), mark=True)
    assert "last chat" not in brief("c2")


def test_an_empty_a_detached_and_a_rewound_head(folder, brief):
    repository = Repository(folder)
    assert "On main, with no commit yet" in brief("c1")
    repository.commit("One")
    repository.commit("Two")
    brief("c2")
    repository.git("reset", "-q", "--hard", "HEAD~")
    assert "head has moved" in brief("c3")
    repository.git("checkout", "-q", "--detach")
    assert "On a detached head at" in brief("c4")


def test_no_configured_program_runs_and_no_lock_is_needed(repository, brief, tmp_path):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o755)
    repository.commit("* filter=tidy", ".gitattributes")
    for key in ("core.fsmonitor", "core.pager", "filter.tidy.clean", "filter.tidy.process", "gpg.program"):
        repository.git("config", key, str(program))
    repository.git("config", "filter.tidy.required", "true")
    repository.git("config", "log.showSignature", "true")
    (repository.path / ".git/hooks/post-index-change").symlink_to(program)
    (repository.path / "file.txt").write_text("Start the ship")
    (repository.path / ".git/index.lock").touch()
    index = (repository.path / ".git/index").read_bytes()

    assert "1 file uncommitted: file.txt" in brief("c1")
    assert not (tmp_path / "ran").exists()
    assert (repository.path / ".git/index").read_bytes() == index


def test_git_is_for_the_owner_redacted_and_leaves_no_mark_of_a_private_chat(rig, repository, brief):
    repository.git("switch", "-q", "-c", "quokka")
    repository.commit("Use postgres://ada:hunter2secret@db")

    assert brief("c1", sender="telegram:1001") == ""
    assert "On quokka" in (text := brief("c1", private=True))
    assert "hunter2secret" not in text
    assert not rig.holds_bytes("quokka")
    rig.configure(git_state=False)
    assert brief("c1") == ""


def test_the_hosts_own_checkout_is_not_the_project(rig, folder, brief, mocker):
    Repository(rig.root).commit("The host itself")
    started = mocker.spy(git.subprocess, "run")
    assert brief("c1") == ""
    assert not started.called


def test_a_huge_repository_is_not_scanned(repository, brief, monkeypatch):
    monkeypatch.setattr(git, "_LARGEST_INDEX", 10)
    assert "On main" in (text := brief("c1"))
    assert "uncommitted" not in text


@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexec /bin/sleep 30\n", "#!/bin/sh\nexit 128\n"])
def test_a_missing_hung_or_failing_git_gives_nothing(repository, brief, monkeypatch, tmp_path, script):
    programs = tmp_path / "bin"
    programs.mkdir()
    if script:
        (programs / "git").write_text(script)
        os.chmod(programs / "git", 0o755)
    monkeypatch.setenv("PATH", str(programs))
    assert brief("c1") == ""
