"""The host's own memory plugin."""

from typing import Any

from .runtime import host_module

NAME = "_memory"


def is_on(context: Any) -> bool:
    return NAME in host_module("helpers.plugins").get_enabled_plugins(context.agent0)


def stop_memorising(call: dict[str, Any]) -> None:
    """Change what one call for its settings returns."""
    if isinstance(call.get("result"), dict):
        call["result"] = call["result"] | {"memory_memorize_enabled": False}
