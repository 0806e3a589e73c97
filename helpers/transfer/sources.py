"""Finds the files to import in folders and ZIPs, and tells their kinds apart by their first bytes."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from ..base.decoding import encoding_of
from ..base.errors import BadInput
from ..base.paths import PLUGIN_NAME
from .formats import markdown

MOST_UNPACKED = 8_000_000_000
MOST_MEMBERS = 1_000_000

_SUFFIXES = (".jsonl", ".ndjson", ".json")
_LESSONS_FOLDER = ".claude-recall"
_HEAD = 65_536
_SAVED_CHAT = re.compile(r"(.*/)?chats/[^/]+(/chat|/backups/pre-compact-[^/]+)?\.json")
_EXPORT = re.compile(r'"format"\s*:\s*"honcho-memory"')
_CHAT = re.compile(r'"(agents|logs)"\s*:\s*\[\s*[{\]]')
_MESSAGE = re.compile(r'(?i)"(role|sender|from|mapping|sessionId|payload)"\s*:')
_OBJECT = re.compile(r"[\s\ufeff]*\{")
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# How the zipfile module fails on what is damaged.
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


#: The kinds of file. The table of formats tells those of the kind OTHER apart.
ZIP, EXPORT, CHAT, OTHER = "zip", "export", "chat", "other"


@dataclass(frozen=True, slots=True)
class Source:
    """A file, or a member of a ZIP."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    #: Its path from the folder or ZIP that it came in, with that one's name. Empty if it came alone.
    place: str = ""
    path: Path | None = None
    modified: float | None = None

    def head(self) -> str:
        with self.text() as text:
            return text.read(_HEAD)

    def text(self) -> TextIO:
        with self.open() as file:
            encoding = encoding_of(file)
        return io.TextIOWrapper(self.open(), encoding, "surrogateescape")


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


def kind_of(source: Source) -> str:
    with source.open() as file:
        if file.read(4) in (b"PK\3\4", b"PK\5\6"):
            return ZIP
    head = source.head()
    if _EXPORT.search(head) and not source.name.lower().endswith(markdown.SUFFIXES):
        return EXPORT
    chat = _OBJECT.match(head) and _CHAT.search(head)
    return CHAT if chat and not _MESSAGE.search(head, 0, chat.start()) else OTHER


def of_file(path: Path, name: str = "", within: Path | None = None) -> Source:
    """Return the source for a file. `name` is given for an upload."""
    status = path.stat()
    if not path.is_file():
        raise BadInput("is not an ordinary file")
    # Reading the store or a snapshot as a plain file would drop this process's locks on it.
    if path.resolve().suffix == ".db":
        raise BadInput("is a database. To go back to a snapshot, restore it")
    place = f"{within.resolve().name}/{path.relative_to(within).as_posix()}" if within else ""
    name, known_path = name or str(path), None if name else path
    return Source(name, status.st_size, lambda: path.open("rb"), place, known_path, status.st_mtime)


def saved_chats(folder: Path) -> list[Path]:
    """Return the files of a host's chats folder. Compaction leaves the original in backups/."""
    patterns = ("*/chat.json", "*/backups/pre-compact-*.json", "*.json")
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def in_folder(folder: Path) -> list[Path]:
    for usr in (folder / "usr", folder):
        if (usr / "chats").is_dir() and (usr / "plugins").is_dir():
            return saved_chats(usr / "chats")
    names = [
        Path(parent, file).relative_to(folder).as_posix()
        for parent, _, files in os.walk(folder)
        for file in files
    ]
    return [folder / name for name in _wanted(names)]


@contextmanager
def in_zip(source: Source) -> Iterator[tuple[list[Source], list[Source]]]:
    """Yield a ZIP's members to import, and the plugin's store if it is a backup. None is unpacked."""
    with source.open() as file, zipfile.ZipFile(file) as archive:
        if len(archive.infolist()) > MOST_MEMBERS:
            raise BadInput(f"holds more than {MOST_MEMBERS:,} files")
        members = {info.filename.replace("\\", "/"): info for info in archive.infolist()}
        is_backup = "metadata.json" in members
        names = sorted(filter(_SAVED_CHAT.fullmatch, members)) if is_backup else _wanted(members)
        stores = [name for name in members if is_backup and name.endswith(f"usr/{PLUGIN_NAME}/memory.db")]
        needed = [members[name] for name in names + stores]
        if any(not 0 <= info.header_offset < source.size for info in needed):
            raise BadInput("is a damaged ZIP (a file lies outside it)")
        if any(info.flag_bits & 1 for info in needed):
            raise BadInput("is encrypted; unpack it first")
        # Only these does the module unpack in bounded steps.
        if any(info.compress_type not in _PACKINGS for info in needed):
            raise BadInput("is packed in an unusual way; unpack it first")
        # The module never unpacks more than a member declares.
        if sum(info.file_size for info in needed) > MOST_UNPACKED:
            raise BadInput(f"unpacks to more than {MOST_UNPACKED // 10**9} GB")

        def member(name: str) -> Source:
            info = members[name]
            return Source(f"{source.name}/{name}", info.file_size, partial(archive.open, info), name)

        yield list(map(member, names)), list(map(member, stores[:1]))


def _wanted(names: Iterable[str]) -> list[str]:
    """Return the names to import, without hidden files or what else the host keeps in a chat's folder.

    Among chats, a stray page such as a README is no memory.
    """
    paths = {name: path for name in names if not any(map(_is_hidden, (path := PurePosixPath(name)).parts))}
    chats = {path.parent for path in paths.values() if path.name == "chat.json" and path.parent.name}
    records = [
        name
        for name, path in paths.items()
        if name.lower().endswith(_SUFFIXES)
        and (path.name.startswith("pre-compact-") or chats.isdisjoint(path.parents[1:]))
    ]
    pages = [name for name in paths if name.lower().endswith(markdown.SUFFIXES)]
    memories = [name for name, path in paths.items() if markdown.MEMORY_FILES.fullmatch(path.name)]
    return sorted({*records, *memories, *(pages if len(pages) > len(records) else ())})


def _is_hidden(part: str) -> bool:
    return part.startswith((".", "__MACOSX")) and part not in ("..", _LESSONS_FOLDER)
