"""Finds a plugin's settings and switches in the host's folders, of which each scope has one."""

from collections.abc import Iterator
from pathlib import Path

#: Relative to usr/, widest first: global, profile, project, project and profile.
_SCOPES = ("", "agents/*/", "projects/*/.a0proj/", "projects/*/.a0proj/agents/*/")


def narrow(usr: Path, plugin: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield the project and the profile of each scope below the global one that has such a file."""
    for path in find(usr, plugin, name):
        if scope := path.relative_to(usr).parts[:-3]:
            has_profile = scope[-2] == "agents" and scope[-1] != ".a0proj"
            yield scope[1] if scope[0] == "projects" else "", scope[-1] if has_profile else ""


def find(usr: Path, plugin: str, name: str) -> Iterator[Path]:
    """Yield the plugin's files that match `name`, in every scope."""
    for scope in _SCOPES:
        yield from sorted(usr.glob(f"{scope}plugins/{plugin}/{name}"))
