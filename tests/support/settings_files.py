"""The files that settings are read from, in a scratch usr/ folder."""

import json
from pathlib import Path

from honcho_memory.helpers.settings.source import SettingsSource


class SettingsFiles:
    def __init__(self, root):
        self.usr = root / "usr"
        self.data = self.usr / "honcho_memory"
        self.config = self.usr / "plugins" / "honcho_memory" / "config.json"
        self.secrets = self.usr / "secrets.env"
        self.honcho = Path.home() / ".honcho" / "config.json"
        self.config.parent.mkdir(parents=True)
        self.source = SettingsSource(self.data)

    def project(self, name, *parts):
        return self.usr.joinpath("projects", name, ".a0proj", *parts)

    def project_config(self, name):
        return self.project(name, "plugins", "honcho_memory", "config.json")

    def write(self, path, content):
        """Bytes and text as they are, anything else as JSON."""
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        # A new inode, so that the change shows even within one tick of the file system's clock.
        fresh = path.with_name("fresh")
        fresh.write_bytes(content)
        fresh.replace(path)

    def save(self, **settings):
        self.write(self.config, settings)
        return self.source.get()
