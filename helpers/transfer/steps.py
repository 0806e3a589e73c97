"""Reads a chat's prompts and steps again, from Agent Zero's saved chat or a coding agent's transcript."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..base import ids
from ..base.coerce import to_dict, to_list, to_text
from ..base.errors import BadInput
from ..base.model import USER
from ..base.paths import PLUGIN_NAME
from ..base.step import Prompt, Step
from ..intake.own_commands import OWN_COMMAND
from . import records, sources
from .formats import table
from .formats.reader import Found, Message
from .times import read_time

#: A file with the time and the size of its last change.
_Version = tuple[Path, float, int]

_PRIVATE = ("private", "was_private", "private_part", "inherits_privacy")
_PARENT = re.compile(rb'"(?:_parallel_)?parent_context_id":\s*"([^"]+)"')
_ECHO = re.compile(r"\A(?:bash|PS|python|node)>.*\n+")
_RAISED = ("warning", "error")
_DEEPEST = 4
_UNREADABLE = (OSError, BadInput, ValueError, RecursionError)


def read(usr: Path | None, chat: str, paths: Sequence[str]) -> Sequence[Prompt | Step]:
    """Return what happened in a chat, in order, with its helpers' steps. What is unreadable gives nothing."""
    files = [
        each for path in map(Path, paths) for each in (path, *path.parent.glob(f"{path.stem}/subagents/*"))
    ]
    folder = usr / "chats" / chat if usr and ids.is_valid(chat) else None
    if folder and (own := _versions([folder / "chat.json"])):
        files += [*folder.glob("backups/pre-compact-*.json"), own[0][0]]
        files += _children(own[0], folder.parent)
    return _read(chat, _versions(files))


def _versions(files: Sequence[Path]) -> tuple[_Version, ...]:
    found = []
    for path in dict.fromkeys(files):
        with suppress(OSError):
            found += [(path, (status := path.stat()).st_mtime, status.st_size)] if path.is_file() else []
    return tuple(found)


def _children(parent: _Version, chats: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    """Yield the chats of its subordinates, and of theirs. Only a child's file tells whose it is."""
    for each in _versions(list(chats.glob("*/chat.json"))) if depth and _family(parent)[1] else ():
        if _family(each)[0] == parent[0].parent.name:
            yield from (each[0], *_children(each, chats, depth - 1))


@lru_cache(maxsize=8_192)
def _family(version: _Version) -> tuple[str, bool]:
    """Return the chat that a saved chat works for, and whether it has called a subordinate itself."""
    with suppress(*_UNREADABLE):
        found = _PARENT.search(content := version[0].read_bytes())
        return found[1].decode() if found else "", b"call_subordinate" in content
    return "", False


@lru_cache(maxsize=2)
def _read(chat: str, versions: tuple[_Version, ...]) -> Sequence[Prompt | Step]:
    found: list[Prompt | Step] = []
    for path, *_ in versions:
        # A transcript may have been imported from two places.
        time, known = 0.0, set(found)
        try:
            for each in _in_file(path, chat):
                timed = replace(each, time=(time := max(time, each.time or 0)))
                found += [] if timed in known else [timed]
        except _UNREADABLE:
            # It may be the part that says that the chat is private.
            return []
    return sorted(found, key=lambda each: each.time or 0)


def _in_file(path: Path, chat: str) -> Iterator[Prompt | Step]:
    source = sources.of_file(path)
    if path.name == "chat.json" or table.of(source) is table.SAVED_CHAT:
        yield from _in_saved_chat(to_dict(json.loads(path.read_bytes(), strict=False)), chat)
        return
    for each in found_in(source):
        if isinstance(each, Step) and each.chat == chat:
            yield each
        elif isinstance(each, Message) and (each.chat, each.role) == (chat, USER):
            yield Prompt(each.text, each.time)


def found_in(source: sources.Source) -> Iterator[Found]:
    """Yield what a transcript holds, and pass over its bad records."""
    reader = None
    for record in records.read(source):
        reader = reader or next((each() for each in table.READERS if each.knows(to_dict(record.value))), None)
        with suppress(BadInput):
            yield from reader.take(record.value) if reader and not record.fault else ()
    yield from reader.end() if reader else ()


def _in_saved_chat(saved: dict[str, Any], chat: str) -> Iterator[Prompt | Step]:
    """Yield from the chat's log, which has times and every subordinate's steps, unlike its history."""
    if any(map(to_dict(to_dict(saved.get("data")).get(PLUGIN_NAME)).get, _PRIVATE)):
        raise BadInput("The chat has been private.")
    is_child, commands = saved.get("id") != chat, dict[str, str]()
    items = [to_dict(each) for each in to_list(to_dict(saved.get("log")).get("logs"))]
    for item, following in zip(items, [*items[1:], {}], strict=False):
        kind, content, given = item.get("type"), to_text(item.get("content")), to_dict(item.get("kvps"))
        time, by_helper = read_time(item.get("timestamp")), is_child or bool(item.get("agentno"))
        if kind == "user" and not (is_child or OWN_COMMAND.fullmatch(content)):
            yield Prompt(content, time)
        elif kind == "code_exe":
            # A call without code waits for more output of the shell's last command.
            shell = f"{item.get('agentno')} {given.get('session') or 0}"
            runtime = to_text(given.get("runtime"))
            commands[shell] = to_text(given.get("code")) or commands.get(shell, "")
            tool = f"{runtime} shell" if runtime in ("python", "nodejs") else "shell"
            if runtime != "reset":
                yield Step(chat, tool, commands[shell], _ECHO.sub("", content), time, None, by_helper)
        elif kind in ("tool", "mcp"):
            arguments = {name: value for name, value in given.items() if not name.startswith("_")}
            tool, command = (
                to_text(given.get("_tool_name")) or kind,
                json.dumps(arguments, ensure_ascii=False),
            )
            # A tool that raises leaves no result, and the host logs the error after it.
            raised = to_text(following.get("content")) if following.get("type") in _RAISED else ""
            failed = content.lstrip()[:5].lower() == "error" if content else bool(raised)
            yield Step(chat, tool, command, content or raised, time, failed, by_helper)
