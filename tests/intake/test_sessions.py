import hashlib
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.base import ids
from honcho_memory.helpers.base.model import Scope
from honcho_memory.helpers.intake.sessions import name_for

SCOPE = Scope(project="shop", chat="c1")


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "app"
    folder.mkdir()
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", "First")
    return folder


def test_worktrees_share_the_repository_and_not_the_branch(repository, tmp_path):
    git(repository, "worktree", "add", "-b", "fix/login", tmp_path / "tree")
    (repository / "src").mkdir()
    places = [str(place) for place in (repository, repository / "src", tmp_path / "tree")]

    assert len({name_for("repo", SCOPE, place) for place in places}) == 1
    main, inside, branch = (name_for("git-branch", SCOPE, place) for place in places)
    assert main == inside == name_for("repo", SCOPE, places[0]) + "--main"
    assert "fix-login" in branch
    assert len({name_for("directory", SCOPE, place) for place in places}) == 3


def test_clones_of_one_origin_share_a_session_that_holds_no_login(repository, tmp_path):
    git(tmp_path, "clone", repository, "clone")
    git(repository, "remote", "add", "origin", "https://ada:hunter2@example.com/team/App.git")
    git(tmp_path / "clone", "remote", "set-url", "origin", "git@example.com:team/app")

    names = {name_for("repo", SCOPE, str(place)) for place in (repository, tmp_path / "clone")}

    assert len(names) == 1
    assert names.pop().startswith("repo-app-")


def test_each_strategy_falls_back(repository, tmp_path):
    git(repository, "checkout", "--detach")
    assert name_for("git-branch", SCOPE, str(repository)) == name_for("repo", SCOPE, str(repository))
    assert name_for("repo", SCOPE, str(tmp_path)) == name_for("directory", SCOPE, str(tmp_path))
    assert name_for("directory", SCOPE) == name_for("project", SCOPE) == "project-shop"
    assert name_for("project", Scope(chat="c1")) == name_for("chat", SCOPE) == "chat-c1"


def test_a_chat_uses_its_projects_repository(host, repository):
    (host.usr / "projects").mkdir()
    repository.rename(host.usr / "projects" / "shop")
    host.configure(session_strategy="git-branch")

    assert "--main (strategy git-branch)" in host.chat(project="shop").command("/honcho-session").answer


def test_awkward_names_get_valid_distinct_and_lasting_ids():
    names = ["x" * 200 + "a", "x" * 200 + "b", "my.app", "my app", "my-app", "日本語", "中文", "Café"]
    made = [ids.make(name) for name in names]

    assert all(map(ids.is_valid, made))
    assert len(set(made)) == len(names)
    assert made[2].startswith("my-app-")
    assert made[2] == "my-app-" + hashlib.sha256(b"my.app").hexdigest()[:12]


@given(st.text(min_size=1))
def test_any_name_gets_a_valid_id(name):
    assert ids.is_valid(ids.make(name))
