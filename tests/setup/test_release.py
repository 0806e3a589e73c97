"""The ZIP, the wheel and a git URL, used outside the checkout. Building uses the package indexes."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import PurePosixPath

import httpx
import pytest

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.setup import assets, install, release
from support import hooks
from support.browser import unavailable

SCRIPT = f"webui/vendor/{assets.HTMX.file_name}"
LITTER = ("config.json", ".toggle-0", "tests/test_it.py", ".venv/x", "build/lib/honcho_memory/stale.py")
LITTER_WITHIN = (
    "helpers/__pycache__/x.pyc",
    "helpers/.hidden",
    "helpers/model.py.orig",
    "webui/vendor/old.js",
)


def run(*command, cwd, given=None):
    done = subprocess.run(command, cwd=cwd, input=given, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def does_its_main_job(command, plugin, folder):
    memory = [*command, "--data", (data := folder / "data")]
    run(*memory, "import", plugin / "examples/chats.jsonl", cwd=folder)
    assert "6543" in run(*memory, "recall", "Which port has the staging database?", cwd=folder)
    assert "always run the tests" in run(*memory, "briefing", cwd=folder)
    try:
        sent = json.dumps(hooks.payload("SessionStart", folder, source="startup"))
        reply = run(*memory, "hook", "--wait", cwd=folder, given=sent)
    finally:
        hooks.end_workers(data)
    assert "always run the tests" in hooks.context_of(reply)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the plugin, in a folder that has been worked in."""
    if not (shutil.which("npm") and shutil.which("git")):
        unavailable("npm or git is not on PATH")
    folder = tmp_path_factory.mktemp("checkout") / "honcho_memory"
    install.copy_plugin(folder)
    for name in ("pyproject.toml", ".gitignore"):
        shutil.copy(PLUGIN_DIR / name, folder)
    identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.org")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "One"]):
        run("git", *identity, *arguments, cwd=folder)
    for name in (*LITTER, *LITTER_WITHIN):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.fixture(scope="module")
def built(checkout):
    """(the ZIP, the wheel)"""
    run(sys.executable, "-m", "honcho_memory.helpers.setup.release", cwd=checkout.parent)
    return next(checkout.glob("dist/*.zip")), next(checkout.glob("dist/*.whl"))


def test_the_zip_and_the_wheel_hold_the_whole_plugin_and_nothing_else(built, checkout):
    zipped, wheeled = (set(zipfile.ZipFile(path).namelist()) for path in built)
    tracked = set(run("git", "ls-files", cwd=checkout).splitlines()) - {"pyproject.toml", ".gitignore"}
    assert zipped == {f"honcho_memory/{name}" for name in tracked | {SCRIPT}}
    assert zipped == {name for name in wheeled if not PurePosixPath(name).parts[0].endswith(".dist-info")}


def test_the_unpacked_zip_does_its_main_job(built, tmp_path):
    zipfile.ZipFile(built[0]).extractall(tmp_path)
    plugin = tmp_path / "honcho_memory"

    does_its_main_job([sys.executable, plugin / "execute.py"], plugin, tmp_path)


def test_without_htmx_nothing_is_built(tmp_path, programs, mocker, capsys):
    mocker.patch.object(assets, "missing", return_value=["htmx.org"])
    mocker.patch.object(sys, "argv", ["package", str(tmp_path / "dist")])
    assert release.main() == 1
    assert "Nothing was built: npm is not installed" in capsys.readouterr().err
    assert not (tmp_path / "dist").exists()


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip_gives_a_command_that_runs_the_demo_serves_and_installs(
    built, checkout, tmp_path, monkeypatch, way
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "env")
    # The dependencies are borrowed; a plain path does not bring this checkout along.
    (next(tmp_path.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    source = built[1] if way == "wheel" else f"git+{checkout.as_uri()}"
    pip = (sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python")
    run(*pip, "install", "--no-deps", "--ignore-installed", source, cwd=tmp_path)
    command = tmp_path / "env/bin/honcho-memory"
    [plugin] = tmp_path.glob("env/lib/*/site-packages/honcho_memory")
    assert (plugin / SCRIPT).exists() == (way == "wheel")

    assert "<memory-briefing>" in run(command, "demo", cwd=tmp_path)

    does_its_main_job([command], plugin, tmp_path)

    with subprocess.Popen([command, "serve"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as console:
        try:
            with httpx.Client(follow_redirects=True, trust_env=False) as client:
                page = client.get(console.stdout.readline().strip()).raise_for_status()
                for name in ("console.css", "dashboard.js", SCRIPT.removeprefix("webui/")):
                    served = client.get(page.url.join(f"/webui/{name}")).raise_for_status()
                    assert served.content == (plugin / "webui" / name).read_bytes()
        finally:
            console.terminate()

    for name in ("plugins", "chats"):
        (tmp_path / "usr" / name).mkdir(parents=True)
    run(command, "install", tmp_path / "usr", cwd=tmp_path)
    laid = {path.relative_to(tmp_path / "usr/plugins") for path in tmp_path.glob("usr/plugins/**/*")}
    files = {path.as_posix() for path in laid if (tmp_path / "usr/plugins" / path).is_file()}
    assert files == set(zipfile.ZipFile(built[0]).namelist())
