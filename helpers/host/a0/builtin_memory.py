"""Deletes from the host's own memory plugin, and keeps it from memorising a private chat."""

import asyncio
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from ...base.errors import Problem

NAME = "_memory"
SAVING_TOOL = "memory_save"


def delete(index: str, ids: Sequence[str]) -> int:
    """Delete memories, and return how many were there. It blocks, and loads no embedding model."""
    try:
        host = import_module("plugins._memory.helpers.memory")
        store = host.Memory.index.get(index)
        if store is None:
            if not (folder := Path(host.abs_db_dir(index))).joinpath("index.faiss").exists():
                return 0
            # Deleting embeds nothing. The flag is the one with which the host reads this file itself.
            unused = import_module("langchain_core.embeddings").FakeEmbeddings(size=1)
            store = host.MyFaiss.load_local(str(folder), unused, allow_dangerous_deserialization=True)
        return len(asyncio.run(host.Memory(store, index).delete_documents_by_ids(list(ids))))
    except (ImportError, AttributeError, TypeError, OSError, RuntimeError, ValueError) as fault:
        raise Problem(
            f"Agent Zero's built-in memory still holds something that you forgot ({fault}). "
            "It is tried again; you can also delete it under Memory, in the menu at the top of the sidebar."
        ) from fault


def stop_memorising(call: dict[str, Any]) -> None:
    """Change what one call for its settings returns."""
    if isinstance(call.get("result"), dict):
        call["result"] = call["result"] | {"memory_memorize_enabled": False}
