"""Where the host keeps a plugin's settings and switches: one folder for each scope."""

from collections.abc import Iterator
from pathlib import Path

#: Relative to usr/, widest first: global, profile, project, project and profile.
_SCOPES = ("", "agents/*/", "projects/*/.a0proj/", "projects/*/.a0proj/agents/*/")


def find(usr: Path, plugin: str, name: str) -> Iterator[Path]:
    """The plugin's files that match `name`, in every scope."""
    for scope in _SCOPES:
        yield from sorted(usr.glob(f"{scope}plugins/{plugin}/{name}"))
