"""Defines what Agent Zero calls when the plugin is installed, updated, configured or removed."""

from pathlib import Path
from typing import Any

from helpers.modules import import_module

guard = import_module(str(Path(__file__).with_name("guard.py")))


def install() -> None:
    # Two calls, so that after an update the second runs the new code.
    guard.call("lifecycle.unload")
    guard.call("lifecycle.install")


def pre_update() -> None:
    guard.call("lifecycle.unload")


def uninstall() -> None:
    guard.call("lifecycle.uninstall")


def get_plugin_config(default: Any = None, project_name: str = "", agent_profile: str = "") -> Any:
    return guard.call("hooks.pages.config", project_name or "", agent_profile or "", fallback=default)


def get_default_plugin_config() -> Any:
    return guard.call("hooks.pages.default_config")


def save_plugin_config(settings: dict[str, Any], project_name: str = "", agent_profile: str = "") -> None:
    """Save, and return None so that the host writes nothing itself. Raising is the only way to refuse."""
    scope = (project_name or "", agent_profile or "")
    if refusal := guard.call("hooks.pages.save_config", *scope, settings, fallback="Not saved: an error."):
        raise ValueError(refusal)
