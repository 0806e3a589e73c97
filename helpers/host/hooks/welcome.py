"""The card on the host's welcome screen that offers to import the saved chats."""

from typing import Any

from ...base.paths import PLUGIN_NAME
from ...base.text import counted
from ...store.errors import StoreError
from ..a0.occasion import Occasion
from ..a0.runtime import memory, off_loop


async def on_banners(at: Occasion, banners: list[dict[str, Any]], **_: Any) -> None:
    if count := await off_loop("welcome", _unknown_chats):
        banners.append(
            {
                "id": "honcho-memory-import",
                "type": "info",
                "priority": 40,
                "title": "Let Honcho Memory read your earlier chats",
                "html": f"It does not know {counted(count, 'saved chat')} yet. Importing uploads nothing.",
                "cta_text": "Import chats",
                "cta_action": f"open-modal:/plugins/{PLUGIN_NAME}/webui/main.html",
                "dismissible": True,
                "source": "backend",
            }
        )


def _unknown_chats() -> int:
    settings = memory().settings.get()
    try:
        is_wanted = settings.enabled and settings.save_messages
        if not is_wanted or memory().transfer.has_imported_saved_chats():
            return 0
        return memory().dashboard.welcome()
    except StoreError:
        # The worker reports it.
        return 0
