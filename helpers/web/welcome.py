"""Takes a user from the saved chats to what memory knows, with one click on the host's welcome screen."""

from functools import partial

from ..base.model import Scope
from ..base.paths import PLUGIN_NAME
from ..base.text import counted
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..intake.origins import Origin
from ..notes.write_ups import Estimate
from ..services import import_offer
from .background import background
from .jobs import Pending

_OPEN = f"open-modal:/plugins/{PLUGIN_NAME}/webui/main.html"
# The script in extensions/webui/open_modal_before/ begins the work before this modal opens.
_BEGIN = f"{_OPEN}?write-up"
# The host asks for its cards only when the screen appears.
_ASK_AGAIN = (
    '<span x-init="setTimeout(() => $el.isConnected && $store.welcomeStore.refreshBanners(), 2500)"></span>'
)


def cost(memory: Memory, caller: Caller) -> Estimate | None:
    """Return what `begin` would send to the model, or None while that is being worked out."""
    scheduler, slow = memory.scheduler, background(memory).cost
    status, writer = scheduler.status(caller.settings), scheduler.models(Scope())
    basis = status.old, status.refused, caller.settings, writer and (writer.name, writer.window)
    if not memory.offered_chats():
        return slow.get(scheduler.estimate, "stored", (basis, status.waiting))
    work = partial(import_offer.cost, memory.transfer, caller, scheduler.models)
    return slow.get(work, "saved", (basis, import_offer.basis(memory.store, memory.settings.usr)))


def begin(memory: Memory, caller: Caller) -> None:
    """Import the saved chats if they are on offer, and write up everything. A repeat does nothing."""
    pages = background(memory)
    with pages.beginning:
        if _is_under_way(memory):
            return
        if memory.offered_chats():
            saved = Pending("Agent Zero's saved chats", memory.transfer.import_saved_chats, caller)
            pages.jobs.begin(saved, then=partial(ask_for_all, memory))
        elif memory.scheduler.status(caller.settings).has_offer:
            ask_for_all(memory)
        pages.write_ups.clear()
        pages.is_write_up_awaited = True


def ask_for_all(memory: Memory) -> None:
    memory.scheduler.ask_for_all()
    memory.tick()
    background(memory).write_ups.clear()


def card(memory: Memory) -> dict[str, object]:
    """Return the welcome screen's card about the earlier chats, or nothing."""
    caller = memory.caller(Origin())
    settings = caller.settings
    if not (settings.enabled and settings.save_messages):
        return {}
    is_under_way = _is_under_way(memory)
    unknown, status = memory.offered_chats(), memory.scheduler.status(settings)
    if is_under_way:
        left = f"{status.what} left." if status.is_asked_for else "They are being imported."
        return _card("progress", "Honcho Memory is reading your chats", left + _ASK_AGAIN, "Show progress")
    name, title = "import" if unknown else "write-up", "Let Honcho Memory read your earlier chats"
    if settings.chat_notes and (unknown or status.has_offer):
        if (estimate := cost(memory, caller)) is None:
            return _card(name, title, f"Working out what that takes…{_ASK_AGAIN}", "")
        if estimate.calls:
            text = f"{estimate} The chats go to your utility model, which notes your rules, people and plans."
            return _card(name, title, text, "Import and write up" if unknown else "Write them up", _BEGIN)
    if unknown:
        text = f"It does not know {counted(unknown, 'saved chat')} yet. Importing uploads nothing."
        return _card(name, title, text, "Import chats")
    if background(memory).is_write_up_awaited and not status.has_offer:
        return _card("done", "Your chats are written up", "New chats now know them.", "See what it knows")
    return {}


def _is_under_way(memory: Memory) -> bool:
    """Return whether the import or the write-up that `begin` started still runs."""
    pages = background(memory)
    # The job is read first, as it asks for the write-up before it ends.
    is_importing = bool(pages.jobs.latest and pages.jobs.latest.is_running)
    return pages.is_write_up_awaited and (
        is_importing or memory.scheduler.status(memory.settings.get()).is_asked_for
    )


def _card(name: str, title: str, html: str, button: str, action: str = _OPEN) -> dict[str, object]:
    return {
        "id": f"honcho-memory-{name}",
        "title": title,
        "html": html,
        "cta_text": button,
        "cta_action": action,
    }
