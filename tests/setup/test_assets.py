import base64
import dataclasses
import hashlib
import tarfile

import pytest

from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.setup import assets


@pytest.fixture
def integrity(tmp_path, programs):
    """Has npm fetch an invented package, and returns that package's hash."""
    (tmp_path / "script.js").write_text("export default 1;")
    archive = tmp_path / "fetched.tgz"
    with tarfile.open(archive, "w:gz") as files:
        files.add(tmp_path / "script.js", f"package/{assets.HTMX.member}")
    programs("npm", f"assert sys.argv[-1] == 'htmx.org@2.0.11'; shutil.copy({str(archive)!r}, '.')")
    return "sha512-" + base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode()


def test_the_script_is_fetched_once(tmp_path, integrity, monkeypatch):
    monkeypatch.setattr(assets, "HTMX", dataclasses.replace(assets.HTMX, integrity=integrity))
    assets.install(tmp_path)
    fetched = assets.htmx_path(tmp_path).stat().st_ino
    assets.install(tmp_path)
    assert assets.htmx_path(tmp_path).stat().st_ino == fetched
    assert [path.read_text() for path in (tmp_path / "webui/vendor").iterdir()] == ["export default 1;"]
    assert assets.advice(tmp_path) == ""


@pytest.mark.usefixtures("integrity")
def test_an_archive_with_another_hash_is_refused(tmp_path):
    with pytest.raises(Problem, match="hash differs"):
        assets.install(tmp_path)
    assert assets.missing(tmp_path) == ["htmx.org"]


def test_a_missing_or_failing_npm_is_explained(tmp_path, programs):
    with pytest.raises(Problem, match=r"npm is not installed.*npm pack htmx.org@2.0.11"):
        assets.install(tmp_path)
    programs("npm", "sys.exit('npm warn old\\nnpm error code ENOTFOUND')")
    with pytest.raises(Problem, match=r"npm failed \(npm error code ENOTFOUND\)"):
        assets.install(tmp_path)
