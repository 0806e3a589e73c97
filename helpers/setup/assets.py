"""Fetches the pages' script library from npm, into a folder that git ignores."""

import base64
import hashlib
import shutil
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import Problem
from ..base.files import replacing
from ..base.paths import PLUGIN_DIR
from . import packages


@dataclass(frozen=True, slots=True)
class Asset:
    """One file of an npm package."""

    package: str
    version: str
    #: npm's hash of the package's archive.
    integrity: str
    member: str

    @property
    def file_name(self) -> str:
        """Return a name with the version, so that an update never finds the old file in a cache."""
        return f"{self.package}-{self.version}.js"


HTMX = Asset(
    "htmx.org",
    "2.0.11",
    "sha512-Thx/WtpeOQqSrqBCw/A1cwGJGg4UrVa3+sW0GmrM3p4gJgO89ecH4qtbnyzDDWFvBTqjnIMCgELTNt636dtamA==",
    # As a module it sets no global that another plugin's htmx could meet.
    "dist/htmx.esm.js",
)


def htmx_path(plugin: Path = PLUGIN_DIR) -> Path:
    return plugin / "webui" / "vendor" / HTMX.file_name


def missing(plugin: Path = PLUGIN_DIR) -> list[str]:
    return [] if htmx_path(plugin).is_file() else [HTMX.package]


def advice(plugin: Path = PLUGIN_DIR) -> str:
    """Return what is missing and how to get it, or "" if nothing is."""
    if not missing(plugin):
        return ""
    return (
        f"Missing script: {HTMX.package}. It is fetched with npm when Agent Zero starts. By hand, run: "
        f"npm pack {HTMX.package}@{HTMX.version} and copy its {HTMX.member} to {htmx_path(plugin)}"
    )


def install(plugin: Path = PLUGIN_DIR) -> None:
    """Fetch what is missing. Raises Problem."""
    try:
        if missing(plugin):
            fetch(HTMX, htmx_path(plugin))
    except Problem as failure:
        raise Problem(f"{failure}. {advice(plugin)}") from None


def fetch(asset: Asset, target: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise Problem("npm is not installed")
    try:
        with tempfile.TemporaryDirectory() as folder:
            packages.run([npm, "pack", "--ignore-scripts", f"{asset.package}@{asset.version}"], folder)
            content = _unpack(asset, next(Path(folder).glob("*.tgz"), None))
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target, mode=0o644) as file:
            file.write(content)
    except OSError as error:
        raise Problem(f"{target} could not be written ({error.strerror})") from None


def _unpack(asset: Asset, archive: Path | None) -> bytes:
    digest = hashlib.sha512(archive.read_bytes() if archive else b"").digest()
    if f"sha512-{base64.b64encode(digest).decode()}" != asset.integrity:
        raise Problem(f"What npm fetched is not {asset.package} {asset.version}: its hash differs")
    with tarfile.open(archive) as files:
        member = files.extractfile(f"package/{asset.member}")
        assert member is not None
        return member.read()
