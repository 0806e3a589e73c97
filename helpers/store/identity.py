"""Keeps the id that tells this store's uploads from other machines', in a file that outlives the store."""

import json
import secrets
import socket
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..base.files import replacing
from ..base.text import digest

_FILE = "identity.json"


@dataclass(frozen=True, slots=True)
class Identity:
    """The id under which this store uploads, and those that it had before."""

    origin: str
    #: The folder's inode. A new container on the same volume sees the same one, and a copy has another.
    place: int
    born: float
    #: What carries one of these origins is this store's own if it was said before `born`.
    former: tuple[str, ...]


def of(folder: Path, now: float) -> Identity:
    """Return the folder's identity. A new folder, or a copy of one, is given a new one."""
    place = folder.stat().st_ino
    # The origin of release 0.1.0.
    former: tuple[str, ...] = (digest(socket.gethostname(), str(folder), length=12),)
    with suppress(FileNotFoundError, ValueError, TypeError):
        saved = Identity(**json.loads((folder / _FILE).read_bytes()))
        if saved.place == place:
            return saved
        former = (*saved.former, saved.origin)
    return _saved(folder, Identity(secrets.token_hex(6), place, now, former))


def adopt(folder: Path, identity: Identity, origins: set[str]) -> None:
    """Record more origins as former ones, as messages that this store uploaded were found under them."""
    if new := origins - {identity.origin, *identity.former, ""}:
        _saved(folder, replace(identity, former=(*identity.former, *sorted(new))))


def _saved(folder: Path, identity: Identity) -> Identity:
    with replacing(folder / _FILE) as file:
        file.write(json.dumps(asdict(identity)).encode())
    return identity
