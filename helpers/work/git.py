"""Reads a repository's state, within a time limit, taking no lock and running nothing that it configures."""

import os
import re
import shutil
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from ..base.checkout import Head, State

SECONDS = 0.8
MOST_COMMITS = 50

_COMMIT = re.compile(r"[0-9a-f]{40,64}")
# About 40,000 files. Comparing that many with the disk would take much of the time limit.
_LARGEST_INDEX = 4_000_000
_SLOW_FOR = 3600.0
_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.untrackedCache=false",
    "log.showSignature=false",
    # A partial clone would fetch what it lacks, through its own remote helpers.
    "protocol.allow=never",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


def head(root: Path) -> Head | None:
    return _Call(root).head()


def state(root: Path, since: str | None, slow: dict[Path, float]) -> State | None:
    """Return whatever could be read in time, or None if not even the head could.

    Without `since`, the latest commits count as new, and `narrowed` chooses among them later.
    `slow` holds the repositories that ran out of time, and until when their files are left alone.
    """
    call = _Call(root)
    if not (head := call.head()):
        return None
    subject = call.run("log", "-1", "--format=%s", head.commit, "--") if head.commit else None
    commits = uncommitted = None
    if head.commit not in ("", since) and (since is None or _COMMIT.fullmatch(since)):
        span = f"{since}..{head.commit}" if since else head.commit
        commits = call.run("log", f"-{MOST_COMMITS}", "--topo-order", "--format=%h %s", span, "--")
    if slow.get(root, 0) <= time.monotonic():
        uncommitted = call.uncommitted()
        if call.is_late:
            slow[root] = time.monotonic() + _SLOW_FOR
    return State(head, (subject or "").strip(), uncommitted, tuple(filter(None, (commits or "").split("\n"))))


def narrowed(state: State, since: str) -> State:
    """Return the state with only the commits that came after `since`, or with none if it is not listed."""
    commits = state.new_commits
    count = next((at for at, line in enumerate(commits) if since.startswith(line.partition(" ")[0])), 0)
    return replace(state, new_commits=commits[:count])


def lacks_all(root: Path, commits: list[str]) -> bool:
    """Return whether there are commits, and git says of each that the repository does not have it."""
    call, names = _Call(root), [f"{commit}^{{commit}}" for commit in commits if _COMMIT.fullmatch(commit)]
    return bool(names) and all(call.run("rev-parse", "--quiet", "--verify", name) == "" for name in names)


def root_of(directory: str, outer: Path | None) -> Path | None:
    """Return the work tree that holds the directory. The search ends at `outer`, the host's checkout."""
    start = Path(os.path.realpath(directory))
    beyond = (outer.resolve(), *outer.resolve().parents) if outer else ()
    for folder in (start, *start.parents) if directory else ():
        if folder in beyond and folder != start:
            break
        if os.path.exists(folder / ".git"):
            return folder
    return None


class _Call:
    """Runs several git commands under one time limit."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._program = shutil.which("git")
        self._end = time.monotonic() + SECONDS
        self.is_late = False

    def head(self) -> Head | None:
        branch = self.run("symbolic-ref", "--quiet", "HEAD")
        commit = None if branch is None else self.run("rev-parse", "--quiet", "--verify", "HEAD")
        if branch is None or commit is None:
            return None
        return Head(branch.strip().removeprefix("refs/heads/"), commit.strip())

    def uncommitted(self) -> tuple[str, ...] | None:
        index = self.run("rev-parse", "--git-path", "index")
        if index is None or _size(self._root / index.rstrip("\n")) > _LARGEST_INDEX:
            return None
        # To compare a touched file, git would pipe it through the filters that the repository names.
        filters = self.run("config", "--null", "--name-only", "--get-regexp", r"^filter\.")
        if filters is None or "=" in filters:
            return None
        blanks = tuple(f"{key}=" for key in filters.split("\0") if key)
        scope = ("--no-renames", "--ignore-submodules=all", "--untracked-files=normal")
        found = self.run("status", "--porcelain", "-z", *scope, settings=blanks)
        if found is None:
            return None
        paths = dict.fromkeys(line[3:] for line in found.split("\0") if line)
        # The host keeps its own files in a project's folder.
        return tuple(path for path in paths if not path.startswith(".a0proj/"))

    def run(self, *arguments: str, settings: tuple[str, ...] = ()) -> str | None:
        """Return the output, or None on any failure. Status 1 is how these commands say "there is none"."""
        if not self._program or self.is_late:
            return None
        options = [part for setting in (*_SETTINGS, *settings) for part in ("-c", setting)]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                [self._program, "--no-pager", *options, *arguments],
                cwd=self._root,
                env=inherited | _ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": str(self._root.parent)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=max(0.01, self._end - time.monotonic()),
            )
        except subprocess.TimeoutExpired:
            self.is_late = True
            return None
        except OSError:
            return None
        return done.stdout.decode(errors="replace") if done.returncode in (0, 1) else None


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
