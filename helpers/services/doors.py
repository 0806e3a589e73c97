"""Checks that the owner is still recognised: a host may move the files that they speak through."""

from collections.abc import Iterator

from ..intake.speakers import Door, door_of
from ..settings.source import SettingsSource
from ..store import state
from ..store.store import Store

_SEEN = "unknown-door:"
#: The browser's doors, each with what it must still call.
_BROWSERS = {"api/message.py": b".communicate(", "plugins/_commands/api/commands.py": b"resolve_command"}


def advice(path: str) -> str:
    return (
        f"A message or a command came through {path}, which is not known to be yours, so it was kept apart "
        f"from your memory. If only you speak through it, update Honcho Memory, or add door:{path} to "
        "“Senders who are you” in the settings."
    )


def note_unknown(store: Store, path: str) -> None:
    with store.writing() as db:
        state.put(db, _SEEN + path, path)


def faults(store: Store, source: SettingsSource) -> Iterator[str]:
    with store.reading() as db:
        seen = state.under(db, _SEEN)
    listed = source.get().owner_senders
    # Another plugin's door is most likely a stranger's, and nothing to mend.
    yield from (advice(path) for path in seen if door_of(path, "", listed) is Door.UNSEEN)
    if not source.usr or not (source.usr.parent / "run_ui.py").is_file():
        return
    for name, call in _BROWSERS.items():
        path = source.usr.parent / name
        is_there = path.is_file() and call in path.read_bytes()
        if not is_there and not any(sender.startswith("door:") for sender in listed):
            yield (
                f"This Agent Zero no longer speaks for you through {name}, so you may not be recognised. "
                "Update Honcho Memory, or send a message and do what the notice then says."
            )
