"""Finds the files to import in folders and ZIPs. What it leaves out, it counts."""

import os
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath

from ..base.errors import BadInput
from ..base.paths import PLUGIN_NAME
from ..store import forgotten
from . import sources
from .formats import documents, markdown, table
from .run import Run
from .sources import Source

OTHER_FILES = "files that hold no chats"
MOST_MEMBERS = 1_000_000
_DEEPEST = 3
_BLOCK = 1 << 20
_RECORDS = re.compile(r"(?i).*\.(json|ndjson|jsonl(\.zst|\.reset\..+)?)|opencode.*\.db")
# What a user has attached to a chat is not theirs to remember, and OpenAI names it so.
_ARCHIVE = re.compile(r"(?i)(?!files?[-_]).*\.zip")
_SAVED_CHAT = re.compile(r"(.*/)?chats/[^/]+(/chat|/backups/pre-compact-[^/]+)?\.json")
_PART = re.compile(r'"filename"\s*:\s*"([^"/\\]+)"')
_NOTHING = f"holds nothing to import. {table.UNDERSTOOD}"


class Unpacker(ExitStack):
    """Keeps the ZIPs open until it is closed. Only a ZIP within another is written to disk."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self._paths: set[str] = set()
        #: The size of the ZIP on disk that is being opened, and the bytes and files that it has unpacked to.
        self._packed = self._unpacked = self._members = 0
        #: The names of all ZIPs that were met, and of those that each manifest lists.
        self._archives: set[str] = set()
        self._manifests: dict[str, list[str]] = {}

    def find(self, paths: Iterable[Path], names: Mapping[Path, str]) -> list[Source]:
        """Return the files that `paths` stand for. `names` says what uploaded files are called."""
        found: list[Source] = []
        for path in paths:
            name = names.get(path, "")
            with self._run.reporting(name or str(path)):
                if not path.is_dir():
                    found += self._file(path, name)
                    continue
                if not (files := self._in_folder(path)):
                    raise BadInput(_NOTHING)
                folder = path.resolve().name
                for file in files:
                    found += self._file(file, name, f"{folder}/{file.relative_to(path).as_posix()}")
        for manifest, parts in self._manifests.items():
            if missing := [part for part in parts if part not in self._archives]:
                self._run.fault(
                    f"{manifest}: only lists the parts of Claude's export. Download these from the "
                    f"addresses in it, and import them: {', '.join(missing)}"
                )
        return found

    def _file(self, path: Path, name: str = "", place: str = "") -> list[Source]:
        # CLAUDE.md is often a link to AGENTS.md.
        if (real := os.path.realpath(path)) in self._paths:
            return []
        self._paths.add(real)
        with self._run.reporting(name or str(path)):
            source = sources.of_file(path, name, place)
            self._packed, self._unpacked, self._members = source.size, 0, 0
            return list(self._contents(source, 0))
        return []

    def _contents(self, source: Source, depth: int) -> Iterator[Source]:
        self._run.advance(0)
        if source.signature.startswith((b"PK\3\4", b"PK\5\6")):
            self._archives.add(source.location.name)
            if not (members := self._in_zip(source, depth)) and not source.place:
                raise BadInput(_NOTHING)
            for member in members:
                sources.require_plausible(self._packed, self._unpacked)
                with self._run.reporting(member.name):
                    yield from self._contents(member, depth + 1)
        elif "manifest" in source.location.name and '"export_url"' in (head := source.head()):
            parts = self._manifests[source.name] = _PART.findall(head)
            for path in map(source.path.with_name, parts) if source.path else ():
                place = f"{path.parent.resolve().name}/{path.name}"
                yield from self._file(path, place=place) if path.is_file() else ()
        else:
            yield source

    def _in_folder(self, folder: Path) -> list[Path]:
        for usr in (folder / "usr", folder):
            if (usr / "chats").is_dir() and (usr / "plugins").is_dir():
                return sources.saved_chats(usr / "chats")
        names = []
        for parent, folders, files in os.walk(folder):
            self._run.advance(0)
            folders[:] = [each for each in folders if not _is_hidden(each)]
            names += [Path(parent, file).relative_to(folder).as_posix() for file in files]
        return [folder / name for name in self._wanted(names, folder.resolve().name)]

    def _in_zip(self, source: Source, depth: int) -> list[Source]:
        if depth == _DEEPEST:
            raise BadInput(f"lies within {_DEEPEST} other ZIPs; unpack those first")
        # A member of a ZIP cannot be read backwards without unpacking it again from its start.
        file = self._copied(source).open("rb") if depth else source.open()
        if not zipfile.is_zipfile(self.enter_context(file)):
            raise BadInput(sources.INCOMPLETE)
        archive = self.enter_context(zipfile.ZipFile(file))
        members = {info.filename.replace("\\", "/"): info for info in archive.infolist()}
        is_backup = "metadata.json" in members
        stores = [name for name in members if is_backup and name.endswith(f"usr/{PLUGIN_NAME}/memory.db")]
        names = sorted(filter(_SAVED_CHAT.fullmatch, members)) if is_backup else self._wanted(members)
        needed = [members[name] for name in names + stores]
        self._members += len(members)
        if self._members > MOST_MEMBERS:
            raise BadInput(f"holds more than {MOST_MEMBERS:,} files")
        if any(not 0 <= info.header_offset < source.size for info in needed):
            raise BadInput("is a damaged ZIP (a file lies outside it)")
        if any(info.flag_bits & 1 for info in needed):
            raise BadInput("is encrypted; unpack it first")
        # Only these does the module unpack in bounded steps, and never to more than a member declares.
        if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in needed):
            raise BadInput("is packed in an unusual way; unpack it first")
        self._unpacked += sum(info.file_size for info in needed)
        sources.require_plausible(self._packed, self._unpacked)
        found = [
            Source(f"{source.name}/{name}", info.file_size, partial(archive.open, info), name)
            for name, info in zip(names + stores, needed, strict=True)
        ]
        for store in found[len(names) :]:
            self._adopt_marks(store)
        return found[: len(names)]

    def _copied(self, source: Source) -> Path:
        # Not in the data folder: the file is not redacted.
        copy = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="honcho-memory-")), "copy")
        with source.open() as original, copy.open("wb") as file:
            while file.write(original.read(_BLOCK)):
                self._run.advance(0)
        return copy

    def _adopt_marks(self, store: Source) -> None:
        """Copy the marks from a backup's store, since the backup's chats still hold what was forgotten."""
        with self._run.reporting(store.name):
            if (marks := forgotten.marks_in_file(self._copied(store))) is None:
                raise BadInput("is damaged, so what was forgotten before this backup may come back")
            with self._run.writing() as db:
                forgotten.adopt(db, marks)

    def _wanted(self, names: Iterable[str], folder: str = "") -> list[str]:
        """Return the names to import. Among chats, a stray page is no memory, and among pages, no ZIP is."""
        every = {name: PurePosixPath(name) for name in names}
        chats = {path.parent for path in every.values() if path.name == "chat.json" and path.parent.name}
        paths = {
            name: path
            for name, path in every.items()
            if not (name.endswith("/") or any(map(_is_hidden, path.parts)))
            and (path.name.startswith("pre-compact-") or chats.isdisjoint(path.parents[1:]))
        }
        records = [name for name, path in paths.items() if _RECORDS.fullmatch(path.name)]
        archives = [name for name, path in paths.items() if _ARCHIVE.fullmatch(path.name)]
        pages = [
            name
            for name, path in paths.items()
            if name.lower().endswith(markdown.SUFFIXES)
            and documents.AGENT_FOLDERS.isdisjoint((folder, *path.parts))
        ]
        memories = [name for name, path in paths.items() if documents.is_always_read(folder / path)]
        wanted = {*records, *memories, *(pages if len(pages) > len(records) + len(archives) else archives)}
        self._run.tally.skip(OTHER_FILES, len(paths) - len(wanted))
        return sorted(wanted)


def _is_hidden(part: str) -> bool:
    is_allowed = part == ".." or part in documents.AGENT_FOLDERS
    return part.startswith((".", "__MACOSX", "node_modules")) and not is_allowed
