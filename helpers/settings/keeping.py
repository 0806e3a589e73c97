"""Saves the settings at an uninstall, and restores them at the next install. A ZIP is updated that way.

The host deletes them with the plugin.
"""

from pathlib import Path

from ..base.decoding import decode
from ..base.errors import Problem
from ..base.paths import PLUGIN_NAME
from . import files

KEPT = "kept-settings.json"


def keep(usr: Path) -> bool:
    """Copy the settings to the data folder, and return whether there were any. Raises OSError or BadInput."""
    plugin = usr / "plugins" / PLUGIN_NAME
    # Whoever installs the plugin again wants it on, but not in a project that had it off.
    switches = [path for path in files.in_scopes(usr, PLUGIN_NAME, ".toggle-[01]") if path.parent != plugin]
    texts = {
        path.relative_to(usr).as_posix(): decode(path.read_bytes(), str(path))
        for path in [*files.in_scopes(usr, PLUGIN_NAME, "config.json"), *switches]
    }
    if texts:
        files.write_private(usr / PLUGIN_NAME / KEPT, {"installation": _installation(usr), "files": texts})
    return bool(texts)


def restore(usr: Path) -> bool:
    """Give a new installation what the last one kept, unless it has its own. Raises Problem."""
    path = usr / PLUGIN_NAME / KEPT
    kept, fault = files.document(path)
    texts = kept.get("files")
    if fault:
        raise Problem(f"{fault} It holds the settings of an earlier installation: mend or delete it.")
    if not isinstance(texts, dict) or _installation(usr) in (None, kept.get("installation")):
        return False
    try:
        for name, text in texts.items():
            if _is_wanted(usr, Path(name)):
                (usr / name).parent.mkdir(parents=True, exist_ok=True)
                files.write(usr / name, str(text))
        path.unlink(missing_ok=True)
    except OSError as error:
        raise Problem(f"The settings in {path} could not be restored ({error.strerror}).") from None
    return True


def _is_wanted(usr: Path, name: Path) -> bool:
    if name.is_absolute() or ".." in name.parts or name.parts[-3:-1] != ("plugins", PLUGIN_NAME):
        return False
    is_deleted_project = name.parts[0] == "projects" and not usr.joinpath(*name.parts[:2]).is_dir()
    rivals = ".toggle-[01]" if name.name.startswith(".toggle") else name.name
    return not is_deleted_project and not any((usr / name.parent).glob(rivals))


def _installation(usr: Path) -> int | None:
    """Return what tells one installation from the next: the only file time that a copy cannot keep."""
    try:
        return (usr / "plugins" / PLUGIN_NAME / "plugin.yaml").stat().st_ctime_ns
    except OSError:
        return None
