"""Reads and writes the plugin's folder in a vault. It touches nothing outside, and follows no link."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from ..base.decoding import decode
from ..base.errors import BadInput
from ..base.files import replacing
from ..base.model import Row
from ..base.paths import signature
from . import front_matter, pages, subjects
from .front_matter import Page

FOLDER = "Honcho Memory"
LARGEST = 5_000_000


class Changed(Exception):
    """The file was saved again since it was read."""


@dataclass(frozen=True)
class File:
    """One Markdown file, as it was last read."""

    path: Path
    signature: object
    text: str
    #: Why the text cannot be trusted. It is still good enough to find the marker in.
    fault: str = ""

    @cached_property
    def marker(self) -> tuple[str, str]:
        return pages.marker(self.text)

    @cached_property
    def page(self) -> Page:
        if self.fault:
            raise BadInput(self.fault)
        return front_matter.parse(self.text)

    @cached_property
    def subject_page(self) -> subjects.Parsed:
        return subjects.parse(self.text)


class Folder:
    """The plugin's folder in one vault."""

    def __init__(self, vault: Path) -> None:
        self.vault = vault
        self.root = vault / FOLDER
        self._read: dict[str, File] = {}
        self.writes = 0
        #: The store's entries as they were last read, after their fingerprint.
        self.rows: tuple[int | None, list[Row]] = None, []
        #: What the last round found on both sides, if that needed nothing.
        self.last_unchanged: object = None
        #: For each page that needed no change: the file, and all that its text was made from.
        self.in_step: dict[Path, object] = {}

    def scan(self) -> tuple[list[File], list[OSError]]:
        """Return the pages and the errors in reading them. Only changed files are read again."""
        found: dict[str, File] = {}
        errors: list[OSError] = []
        if self.root.is_symlink():
            raise BadInput(f"{self.root} is a link; set vault_path to the vault that it leads to")
        for parent, folders, names in os.walk(self.root) if self.root.exists() else ():
            folders[:] = [name for name in folders if not name.startswith(".")]
            pages = sorted(name for name in names if name.lower().endswith(".md"))
            for path in (os.path.join(parent, name) for name in pages):
                try:
                    status, known = os.lstat(path), self._read.get(path)
                    if known and known.signature == (status.st_mtime_ns, status.st_size, status.st_ino):
                        found[path] = known
                    elif stat.S_ISREG(status.st_mode):
                        found[path] = self.file(path)
                except FileNotFoundError:
                    continue
                except OSError as error:
                    errors.append(error)
        if found.keys() != self._read.keys():
            self.in_step = {path: seen for path, seen in self.in_step.items() if str(path) in found}
        self._read = found
        return list(found.values()), errors

    def create(self, folder: str, name: str, text: str) -> Path:
        """Write a new page and return its path, which is numbered if the name is taken."""
        parent = self.root / folder
        for place in (self.root, parent):
            if place.is_symlink():
                raise BadInput(f"{place} is a link; make it an ordinary folder")
            if not place.exists():
                place.mkdir()
                self._give_to_owner(place)
        path = _unused_path(parent, name)
        self._write(path, text, stat.S_IMODE(parent.stat().st_mode) & 0o666)
        return path

    def rewrite(self, file: File, text: str) -> None:
        self._require_unchanged(file)
        self._write(file.path, text, stat.S_IMODE(file.path.stat().st_mode))

    def rename(self, path: Path, name: str) -> Path:
        return path.rename(_unused_path(path.parent, name))

    def remove(self, file: File) -> None:
        self._require_unchanged(file)
        file.path.unlink()
        self._read.pop(str(file.path), None)
        self.writes += 1

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def file(self, path: str) -> File:
        now = signature(path)
        with open(path, "rb") as file:
            data = file.read(LARGEST + 1)
        try:
            if len(data) > LARGEST:
                raise BadInput(f"it is larger than {LARGEST // 10**6} MB")
            text, fault = decode(data), ""
        except BadInput as problem:
            # Enough to find the page's id, in UTF-16 too, so that forgetting still reaches it.
            text, fault = data.decode("ascii", "ignore").replace("\0", ""), str(problem)
        return File(Path(path), now, front_matter.as_written(text), fault)

    def _require_unchanged(self, file: File) -> None:
        if signature(file.path) != file.signature:
            raise Changed

    def _write(self, path: Path, text: str, mode: int) -> None:
        # The store is the original, so a page need not be forced to disk.
        with replacing(path, mode=mode, durable=False) as file:
            file.write(text.encode(errors="replace"))
        self._give_to_owner(path)
        self._read.pop(str(path), None)
        self.writes += 1

    def _give_to_owner(self, path: Path) -> None:
        """Give a file to the vault's owner, who could not edit what the host makes as root."""
        if os.name == "posix" and os.geteuid() == 0:
            with suppress(OSError):
                owner = self.vault.stat()
                os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def _unused_path(parent: Path, name: str) -> Path:
    paths = (parent / f"{name}{f' {number}' if number > 1 else ''}.md" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))
