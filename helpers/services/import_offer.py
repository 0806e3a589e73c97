"""The offer to import the host's saved chats. It is made on the first run, and then never again."""

from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..base.notices import Notices
from ..intake.caller import Caller
from ..notes.write_ups import Estimate, Models, WriteUps
from ..store import queries, state
from ..store.errors import StoreError
from ..store.store import Store
from ..transfer.transfer import Transfer

_KEY = "welcome"
_OFFERED_FOR = 14 * 86_400


def offer(store: Store, transfer: Transfer, usr: Path | None, now: float) -> int:
    """Return how many saved chats memory knows nothing of, or 0 when there is nothing to offer."""
    if usr is None or transfer.has_imported_saved_chats():
        return 0
    # What is stored can still be read, and the worker reports the fault.
    with suppress(StoreError):
        store.fold(0.4)
    with store.reading() as db:
        until = state.get(db, _KEY)
        if until is not None and now >= until:
            return 0
        unknown = sum(
            not queries.exists(db, queries.EVERYTHING, chat=path.parent.name, archived=None)
            for path in usr.glob("chats/*/chat.json")
        )
    if until is None:
        # Later chats are remembered as they happen, so an empty start needs no offer later on.
        with store.writing() as db:
            state.put(db, _KEY, now + _OFFERED_FOR if unknown else 0)
    return unknown


def cost(transfer: Transfer, caller: Caller, models: Models) -> Estimate:
    """Return what it takes to write up the saved chats, by importing them into a temporary store."""
    source = transfer.source
    with TemporaryDirectory(prefix="honcho-memory-") as folder:
        store = Store(Path(folder), Notices(lambda notice: None), source.isolated_projects)
        replace(transfer, store=store).import_saved_chats(caller, lambda fault: None)
        saved = WriteUps(store, source).estimate(models)
    # The same click has whatever else is unread written up.
    stored = WriteUps(transfer.store, source).estimate(models)
    return Estimate(*map(sum, zip(astuple(saved), astuple(stored), strict=True)))


def decline(store: Store) -> None:
    with store.writing() as db:
        state.put(db, _KEY, 0)
