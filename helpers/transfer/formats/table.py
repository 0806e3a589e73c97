"""Lists the import formats, and tells from a file's content which one it has."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from ...base.coerce import to_dict, to_list
from ...base.errors import BadInput
from ...store import opencode
from .. import records, sources
from ..run import Run
from ..sources import Source
from . import builtin, claude_recall, documents, markdown
from .chatgpt import ChatGPT
from .claude import Claude, ClaudeProjects
from .message_lists import MessageList, OpenWebUI, ShareGPT
from .other_sessions import Gemini, OpenClaw, OpenCode, Pi, PromptHistory
from .reader import Found, Reader, Skipped, notes_with
from .sessions import ClaudeCode, Codex
from .transcript import Transcript

#: The first that knows a record reads the file.
READERS = (
    *(ChatGPT, Claude, ClaudeProjects, ClaudeCode, Codex, Gemini, OpenCode, OpenClaw, Pi, PromptHistory),
    *(OpenWebUI, Transcript, ShareGPT, MessageList),
)
UNDERSTOOD = (
    "These are understood: exports of ChatGPT, Claude and Open WebUI; sessions of Claude Code, Codex, Gemini "
    "CLI, OpenCode, pi and OpenClaw; OpenAI and ShareGPT message lists; Markdown; claude-recall's lessons "
    "and handoffs; Agent Zero's saved chats and backups; and this plugin's transcripts and exports"
)

_RECORDS_TO_RECOGNISE = 50
_RECORD = re.compile(r"(?m)\A\s*\[\s*(?:\[\s*)?(?:[{\]]|\Z)|^[ \t\ufeff]*\{")
_EXPORT = re.compile(r'"format"\s*:\s*"honcho-memory"')
_OWN_PAGE = re.compile(r"---\s*?\n(?:(?!---).*\n)*?honcho_memory(?:_[a-z]+)?:")
_CHAT = re.compile(r'"(agents|logs)"\s*:\s*\[\s*[{\]]')
_MESSAGE = re.compile(r'(?i)"(role|sender|from|mapping|sessionId|payload)"\s*:')


class Unknown(BadInput):
    """A file has none of the known formats."""

    def __init__(self, reason: str = "") -> None:
        super().__init__(f"is not in a known format{reason and f' ({reason})'}. {UNDERSTOOD}")


@dataclass(frozen=True, slots=True)
class Format:
    """An import format, with the function that reads it."""

    label: str
    #: None for the two formats that are stored by rules of their own.
    read: Callable[[Source, Run], Iterable[Found]] | None = None
    #: Files of a lower number are read first.
    stage: int = 1


EXPORT, SAVED_CHAT = Format("export"), Format("Agent Zero's chats")


def of(source: Source, reached: Callable[[int], None] = lambda offset: None) -> Format:
    """Return the format of a file, or raise `Unknown`."""
    if source.signature == opencode.SIGNATURE:
        return _of_reader(OpenCode)
    head, reason = source.head(), ""
    if _OWN_PAGE.match(head):
        # A second copy of a note would outlive its correction.
        return Format("Markdown", lambda source, run: [Skipped("written by this plugin's vault")], 2)
    if _EXPORT.search(head) and not source.name.lower().endswith(markdown.SUFFIXES):
        return EXPORT
    chat = head.lstrip().startswith("{") and _CHAT.search(head)
    if chat and not _MESSAGE.search(head, 0, chat.start()):
        return SAVED_CHAT
    if claude_recall.knows(head) and not records.starts_with_one(head):
        return Format("claude-recall", _lessons)
    is_document = documents.knows(source.location)
    is_markdown = is_document or markdown.is_markdown(source.name, head)
    if records.starts_with_one(head) or (_RECORD.search(head) and not is_markdown):
        for record in islice(records.read(source, lambda offset: reached(0)), _RECORDS_TO_RECOGNISE):
            first = to_dict(next(iter(to_list(record.value)), record.value))
            if reader := next((each for each in READERS if each.knows(first)), None):
                return _of_reader(reader)
            if record.is_cut_off and not (reason or is_markdown):
                raise BadInput(sources.INCOMPLETE)
            reason = reason or f"line {record.line}: {record.fault or 'no message or chat'}"
        if not (reason or is_markdown):
            return _of_reader(Transcript)
    if is_markdown:
        # After the sessions, which name the folders that Claude Code's memory files are about.
        return Format("agents' files", _document, 2) if is_document else Format("Markdown", _markdown, 2)
    if records.is_blank(head):
        return _of_reader(Transcript)
    raise Unknown(reason)


def builtin_memory(project: str) -> Format:
    def read(source: Source, run: Run) -> Iterator[Found]:
        with source.open() as file:
            yield from builtin.read(file, project)

    return Format(builtin.LABEL, read)


def _of_reader(reader: type[Reader]) -> Format:
    return Format(reader.label, partial(_records, reader), reader.stage)


def _records(kind: type[Reader], source: Source, run: Run) -> Iterator[Found]:
    reader = kind(run.day_first, source.location, run.project_names)
    stream = records.read(source, run.reached)
    if first := next(stream, None):
        yield from records.taken(chain([first], stream), reader.take, source, run.fault)
        yield from reader.end()
    else:
        run.tally.remarks.append(f"{source.name} is empty.")


def _document(source: Source, run: Run) -> Iterator[Found]:
    # A cloned repository could otherwise have any file on this machine read.
    if source.path and not source.path.resolve().name.lower().endswith(markdown.SUFFIXES):
        raise BadInput("is a link to a file that is not Markdown, and was not read")
    folder, place = documents.folder_of(source, run.folders), source.path or source.place
    found = documents.read(source.location.name, source.page(), str(source.location) if place else "")
    return notes_with(found, folder=(folder, ""))


def _markdown(source: Source, run: Run) -> Iterator[Found]:
    found = markdown.read(source.location.name, source.page(), source.place)
    return notes_with(found, origin=source.place or source.location.name)


def _lessons(source: Source, run: Run) -> Iterator[Found]:
    home, stats = source.path.absolute().parent if source.path else Path(), {}
    with suppress(OSError, ValueError, RecursionError):
        stats = to_dict(json.loads((home / "stats.json").read_bytes())) if source.path else {}
    folder = str(home.parent) if home.name == ".claude-recall" else ""
    return claude_recall.read(source.page(), stats, folder)
