"""Installs or updates the plugin in an Agent Zero folder, for `honcho-memory install`."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput, Problem
from ..base.paths import PLUGIN_DIR, PLUGIN_NAME
from . import assets, packages

#: The files that the plugin ships. They are named, so that nothing else lying in a checkout is shipped.
SHIPPED = (
    *("plugin.yaml", "default_config.yaml", "requirements.txt", "LICENSE", "README.md", "CHANGELOG.md"),
    *("__init__.py", "guard.py", "hooks.py", "execute.py"),
    *("api", "commands", "docs", "examples", "extensions", "helpers", "prompts", "roles"),
    *("tools", "webui"),
)
_LITTER = shutil.ignore_patterns(".*", "__pycache__", "*.pyc", "*.orig", "*.rej", "*~")
#: What the host keeps inside the plugin folder.
_HOSTS_OWN = ("config.json", "execute_record.json", ".toggle-0", ".toggle-1")
_ENVIRONMENTS = (".venv", "venv", "env", ".conda")
_IMAGE_FOLDER, _IMAGE_PYTHON = Path("/a0"), Path("/opt/venv-a0/bin/python")


def copy_plugin(folder: Path) -> None:
    for name in SHIPPED:
        _copy(PLUGIN_DIR / name, folder / name)


def _copy(source: Path, target: Path) -> None:
    """Copy a file or a folder, if it exists."""
    if source.is_dir():
        shutil.copytree(source, target, ignore=_LITTER)
    elif source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


@dataclass(frozen=True, slots=True)
class Report:
    """What an installation has done."""

    folder: Path
    #: What was done, and what is left to do, as sentences for the user.
    lines: tuple[str, ...]
    #: False if packages could not be installed; the plugin is in place all the same.
    complete: bool


def install_into(a0_dir: Path, python: Path | None = None) -> Report:
    a0_dir = a0_dir.expanduser().resolve()
    target = _usr(a0_dir) / "plugins" / PLUGIN_NAME
    if python is not None and not (python.is_file() and os.access(python, os.X_OK)):
        raise BadInput(f"{python} is not a Python interpreter. Nothing was changed.")
    is_here, existed = target.resolve() == PLUGIN_DIR.resolve(), target.exists()
    if not is_here and (target.is_symlink() or (target / ".git").exists()):
        raise Problem(
            f"{target} is a link or a git checkout, and was left alone. "
            "Update it with git pull, or remove it first."
        )

    # Packages come first: a running host takes the plugin up as soon as it is there.
    package_line, complete = _install_packages(python or _find_python(a0_dir))
    try:
        notes = _fetch_assets(target) if is_here else _replace(target)
    except OSError as error:
        raise Problem(f"{target} could not be written ({error}). It is as it was.") from None
    done = "Already" if is_here else "Updated, with its settings kept," if existed else "Installed"
    return Report(target, (f"{done} in {target}.", package_line, *notes), complete)


def _usr(folder: Path) -> Path:
    """Return the host's usr/ folder. That may be given itself, as it is all that a container shares."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder, so nothing was installed. Give Agent Zero's folder.")
    if (folder / "agent.py").is_file() and (folder / "run_ui.py").is_file():
        if _is_too_old(folder):
            raise Problem(f"The Agent Zero in {folder} is too old. Update it to v2.3 or later first.")
        return folder / "usr"
    for usr in (folder / "usr", folder):
        if (usr / "plugins").is_dir() and any((usr / name).exists() for name in ("workdir", "chats")):
            return usr
    raise BadInput(f"{folder} is not Agent Zero's folder (with run_ui.py), nor its usr folder.")


def _is_too_old(a0_dir: Path) -> bool:
    """Return whether the host is too old, by the same signs that guard.py looks for inside it."""
    if (a0_dir / "plugins" / "_commands").is_dir():
        return False
    history = a0_dir / "helpers" / "history.py"
    return not (a0_dir / "helpers" / "plugins.py").is_file() or (
        history.is_file() and b"def clear_responses_provider_state" not in history.read_bytes()
    )


def _find_python(a0_dir: Path) -> Path | None:
    if not (a0_dir / "run_ui.py").is_file():
        return None
    inside = ("bin/python", "Scripts/python.exe", "python.exe")
    candidates = [a0_dir / name / program for name in _ENVIRONMENTS for program in inside]
    if a0_dir == _IMAGE_FOLDER:
        candidates.insert(0, _IMAGE_PYTHON)
    return next((path for path in candidates if path.is_file()), None)


def _install_packages(python: Path | None) -> tuple[str, bool]:
    if python is None:
        return "Agent Zero's Python was not found, so the plugin sets up its packages when it starts.", True
    try:
        added = packages.install(python)
    except Problem as failure:
        return f"The plugin tries again to set up its packages when it starts. {failure}", False
    return f"Installed {', '.join(added)} for {python}." if added else f"{python} has every package.", True


def _replace(target: Path) -> list[str]:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that renaming is atomic; the host skips folders that start with a dot.
    scratch = tempfile.mkdtemp(prefix=f".{PLUGIN_NAME}-", dir=target.parent)
    try:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        copy_plugin(new)
        if assets.missing(new):
            _copy(assets.htmx_path(target), assets.htmx_path(new))
        notes = [note.replace(str(new), str(target)) for note in _fetch_assets(new)]
        for name in _HOSTS_OWN:
            _copy(target / name, new / name)
        if target.exists():
            target.rename(old)
        try:
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
    finally:
        # A container compiles the plugin as root, and nobody else can delete those files.
        shutil.rmtree(scratch, ignore_errors=True)
    # Before the host looks, since it caches which projects have the plugin switched off.
    notes += _restore_settings(target.parents[1])
    # A running host reloads its plugins' modules when this file changes.
    os.utime(target / "hooks.py")
    return notes


def _restore_settings(usr: Path) -> list[str]:
    # Imported late: setting up needs only the standard library.
    from ..settings import keeping

    try:
        return ["The settings of the last installation are back."] if keeping.restore(usr) else []
    except Problem as failure:
        return [str(failure)]


def _fetch_assets(plugin: Path) -> list[str]:
    try:
        assets.install(plugin)
    except Problem as failure:
        return [str(failure)]
    return []
