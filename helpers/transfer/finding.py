"""Finds what other agents have left in the usual places on this machine. It opens no chat."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..base.text import counted

#: For each agent: the variable that moves a folder, that folder's usual place in the home, and its files.
_PLACES = {
    "Claude Code": (
        "CLAUDE_CONFIG_DIR",
        ".claude",
        "projects/*/*.jsonl projects/*/memory/*.md history.jsonl CLAUDE.md",
    ),
    "Codex": ("CODEX_HOME", ".codex", "*sessions/**/rollout-*.jsonl* history.jsonl AGENTS.md"),
    "Gemini CLI": ("GEMINI_CLI_HOME", "", ".gemini/tmp/*/chats/session-*.json* .gemini/GEMINI.md"),
    "OpenCode": ("XDG_DATA_HOME", ".local/share", "opencode/opencode*.db"),
    "OpenCode's instructions": ("XDG_CONFIG_HOME", ".config", "opencode/AGENTS.md"),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent", "sessions/*/*.jsonl AGENTS.md"),
    "OpenClaw": (
        "OPENCLAW_STATE_DIR",
        ".openclaw",
        "agents/*/sessions/*[0-9a-f].jsonl agents/*/sessions/*.jsonl.reset.* "
        "workspace/MEMORY.md workspace/USER.md workspace/AGENTS.md workspace/memory/*.md",
    ),
    "Hermes": ("HERMES_HOME", ".hermes", "memories/MEMORY.md memories/USER.md"),
}
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".claude/CLAUDE.md")
_EXPORTED = re.compile(
    r"(?i)(^|/)(conversations[^/]*\.(json|zip)|(memories|projects)(\.json|/[\w-]{36}\.json))$"
)
_NO_PROJECTS = ("Library", "AppData", "node_modules")


@dataclass(frozen=True, slots=True)
class FoundFiles:
    """The files of one agent, project or export that were found on this machine."""

    label: str
    paths: tuple[Path, ...]

    def __str__(self) -> str:
        size = sum(path.stat().st_size for path in self.paths)
        files = counted(len(self.paths), "file")
        return f"{self.label}: {os.path.commonpath(self.paths)} ({files}, {-(-size // 1000):,} kB)"


def find(home: Path, here: Path, environment: Mapping[str, str]) -> list[FoundFiles]:
    """Return the agents' own files, then the projects' instructions, and then the downloaded exports."""
    found = [
        FoundFiles(label, _files(Path(environment.get(variable) or home / usual), patterns.split()))
        for label, (variable, usual, patterns) in _PLACES.items()
    ]
    near = [each for folder in _folders(home) for each in (folder, *_folders(folder))]
    projects = (folder for folder in dict.fromkeys([here, *near]) if folder != home)
    found += [
        FoundFiles(f"Instructions for {folder.name}", _files(folder, _INSTRUCTIONS)) for folder in projects
    ]
    exports: dict[str, list[Path]] = defaultdict(list)
    for path in filter(_is_export, _files(home / "Downloads", ["*.zip", "conversations*.json"])):
        # The parts of one export of Claude's belong together.
        exports[re.sub(r"^[a-z_]+-\d{3}\.zip$", "", path.name)].append(path)
    found += [FoundFiles("A downloaded export", tuple(paths)) for paths in exports.values()]
    return [each for each in found if each.paths]


def _files(folder: Path, patterns: Iterable[str]) -> tuple[Path, ...]:
    with suppress(OSError):
        return tuple(path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.is_file())
    return ()


def _folders(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for path in sorted(folder.iterdir()):
            if not path.name.startswith((".", *_NO_PROJECTS)) and os.path.isdir(path):
                yield path


def _is_export(path: Path) -> bool:
    with (
        suppress(OSError, zipfile.BadZipFile, UnicodeError, NotImplementedError),
        zipfile.ZipFile(path) as archive,
    ):
        return any(map(_EXPORTED.search, archive.namelist()))
    return path.suffix == ".json"
