"""Deletes from the host's own memory plugin, changes its settings, and searches its knowledge."""

import asyncio
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from ...base.errors import Problem
from ...services.takeover import BUILTIN
from ...transfer.formats import builtin

SAVING_TOOL = "memory_save"
_STORE = "plugins._memory.helpers.memory"
_RECALL, _KNOWLEDGE = "memory_recall_enabled", "honcho_recalls_knowledge"


def delete(index: str, ids: Sequence[str]) -> int:
    """Delete memories, and return how many were there. It blocks, and loads no embedding model."""
    try:
        host = import_module(_STORE)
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


def without_memorising(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | {"memory_memorize_enabled": False}


def for_knowledge_only(settings: dict[str, Any]) -> dict[str, Any]:
    """Return its settings with recall off too. The user's own choice is kept for `recall_knowledge`."""
    return without_memorising(settings) | {_RECALL: False, _KNOWLEDGE: settings.get(_RECALL)}


async def recall_knowledge(agent: Any, loop_data: Any) -> None:
    """Do its automatic recall, which is how knowledge files reach a prompt, for those files alone."""
    plugins = import_module("helpers.plugins")
    if BUILTIN not in plugins.get_enabled_plugins(agent):
        return
    settings = plugins.get_plugin_config(BUILTIN, agent) or {}
    if not settings.get(_KNOWLEDGE) or loop_data.iteration % settings["memory_recall_interval"]:
        return
    index = (await import_module(_STORE).Memory.get(agent)).db
    request = loop_data.user_message.output_text() if loop_data.user_message else ""
    history = agent.history.output_text()[-settings["memory_recall_history_len"] :]
    found = await index.asearch(
        f"{request}\n\n{history}",
        search_type="similarity_score_threshold",
        k=settings["memory_recall_memories_max_result"],
        score_threshold=settings["memory_recall_similarity_threshold"],
        filter=builtin.is_knowledge,
        # The filter comes after the search, and the memories must not crowd the files out.
        fetch_k=max(index.index.ntotal, 1),
    )
    loop_data.extras_persistent.pop("memories", None)
    if text := "\n\n".join(each.page_content for each in found):
        loop_data.extras_persistent["memories"] = agent.parse_prompt(
            "agent.system.memories.md", memories=text
        )
