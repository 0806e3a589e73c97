"""Finds and installs the packages of requirements.txt, without moving any that the host has."""

import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ..base.errors import Problem
from ..base.paths import PLUGIN_DIR
from ..base.text import one_line

SDK = "honcho-ai"
#: An unrelated process manager, whose files would overwrite the SDK's or be overwritten by them.
NAMESAKE = "honcho"
#: The host needs neither, so an old version that another plugin left may be replaced.
_OURS = (SDK, "htmx-flask")
_NAMESAKE_ADVICE = (
    f"The unrelated package {NAMESAKE} is installed, and has the same import name as {SDK}. "
    f"Uninstall both {NAMESAKE} and {SDK} first."
)
_STANDARD_VERSION = re.compile(r"(\d+!)?\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[\w.]+)?")
_LIST_INSTALLED = (
    "import importlib.metadata as m, json;"
    "found = [d.metadata for d in m.distributions()];"
    "print(); print(json.dumps([[d.get('Name'), d.get('Version')] for d in found]))"
)
_TIMEOUT = 300


@dataclass(frozen=True, slots=True)
class Requirement:
    """One line of requirements.txt."""

    name: str
    line: str

    def admits(self, version: str) -> bool:
        """Return whether the version is in range. requirements.txt uses only >= and <."""
        bounds = re.findall(r"(>=|<)\s*([\d.]+)", self.line)
        return all((_release(version) >= _release(bound)) == (sign == ">=") for sign, bound in bounds)


def requirements() -> list[Requirement]:
    text = (PLUGIN_DIR / "requirements.txt").read_text(encoding="utf-8")
    lines = filter(None, (line.partition("#")[0].strip() for line in text.splitlines()))
    return [Requirement(_canonical(re.split(r"[^\w.-]", line)[0]), line) for line in lines]


def missing() -> list[str]:
    """Return the required packages that this process cannot use, without importing any."""
    return [requirement.name for requirement in _unmet(_version_here)]


def advice() -> str:
    """Return what is missing here and how to get it, or "" if nothing is."""
    unmet = _unmet(_version_here)
    return _advice(unmet, _version_here, sys.executable) if unmet else ""


def prepare_sdk() -> bool:
    """Return whether the SDK may be imported, and unload an old one that has since been replaced."""
    installed, loaded = _version_here(SDK), sys.modules.get(NAMESAKE)
    if installed and SDK in missing():
        return False
    if installed and loaded and getattr(loaded, "__version__", None) != installed:
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == NAMESAKE]:
            sys.modules.pop(name, None)
    return True


def install(python: str | Path = sys.executable) -> list[str]:
    """Install what `python` lacks, and return the names. Raises Problem if any is still missing."""
    python = os.path.abspath(python)  # Not resolved: a virtual environment's Python is a link.
    with tempfile.TemporaryDirectory() as folder:
        before = _installed(python, folder)
        unmet = _unmet(before.get)
        possible = [requirement for requirement in unmet if _can_install(requirement, before)]
        failure = _install(python, possible, before, folder) if possible else ""
        after = _installed(python, folder) if possible else before
    importlib.invalidate_caches()
    if left := _unmet(after.get):
        raise Problem(_advice(left, after.get, python, failure))
    return [requirement.name for requirement in unmet]


def _install(python: str, wanted: Sequence[Requirement], installed: Mapping[str, str], folder: str) -> str:
    """Try each installer, and return why none succeeded, or "" if one did."""
    staying = sorted(installed.keys() - {requirement.name for requirement in wanted})
    pins = Path(folder, "constraints.txt")
    fixed = (name for name in staying if _STANDARD_VERSION.fullmatch(installed[name]))
    pins.write_text("".join(f"{name}=={installed[name]}\n" for name in fixed), encoding="utf-8")
    # Relative, because uv splits this argument at spaces.
    arguments = ["--quiet", "--constraint", pins.name, *(requirement.line for requirement in wanted)]
    failures = []
    for *preparations, installer in _installers(python, has_pip="pip" in installed):
        try:
            for command in (*preparations, [*installer, *arguments]):
                run(command, folder)
        except Problem as failure:
            failures.append(str(failure))
        else:
            return ""
    return "; ".join(failures)


def _installers(python: str, *, has_pip: bool) -> list[list[list[str]]]:
    """Return the ways to install, best first. Each is a list of commands; the last takes the packages."""
    pip = [python, "-m", "pip", "install"]
    uv = shutil.which("uv") or shutil.which("uv", path=os.path.dirname(python))
    ways = [[[uv, "pip", "install", "--python", python]]] if uv else []
    if has_pip:
        ways.append([pip])
    return ways or [[[python, "-m", "ensurepip"], pip]]


def _can_install(requirement: Requirement, installed: Mapping[str, str]) -> bool:
    if requirement.name == SDK and NAMESAKE in installed:
        return False
    return requirement.name in _OURS or requirement.name not in installed


def _advice(
    unmet: Sequence[Requirement], version_of: Callable[[str], str | None], python: str, failure: str = ""
) -> str:
    names = ", ".join(
        f"{need.line} (found {version})" if (version := version_of(need.name)) else need.name
        for need in unmet
    )
    sentences = [f"Missing {'package' if len(unmet) == 1 else 'packages'}: {names}."]
    if failure:
        sentences.append(f"{failure}.")
    if version_of(NAMESAKE):
        sentences.append(_NAMESAKE_ADVICE)
    *preparations, installer = _installers(python, has_pip=bool(version_of("pip")))[0]
    commands = (*preparations, [*installer, *(need.line for need in unmet)])
    return " ".join([*sentences, "Run:", " && ".join(map(shlex.join, commands))])


def _unmet(version_of: Callable[[str], str | None]) -> list[Requirement]:
    return [
        requirement
        for requirement in requirements()
        if not (version := version_of(requirement.name))
        or not requirement.admits(version)
        or (requirement.name == SDK and version_of(NAMESAKE))
    ]


def _version_here(name: str) -> str | None:
    try:
        return metadata.distribution(name).metadata["Version"]
    except (metadata.PackageNotFoundError, KeyError):
        return None


def _installed(python: str, folder: str) -> dict[str, str]:
    output = run([python, "-c", _LIST_INSTALLED], folder)
    try:
        listed = json.loads(output.splitlines()[-1])
    except (ValueError, IndexError):
        raise Problem(f"{python} is not a Python interpreter.") from None
    # Of two copies, the first on the path is the one in use.
    return {_canonical(name): version for name, version in reversed(listed) if name and version}


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _release(version: str) -> tuple[int, ...]:
    numbers = re.match(r"[\d.]*", version)
    parts = [int(part) for part in (numbers[0] if numbers else "").split(".") if part]
    return (*parts, 0, 0, 0)[:3]


def run(command: Sequence[str], folder: str | Path) -> str:
    """Return the program's output. It runs in `folder`, away from any project's settings and modules."""
    name = command[2] if command[1] == "-m" else os.path.basename(command[0])
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise Problem(f"{name} did not finish within {_TIMEOUT} s") from None
    except OSError as error:
        raise Problem(f"{name} could not be run ({error.strerror})") from None
    if done.returncode:
        raise Problem(f"{name} failed ({_reason(done.stderr) or f'status {done.returncode}'})")
    return done.stdout


def _reason(output: str) -> str:
    # pip's warnings come before its error, and npm ends with the place of its log.
    lines = output.splitlines()
    start = next((number for number, line in enumerate(lines) if "error" in line.lower()), 0)
    return one_line(" ".join(lines[start : start + 4]))[:240]
