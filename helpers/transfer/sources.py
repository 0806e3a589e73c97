"""Defines `Source`: a file or a member of a ZIP, which is read as text."""

import io
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from ..base.decoding import decode, encoding_of
from ..base.errors import BadInput

INCOMPLETE = "is incomplete: it was cut off. Download or export it again"
LARGEST_PAGE = 5_000_000
_HEAD = 65_536
# Chats pack to a tenth or so of their size, and a file that is made to waste time to a thousandth.
_MOST_PACKED, _LEAST_ALLOWED, MOST_UNPACKED = 200, 50_000_000, 8_000_000_000
# How the zipfile module fails on what is damaged.
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


@dataclass(frozen=True)
class Source:
    """A file, or a member of a ZIP, that is to be imported."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    #: Its path from the folder or ZIP that it came in, with the folder's name. Empty if it came alone.
    place: str = ""
    #: None for an upload, and in a ZIP.
    path: Path | None = None
    modified: float | None = None

    @property
    def location(self) -> PurePosixPath:
        """Return its path on disk or, failing that, its name."""
        return PurePosixPath(str(self.path.absolute() if self.path else self.name).replace("\\", "/"))

    @cached_property
    def signature(self) -> bytes:
        with self.open() as file:
            return file.read(16)

    @cached_property
    def _encoding(self) -> str:
        with self.open() as file:
            return encoding_of(file)

    def text(self) -> TextIO:
        """Open it as text, in which a byte that cannot be read is a lone surrogate."""
        return io.TextIOWrapper(self.open(), self._encoding, "surrogateescape")

    def head(self) -> str:
        with self.text() as text:
            return text.read(_HEAD).removeprefix("\ufeff")

    def page(self) -> str:
        """Return the whole text of a Markdown file."""
        if self.size > LARGEST_PAGE:
            raise BadInput(f"is larger than {LARGEST_PAGE // 10**6} MB, the limit for Markdown")
        with self.open() as file:
            return "\n".join(decode(file.read(LARGEST_PAGE)).rstrip("\x1a").splitlines())


@contextmanager
def readable() -> Iterator[None]:
    """Raise a failure to read as `BadInput`, in the user's words."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot be read ({error.strerror or error})") from None
    except _DAMAGED as error:
        raise BadInput(f"is a damaged ZIP ({error})") from None
    except UnicodeError:
        raise BadInput("is not text in a known encoding") from None


def require_plausible(packed: int, unpacked: int) -> None:
    """Refuse a file that unpacks to far more than chats would."""
    if unpacked > (most := min(MOST_UNPACKED, max(_LEAST_ALLOWED, _MOST_PACKED * packed))):
        raise BadInput(f"unpacks to more than {most // 10**6:,} MB; if it is sound, unpack it first")


def of_file(path: Path, name: str = "", place: str = "") -> Source:
    """Return the source for a file. `name` is given for an upload."""
    status = path.stat()
    if not path.is_file():
        raise BadInput("is not an ordinary file")
    # Reading the store or a snapshot as a plain file would drop this process's locks on it.
    real = path.resolve() if path.is_symlink() else path
    if real.suffix == ".db" and not real.name.startswith("opencode"):
        raise BadInput("is a database. To go back to a snapshot, restore it")
    opening = partial(_open, path, (name or path.name).endswith(".zst"))
    return Source(name or str(path), status.st_size, opening, place, None if name else path, status.st_mtime)


def saved_chats(folder: Path) -> list[Path]:
    """Return the files of a host's chats folder. Compaction leaves the original in backups/."""
    patterns = ("*/chat.json", "*/backups/pre-compact-*.json", "*.json")
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def _open(path: Path, is_packed: bool) -> IO[bytes]:
    """Open a file. Codex packs its older sessions with Zstandard."""
    if not is_packed:
        return path.open("rb")
    import zstandard

    unpacked, size = tempfile.TemporaryFile(), path.stat().st_size  # noqa: SIM115
    with zstandard.open(path) as file:
        try:
            while unpacked.write(file.read(1 << 20)):
                require_plausible(size, unpacked.tell())
        except zstandard.ZstdError as error:
            raise BadInput(f"is damaged ({error})") from None
    unpacked.seek(0)
    return unpacked
