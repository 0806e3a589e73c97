"""Finds the folder that one of Claude Code's `projects/NAME/memory/*.md` files is about.

NAME is the folder's path with a dash for all but letters and digits, so it cannot simply be read back.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..sources import Source

_MEMORY_FILE = re.compile(r"(?:^|/)((?:[A-Za-z]-)?-[A-Za-z0-9-]*)/memory/[^/]+$")
_HOME = re.compile(r"(?i)^(\w-)?-(root|(home|users)-[^-]+)(-|$)")


def folder_of(source: Source, known: Iterable[str]) -> str:
    """Return the folder, or "" for any other file. `known` are those that imported sessions named."""
    path = str(source.path.absolute() if source.path else source.name).replace("\\", "/")
    if not (found := _MEMORY_FILE.search(path)):
        return ""
    name = found[1]
    root = Path("/" if name.startswith("-") else f"{name[0]}:/")
    named = (folder for folder in known if _dashed(folder) == name)
    # A folder that is nowhere to be found still names a project of its own.
    return next(named, "") or next(_on_disk(root, name), "") or _HOME.sub("", name).strip("-")


def _on_disk(folder: Path, name: str) -> Iterator[str]:
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            if _dashed(str(child)) == name and child.is_dir():
                yield str(child)
            elif name.startswith(f"{_dashed(str(child))}-"):
                yield from _on_disk(child, name)


def _dashed(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)
