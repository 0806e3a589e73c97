"""Names the Honcho session that a chat writes to, and the git repository that it works in."""

import re
from pathlib import Path

from ..base import ids
from ..base.checkout import Checkout, Repository
from ..base.model import OWNER, Scope
from ..base.text import digest

_ORIGIN = re.compile(r'\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_MOST_BYTES = 64_000


def name_for(strategy: str, scope: Scope, directory: str | Checkout = "", chosen: str = "") -> str:
    """Return the session's name. `chosen` wins. No two people share one, as Honcho would mix them."""
    name = chosen or _by_strategy(strategy, scope, directory)
    return ids.make(name if scope.person == OWNER else f"{name}-{digest(scope.person, length=8)}")


def _by_strategy(strategy: str, scope: Scope, place: str | Checkout) -> str:
    """Return the strategy's name or else that of the next wider one, and in the end the chat's."""
    directory = place if isinstance(place, str) else place.folder
    if strategy in ("repo", "git-branch") and (repository := checkout_of(place).repository):
        branch = repository.branch if strategy == "git-branch" else ""
        return f"repo-{repository.name}--{branch}" if branch else f"repo-{repository.name}"
    if strategy in ("repo", "git-branch", "directory") and directory:
        return f"dir-{Path(directory).name}-{digest(str(Path(directory)), length=8)}"
    if strategy != "chat" and scope.project:
        return f"project-{scope.project}"
    return f"chat-{scope.chat}"


def checkout_of(place: str | Checkout) -> Checkout:
    """Return what is known of a folder. One that is given by its path is looked at on this machine."""
    if isinstance(place, Checkout):
        return place
    return Checkout(place, find_repository(Path(place)) if place else None)


def find_repository(directory: Path) -> Repository | None:
    """Return the repository around a folder, from git's own files and without running git."""
    for folder in (directory, *directory.parents):
        git = folder / ".git"
        if (pointer := _read(git)).startswith("gitdir:"):
            git = folder / pointer.removeprefix("gitdir:").strip()
        if head := _read(git / "HEAD"):
            shared = (git / _read(git / "commondir")).resolve()
            branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""
            local_name = _named(str(shared.parent if shared.name == ".git" else shared))
            origin = _ORIGIN.search(_read(shared / "config"))
            return Repository(repository_name(origin[1]) if origin else local_name, branch, local_name)
    return None


def repository_name(origin: str) -> str:
    """Return one name for all clones of an origin, whatever the protocol, login and port."""
    origin = re.sub(r"^(\w+://[^/]*):\d+/", r"\1/", origin)
    origin = re.sub(r"^(\w+://)?([^/]*@)?(ssh\.)?|(\.git)?/*$", "", origin)
    return _named(origin.replace(":", "/").replace("//", "/").lower())


def _named(identity: str) -> str:
    return f"{Path(identity).name}-{digest(identity, length=8)}"


def _read(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return file.read(_MOST_BYTES).decode(errors="replace").strip()
    except (OSError, ValueError):
        return ""
