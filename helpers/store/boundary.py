"""Tells whether a data folder belongs to another user, or to an Agent Zero in a container.

File locks do not reliably cross a container's shared folder, so two writers could damage the store there.
The host therefore leaves the folder's path as it sees it. Whoever sees another folder there is outside.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from ..base.errors import BadInput
from ..base.files import replacing

_MARK = "host-folder"
_RENEWED_AFTER, _RUNNING_FOR = 45.0, 300.0


def mark(folder: Path) -> None:
    """Note that Agent Zero is running, and where it sees the folder."""
    with suppress(OSError):
        if not ((folder / _MARK).exists() and _age(folder) < _RENEWED_AFTER):
            with replacing(folder / _MARK, durable=False) as file:
                file.write(os.fsencode(folder))


def require_inside(folder: Path, *, for_good: bool = False) -> None:
    """Raise `BadInput` if this process cannot use the folder now or, `for_good`, whenever the host runs."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    reason = ""
    with suppress(OSError):
        seen = os.fsdecode((folder / _MARK).read_bytes())
        is_same = os.path.exists(seen) and os.path.samefile(seen, folder)
        if not is_same and (for_good or _age(folder) < _RUNNING_FOR):
            reason = (
                f"Agent Zero uses it as {seen}, from a container, and file locks do not cross that boundary"
            )
    # Root may write there, but the host could not open the files that it made.
    is_foreign = nearest == folder and hasattr(os, "geteuid") and folder.stat().st_uid != os.geteuid()
    if not os.access(nearest, os.R_OK | os.X_OK | os.W_OK * for_good) or (for_good and is_foreign):
        reason = f"{nearest} belongs to another user, or is closed to you"
    if reason:
        raise BadInput(
            f"Nothing was done with {folder}: {reason}. Reach Agent Zero over its port instead of with "
            "--data, as in: honcho-memory connect claude-code --url http://localhost:50080"
        )


def _age(folder: Path) -> float:
    return time.time() - (folder / _MARK).stat().st_mtime
