"""Gets a turn's blocks to a provider that keeps the conversation, and so is sent only new messages."""

from typing import Any


def response_id(agent: Any) -> str:
    """Return the response that the provider will continue from, or "" if it gets the whole prompt."""
    state = agent.data.get("responses_state")
    return str(state.get("response_id") or "") if isinstance(state, dict) else ""


def add_once(call_data: dict[str, Any], text: str, sent_after: str | None) -> str | None:
    """Add a block to the new messages, unless the provider has it.

    `sent_after` is what this last returned for the block, and None at first: the response that the
    block was sent after, or "" if it went in a whole prompt.
    """
    if not text or "responses_local_input_items" not in call_data:
        return sent_after
    previous, items = str(call_data.get("previous_response_id") or ""), call_data.get("responses_input_items")
    if not previous or not isinstance(items, list):
        return ""
    # A reply that the host cut short is not kept, so the next call continues from the same response.
    if sent_after not in (None, previous):
        return sent_after
    items.append({"role": "user", "content": text})
    return previous


def is_replayed(message: Any) -> bool:
    """Return whether the host replays this reply natively, which it does only after an unchanged prefix."""
    responses = (message.get("metadata") or {}).get("responses") or {}
    return "history_prefix_hash" in (responses.get("capability") or {})
