"""Lists the files that the plugin ships, and copies them."""

import shutil
from pathlib import Path

from ..base.paths import PLUGIN_DIR

#: Named, so that nothing else lying in a checkout is shipped.
NAMES = (
    *("plugin.yaml", "default_config.yaml", "requirements.txt", "LICENSE", "README.md", "CHANGELOG.md"),
    *("__init__.py", "guard.py", "hooks.py", "execute.py"),
    *("api", "commands", "docs", "examples", "extensions", "helpers", "prompts", "roles"),
    *("tools", "webui"),
)
_LITTER = shutil.ignore_patterns(".*", "__pycache__", "*.pyc", "*.orig", "*.rej", "*~")


def copy_to(folder: Path) -> None:
    for name in NAMES:
        copy(PLUGIN_DIR / name, folder / name)


def copy(source: Path, target: Path) -> None:
    """Copy a file or a folder, if it exists."""
    if source.is_dir():
        shutil.copytree(source, target, ignore=_LITTER)
    elif source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)
