"""Describes the folder that a coding agent works in, and its repository."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Repository:
    """A git repository, under the name that all its clones share."""

    name: str
    #: Empty for a detached head.
    branch: str
    #: What `name` would be without an origin.
    local_name: str


@dataclass(frozen=True, slots=True)
class Head:
    """The branch and the commit that are checked out."""

    #: Empty for a detached head.
    branch: str
    #: Empty before the first commit.
    commit: str


@dataclass(frozen=True, slots=True)
class State:
    """What git says of a repository: its head, its uncommitted files and its new commits."""

    head: Head
    subject: str = ""
    #: None if the repository is too large to ask.
    uncommitted: tuple[str, ...] | None = None
    #: Short id and subject of each commit since the earlier head, latest first.
    new_commits: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Checkout:
    """A coding agent's working folder, with the repository around it."""

    folder: str
    repository: Repository | None = None
    #: The folder is on another machine, so its path is only a name and is never opened.
    is_remote: bool = False
    #: What git said on that machine. Its `new_commits` are the latest ones, whatever the earlier head.
    state: State | None = None
