"""Takes over the settings of the older community plugin, `honcho`, so that its users keep their memory.

The host deletes a plugin's settings with the plugin, so a copy is kept in the data folder.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from . import files, schema
from .resolve import CLOUD_URL, Layer

NAME = "honcho"
SOURCE = "the older Honcho plugin"
COPY = "older-plugin.json"
WARNING = (
    f"The older Honcho plugin (usr/plugins/{NAME}) is still switched on, so Honcho may get each message "
    "twice. Its settings are taken over: switch it off or uninstall it in Agent Zero's plugin list."
)
#: Of two keys for one setting the later wins, as it does there.
_KEYS = {
    "honcho_workspace_id": "workspace",
    "honcho_global_workspace_id": "workspace",
    "honcho_user_id": "user_peer",
    "honcho_agent_peer_id": "agent_peer",
    "honcho_cache_ttl": "cache_ttl",
    "honcho_max_context_tokens": "context_tokens",
    "honcho_debug": "debug",
    "honcho_api_url": "url",
    "honcho_capture_enabled": "save_messages",
}


def take_over(usr: Path, data_dir: Path) -> dict[str, Layer]:
    """Return the older plugin's settings by their file's path from usr/, and bring the copy up to date."""
    copied, fault = files.document(data_dir / COPY)
    known = {name: raw for name, raw in copied.items() if isinstance(raw, dict)}
    faults = {f"plugins/{NAME}/config.json": fault} if fault else {}
    for path in files.in_scopes(usr, NAME, "config.json"):
        name = path.relative_to(usr).as_posix()
        document, fault = files.document(path)
        if not fault:
            known[name] = _translated(document)
            faults.pop(name, None)
        elif name not in known:
            faults[name] = fault
    if known and known != copied:
        # What was read applies all the same, and the next look tries again.
        with suppress(OSError):
            files.write_private(data_dir / COPY, known)
    return {
        name: Layer(SOURCE, known.get(name, {}), unreadable=faults.get(name, "")) for name in known | faults
    }


def layer(taken: Mapping[str, Layer], usr: Path, own_files: Iterable[Path]) -> Layer:
    """Return the older plugin's settings for the first scope of `own_files` that has any."""
    theirs = (path.parent.with_name(NAME) / path.name for path in own_files)
    names = (Path(os.path.relpath(path, usr)).as_posix() for path in theirs)
    return next((taken[name] for name in names if name in taken), Layer(SOURCE, {}))


def is_enabled(usr: Path) -> bool:
    """Return whether the older plugin is installed, and switched on anywhere."""
    folder = usr / "plugins" / NAME
    return (folder / "plugin.yaml").exists() and (
        not (folder / ".toggle-0").exists() or any(files.in_scopes(usr, NAME, ".toggle-1"))
    )


def _translated(document: Mapping[str, object]) -> dict[str, object]:
    raw = {ours: document[key] for key, ours in _KEYS.items() if not schema.is_blank(document.get(key))}
    # It saves the cloud's address also for those who have no key, and so have never sent anything.
    if str(raw.get("url")).strip().rstrip("/").lower() == CLOUD_URL:
        del raw["url"]
    return raw
