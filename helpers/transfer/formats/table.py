"""Lists the import formats, and tells from a file's content which one it has."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from ...base.coerce import to_dict, to_list
from ...base.decoding import decode
from ...base.errors import BadInput
from .. import records
from ..run import Run
from ..sources import Source
from . import claude_memory, claude_recall, markdown
from .chatgpt import ChatGPT
from .claude import Claude
from .message_lists import MessageList, OpenWebUI, ShareGPT
from .reader import Found, FoundNote, Reader
from .sessions import ClaudeCode, Codex
from .transcript import Transcript

#: The first that knows a record reads the file.
READERS = (ChatGPT, Claude, ClaudeCode, Codex, OpenWebUI, Transcript, ShareGPT, MessageList)
UNDERSTOOD = (
    "These are understood: exports of ChatGPT, Claude and Open WebUI; sessions of Claude Code and Codex; "
    "OpenAI and ShareGPT message lists; Markdown; claude-recall's lessons and handoffs; Agent Zero's saved "
    "chats and backups; and this plugin's transcripts and exports"
)
LARGEST_PAGE = 5_000_000

_RECORDS_TO_RECOGNISE = 50
_RECORD = re.compile(r"(?m)\A[\s\ufeff]*\[\s*(?:\[\s*)?(?:[{\]]|\Z)|^[ \t\ufeff]*\{")


class Unknown(BadInput):
    def __init__(self, reason: str = "") -> None:
        super().__init__(f"is not in a known format{reason and f' ({reason})'}. {UNDERSTOOD}")


@dataclass(frozen=True, slots=True)
class Format:
    label: str
    #: Yields each thing with its line, or 0.
    read: Callable[[Source, Run], Iterator[tuple[int, Found]]]

    @property
    def is_own(self) -> bool:
        return self.label == Transcript.label


def of(source: Source) -> Format:
    head, reason = source.head().replace("\r\n", "\n").replace("\r", "\n"), ""
    if claude_recall.knows(head) and not records.starts_with_one(head):
        return Format("claude-recall", _lessons)
    is_markdown = markdown.is_markdown(source.name, head)
    if records.starts_with_one(head) or (_RECORD.search(head) and not is_markdown):
        for record in islice(records.read(source), _RECORDS_TO_RECOGNISE):
            first = to_dict(next(iter(to_list(record.value)), record.value))
            if reader := next((each for each in READERS if each.knows(first)), None):
                return Format(reader.label, partial(_records, reader))
            reason = reason or f"line {record.line}: {record.fault or 'no message or chat'}"
        if not (reason or is_markdown):
            return Format(Transcript.label, partial(_records, Transcript))
    if is_markdown:
        return Format("Markdown", _markdown)
    if records.is_blank(head):
        return Format(Transcript.label, partial(_records, Transcript))
    raise Unknown(reason)


def _records(kind: type[Reader], source: Source, run: Run) -> Iterator[tuple[int, Found]]:
    reader, number = kind(run.day_first), 0
    stream = records.read(source, run.reached)
    for number, record in enumerate(stream, 1):
        try:
            if record.fault:
                raise BadInput(record.fault)
            for found in reader.take(record.value):
                yield record.line, found
        except BadInput as problem:
            # An export may be one line.
            which = f", in record {number:,}" if record.line == 1 < number else ""
            run.fault(f"{source.name}:{record.line}: {problem}{which}")
    if not number:
        run.tally.remarks.append(f"{source.name} is empty.")
    yield from ((0, found) for found in reader.end())


def _markdown(source: Source, run: Run) -> Iterator[tuple[int, Found]]:
    folder = claude_memory.folder_of(source, run.folders)
    for found in markdown.read(source.name.replace("\\", "/"), _text(source), source.place):
        yield 0, replace(found, folder=(folder, "")) if isinstance(found, FoundNote) else found


def _lessons(source: Source, run: Run) -> Iterator[tuple[int, Found]]:
    home, stats = source.path.absolute().parent if source.path else Path(), {}
    with suppress(OSError, ValueError, RecursionError):
        stats = to_dict(json.loads((home / "stats.json").read_bytes())) if source.path else {}
    folder = str(home.parent) if home.name == ".claude-recall" else ""
    return ((0, found) for found in claude_recall.read(_text(source), stats, folder))


def _text(source: Source) -> str:
    if source.size > LARGEST_PAGE:
        raise BadInput(f"is larger than {LARGEST_PAGE // 10**6} MB, the limit for Markdown")
    with source.open() as file:
        return "\n".join(decode(file.read()).rstrip("\x1a").splitlines())
