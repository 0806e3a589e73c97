"""Real installers, on scratch environments and invented wheels, with no index."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from types import SimpleNamespace

import pytest

from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.setup import packages

UV = os.environ.get("A0_UV") or shutil.which("uv")


def files_of(name, version, requires=()):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {line}\n" for line in requires)
    files = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    return files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in files)}


class Environment:
    def __init__(self, folder):
        self.folder, self.wheels = folder, folder / "wheels"
        self.wheels.mkdir()
        venv.create(folder / "a host", symlinks=True)
        self.python = folder / "a host" / "bin" / "python"
        self.site = next(folder.glob("a host/lib/*/site-packages"))

    def require(self, *lines):
        (self.folder / "requirements.txt").write_text("# A comment.\n\n" + "\n".join(lines))

    def offer(self, name, version, requires=()):
        with zipfile.ZipFile(
            self.wheels / f"{name.replace('-', '_')}-{version}-py3-none-any.whl", "w"
        ) as whl:
            for path, text in files_of(name, version, requires).items():
                whl.writestr(path, text)

    def have(self, name, version):
        for path, text in files_of(name, version).items():
            (self.site / path).parent.mkdir(exist_ok=True)
            (self.site / path).write_text(text)

    def installed(self):
        names = {path.stem for path in self.site.glob("*.dist-info")}
        return {name for name in names if not name.startswith(("pip-", "setuptools-"))}


@pytest.fixture
def host(tmp_path, monkeypatch, programs):
    environment = Environment(tmp_path)
    monkeypatch.setattr(packages, "PLUGIN_DIR", tmp_path)
    for name, value in {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}.items():
        monkeypatch.setenv(name, value)
    for name in ("PIP_FIND_LINKS", "UV_FIND_LINKS"):
        monkeypatch.setenv(name, str(environment.wheels))
    return environment


@pytest.fixture(params=["ensurepip", "uv beside the interpreter"])
def installer(request, host):
    if request.param != "ensurepip":
        if not UV:
            pytest.skip("uv is not installed")
        host.python.with_name("uv").symlink_to(UV)
    return request.param


def test_what_is_lacking_is_installed_and_nothing_of_the_hosts_moves(host, installer):
    host.have("Base_Lib", "1.0")
    host.have("honcho-ai", "2.0")
    host.offer("base-lib", "2.0")
    host.offer("honcho-ai", "2.7", ["base-lib>=1", "extra-lib"])
    host.offer("honcho-ai", "2.8", ["base-lib>=2"])
    host.offer("extra-lib", "1.0")
    host.require("honcho-ai>=2.7,<3", "base-lib>=1")

    assert packages.install(host.python) == ["honcho-ai"]
    assert host.installed() == {"Base_Lib-1.0", "honcho_ai-2.7", "extra_lib-1.0"}
    assert (host.site / "pip").exists() == (installer == "ensurepip")
    assert packages.install(host.python) == []


def test_a_package_that_would_move_the_hosts_is_refused_with_the_command(host, installer):
    host.have("base-lib", "1.0")
    host.offer("base-lib", "2.0")
    host.offer("honcho-ai", "2.8", ["base-lib>=2"])
    host.require("honcho-ai>=2.7,<3")

    with pytest.raises(Problem, match=r"Missing package: honcho-ai\. .*failed.* Run: .*'honcho-ai>=2.7,<3'"):
        packages.install(host.python)
    assert host.installed() == {"base_lib-1.0"}


def test_pip_takes_over_when_uv_fails(host, programs):
    subprocess.run([host.python, "-m", "ensurepip"], check=True, capture_output=True)
    programs("uv", f"open({str(host.folder / 'tried')!r}, 'w'); sys.exit('error: no certificate')")
    host.offer("htmx-flask", "0.1")
    host.require("htmx-flask>=0.1")
    assert packages.install(host.python) == ["htmx-flask"]
    assert (host.folder / "tried").exists()


def test_a_hosts_package_that_is_too_old_is_named_and_left(host):
    host.have("base-lib", "1.9")
    host.offer("base-lib", "2.0")
    host.require("base-lib>=1.10")
    with pytest.raises(Problem, match=r"base-lib>=1.10 \(found 1.9\)"):
        packages.install(host.python)
    assert host.installed() == {"base_lib-1.9"}


def test_the_sdk_is_not_installed_over_its_namesake(host, monkeypatch):
    host.have("honcho", "2.0.0")
    host.offer("honcho-ai", "2.7")
    host.require("honcho-ai>=2.7,<3")
    with pytest.raises(Problem, match="unrelated package honcho"):
        packages.install(host.python)
    assert host.installed() == {"honcho-2.0.0"}

    monkeypatch.syspath_prepend(host.site)
    assert packages.missing() == ["honcho-ai"]
    assert "same import name" in packages.advice()


def test_a_program_that_is_not_python_is_refused(host, programs):
    programs("other", "print('hello')")
    with pytest.raises(Problem, match="not a Python interpreter"):
        packages.install(shutil.which("other"))


def test_looking_and_setting_up_import_only_the_standard_library():
    script = (
        "import sys; before = set(sys.modules)\n"
        "from honcho_memory.helpers.setup import ensure, install, packages\n"
        "print(packages.missing(), {name.split('.')[0] for name in sys.modules.keys() - before}"
        " - sys.stdlib_module_names - {'_honcho_memory_setup'})"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[] {'honcho_memory'}"


@pytest.mark.parametrize(
    ("installed", "loaded", "is_usable", "stays"),
    [("2.0.1", "2.0.1", False, True), ("2.7.0", "2.0.1", True, False), ("2.7.0", "2.7.0", True, True)],
)
def test_an_old_sdk_that_another_plugin_loaded_is_never_used(mocker, installed, loaded, is_usable, stays):
    real = packages._version_here
    mocker.patch.object(
        packages, "_version_here", lambda name: installed if name == packages.SDK else real(name)
    )
    mocker.patch.dict(sys.modules, {"honcho": SimpleNamespace(__version__=loaded), "honcho.peer": object()})
    assert packages.prepare_sdk() == is_usable
    assert ("honcho" in sys.modules, "honcho.peer" in sys.modules) == (stays, stays)
