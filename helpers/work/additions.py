"""Which lines of a handoff came from which chat, so that forgetting a chat takes them out. All pure.

The entry's data holds them under `added`: by chat, a digest of each line. The lines of the chat that began
the handoff need none, as the whole handoff goes with that chat.
"""

from dataclasses import replace

from ..base.data import names, with_data
from ..base.model import Entry
from ..base.text import digest
from .handoff_text import Body, parse, write

_UNTITLED = "Untitled"


def noted(entry: Entry, old: Body, new: Body, chat: str) -> Entry:
    """After `chat` has changed the handoff from `old` to `new`."""
    before, after = set(_marks(old)), _marks(new)
    added = {other: [mark for mark in after if mark in marks] for other, marks in _added(entry).items()}
    if chat not in ("", entry.scope.chat):
        added[chat] = [*added.get(chat, []), *(mark for mark in after if mark not in before)]
    return _with_added(entry, added)


def without(entry: Entry, chat: str) -> Entry:
    added = _added(entry)
    if marks := added.pop(chat, []):
        title, *lines = write(parse(entry.text)).split("\n")
        kept = [line for line in lines if _mark(line) not in marks]
        entry = replace(entry, text="\n".join([_UNTITLED if _mark(title) in marks else title, *kept]))
    return with_data(
        _with_added(entry, added), chats=[each for each in names(entry, "chats") if each != chat]
    )


def _added(entry: Entry) -> dict[str, list[str]]:
    added = entry.data.get("added")
    pairs = added.items() if isinstance(added, dict) else ()
    return {chat: marks for chat, marks in pairs if isinstance(marks, list)}


def _with_added(entry: Entry, added: dict[str, list[str]]) -> Entry:
    rest = {name: value for name, value in entry.data.items() if name != "added"}
    kept = {chat: marks for chat, marks in added.items() if marks}
    return replace(entry, data=rest | {"added": kept} if kept else rest)


def _marks(body: Body) -> list[str]:
    return [_mark(line) for line in write(body).split("\n")]


def _mark(line: str) -> str:
    return digest(line, length=8)
