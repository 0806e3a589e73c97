import json
import re

import pytest

from support.hooks import Hooks, payload
from support.repository import Repository


@pytest.fixture
def clone(tmp_path):
    def make(place, origin=""):
        repository = Repository(tmp_path / place)
        repository.commit(f"Begin {place}")
        if origin:
            repository.git("remote", "add", "origin", origin)
        return repository

    return make


@pytest.fixture
def acme(clone):
    return clone("work/backend", "git@example.com:acme/backend.git")


@pytest.fixture
def hobby(clone):
    return clone("play/backend", "https://example.com/hobby/backend")


def project(rig, repository):
    return rig.memory.projects.of(str(repository.path))


def hook(rig, repository, event, **fields):
    return Hooks(rig.memory)(payload(event, repository.path, **fields))


def test_namesakes_do_not_share_their_lessons(rig, acme, hobby):
    hook(rig, acme, "UserPromptSubmit", prompt="LESSON: Deploys - ask the release desk", session="a")
    hook(rig, hobby, "UserPromptSubmit", prompt="LESSON: Styling - keep it purple", session="b")

    at_work, at_play = (hook(rig, each, "SessionStart", session=str(each.path)) for each in (acme, hobby))

    assert ("release desk" in at_work, "purple" in at_work) == (True, False)
    assert ("release desk" in at_play, "purple" in at_play) == (False, True)


@pytest.mark.parametrize(
    "origin",
    [
        "https://me:token@example.com/Acme/backend/",
        "ssh://git@example.com:2222/acme/backend.git",
        "ssh://git@ssh.example.com:443/acme/backend",
        "example.com:/acme/backend.git",
    ],
)
def test_clones_of_one_origin_are_one_project(rig, acme, clone, origin):
    assert project(rig, acme) == project(rig, clone("other/name", origin)) == "backend"
    assert rig.memory.projects.of(r"C:\code\api", origin) == "backend"


def test_a_repository_keeps_its_project_when_it_gets_an_origin(rig, clone, hobby):
    new = clone("new/backend")
    assert project(rig, new) == "backend"
    new.git("remote", "add", "origin", "git@example.com:me/backend.git")

    assert project(rig, new) == project(rig, clone("again", "https://example.com/me/backend")) == "backend"
    assert project(rig, hobby) != "backend"


def test_a_namesake_of_the_hosts_clone_is_another_project(rig, acme, hobby):
    Repository(rig.usr / "projects/backend").git(
        "remote", "add", "origin", "https://example.com/acme/backend"
    )
    assert (project(rig, hobby).partition("@")[:2], project(rig, acme)) == (("backend", "@"), "backend")


def test_memory_of_an_earlier_release_stays_with_the_repository_it_was_made_in(rig, acme, hobby):
    hook(rig, acme, "SessionStart")
    hook(rig, acme, "UserPromptSubmit", prompt="LESSON: Deploys - ask the release desk")
    rig.texts()
    with rig.memory.store.writing() as db:
        db.execute("DELETE FROM entries WHERE kind = 'repository'")

    assert "release desk" not in hook(rig, hobby, "SessionStart", session="b")
    assert "release desk" in hook(rig, acme, "SessionStart", session="c")


@pytest.mark.parametrize("where", ["on disk", "in a session", "nowhere"])
def test_claude_codes_memory_file_goes_into_its_project(rig, clone, tmp_path, where):
    folder = {
        "on disk": str(clone("my.code/a", "git@example.com:me/web-shop.git").path),
        "in a session": "/home/ada/code/web-shop",
        "nowhere": "/home/ada/web-shop",
    }[where]
    home = tmp_path / "claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", folder)
    (home / "memory").mkdir(parents=True)
    (home / "memory/MEMORY.md").write_text("- Never push to trunk\n")
    if where == "in a session":
        line = {"type": "user", "sessionId": "s1", "cwd": folder, "message": {"content": "hello there"}}
        (home / "0a.jsonl").write_text(json.dumps(line))

    rig.take(home.parent if where == "in a session" else home / "memory/MEMORY.md")

    assert rig.rows("SELECT project FROM entries WHERE kind = 'note'") == ["web-shop"]


def test_machines_agree_on_which_namesake_holds_the_name(make_machine, honcho, acme, hobby):
    laptop, desk = make_machine(), make_machine()
    for machine in (laptop, desk):
        machine.connect(honcho)
    names = [project(laptop, acme), project(laptop, hobby)]
    for machine in (desk, laptop, desk, laptop, desk):
        machine.memory.sync(5)

    assert [project(desk, hobby), project(desk, acme)] == names[::-1]


def test_a_session_that_leaves_an_isolated_repository_is_still_stored_there(rig, acme, clone):
    rig.configure("backend", isolated=True)
    rig.configure("lab", isolated=True)
    blog, lab = clone("blog"), clone("lab")
    for repository, prompt in ((acme, "one"), (blog, "two"), (lab, "three"), (blog, "four")):
        hook(rig, repository, "UserPromptSubmit", prompt=prompt)

    found = rig.rows("SELECT project, text FROM entries WHERE kind = 'message' ORDER BY id")
    assert found == [("backend", "one"), ("backend", "two")]
