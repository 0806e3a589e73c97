"""What a person typed into a coding agent, which gives much else the role "user" too."""

import os
import re
from pathlib import Path, PureWindowsPath

from ..base.text import digest
from ..settings.source import SettingsSource
from . import sessions

# The agents' own tags have several words: system-reminder, environment_context, ide_selection.
_ADDED = re.compile(r"\s*<([a-z]+(?:[-_][a-z]+)+|skill)(?: [^<>\n]{0,200})?>")
_REMINDER = "system-reminder"
_COMMAND = re.compile(r"<command-name>([^<]{1,200})</command-name>\s*<command-args>")
_NOT_TYPED = re.compile(
    r"\[Request interrupted|Caveat: The messages below|This session is being continued from"
    r"|# AGENTS\.md instructions|Another language model started|You were originally given instructions"
    r"|Stop hook feedback|Base directory for this skill|Implement the following plan:\n\n#|/[\w:-]+\Z"
)
_EDITOR = ("# Context from my IDE setup", "# Files mentioned by the user")
_REQUEST = "## My request for Codex:"


def typed(prompt: str) -> str:
    """Empty if none of it is theirs."""
    if prompt.startswith("<command-message>") and (command := _COMMAND.search(prompt)):
        words = prompt[command.end() :].partition("</command-args>")[0].strip()
        return f"{command[1]} {words}" if words else ""
    start = 0
    while (tag := _ADDED.match(prompt, start)) and (end := prompt.find(f"</{tag[1]}>", tag.end())) >= 0:
        start = end + len(tag[1]) + 3
    prompt = prompt[start:].strip()
    if prompt.endswith(f"</{_REMINDER}>"):
        prompt = prompt.partition(f"<{_REMINDER}>")[0].strip()
    if prompt.startswith(_EDITOR):
        prompt = prompt.partition(_REQUEST)[2].strip()
    return "" if _NOT_TYPED.match(prompt) else prompt


def chat_of(agent: str, session: str) -> str:
    """The same for a session that is heard live, and that is imported later."""
    return f"{agent}-{session if re.fullmatch(r'[0-9A-Za-z_-]{1,64}', session) else digest(session)}"


def project_of(folder: str, source: SettingsSource, origin: str = "") -> str:
    """The host's project in that folder or on that repository; else the repository's name, or the folder's.

    The folder may be on another machine. `origin` is its repository's address, if that is known.
    """
    path = Path(os.path.realpath(folder)) if os.path.isabs(folder) and os.path.isdir(folder) else None
    projects = Path(os.path.realpath(source.usr / "projects")) if source.usr else None
    if path and projects and projects in path.parents:
        return path.relative_to(projects).parts[0]
    repository = sessions.find_repository(path) if path else None
    name = repository.name if repository else sessions.repository_name(origin) if origin else ""
    for project in source.projects() if name else ():
        own = (
            projects
            and (projects / project / ".git").exists()
            and sessions.find_repository(projects / project)
        )
        if own and own.name == name:
            return project
    # It reads both kinds of separator.
    place = PureWindowsPath(folder)
    is_home = path == Path.home() or re.fullmatch(r"(?i)(\w:)?/(root|(home|users)/[^/]+)", place.as_posix())
    return (
        name.rpartition("-")[0].strip(". ")[:100] if name else "" if is_home else place.name.strip(". ")[:100]
    )
