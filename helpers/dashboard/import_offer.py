"""The offer to import the host's saved chats: made on the first run, and then never again."""

from pathlib import Path

from ..store import figures, state
from ..store.store import Store

_KEY = "welcome"
_OFFERED_FOR = 14 * 86_400


def offer(store: Store, usr: Path | None, now: float) -> int:
    """How many saved chats memory knows nothing of; 0 when there is nothing to offer."""
    if usr is None:
        return 0
    with store.reading() as db:
        until = state.get(db, _KEY)
        if until is not None and now >= until:
            return 0
        unknown = sum(not figures.has_chat(db, path.parent.name) for path in usr.glob("chats/*/chat.json"))
    if until is None:
        # Later chats are remembered as they happen, so an empty start needs no offer later on.
        with store.writing() as db:
            state.put(db, _KEY, now + _OFFERED_FOR if unknown else 0)
    return unknown


def decline(store: Store) -> None:
    with store.writing() as db:
        state.put(db, _KEY, 0)
