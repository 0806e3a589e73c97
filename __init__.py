"""Honcho Memory: long-term memory for Agent Zero. docs/python.md describes these names."""

from importlib import import_module

_MODULES = {
    "base.errors": ("BadInput", "Problem"),
    "base.model": ("Block", "Entry", "Item", "Scope"),
    "base.notices": ("Notice",),
    "base.writer": ("NoAnswer", "Writer"),
    "cli.main": ("main",),
    "notes.about": ("Known",),
    "notes.notes": ("Saved",),
    "honcho_helper": ("Memory",),
    "intake.caller": ("Caller",),
    "intake.origins": ("Origin",),
    "recall.embedding": ("Embedder", "local_embedder"),
    "remote.links": ("Timeouts",),
    "remote.probe": ("Verdict",),
    "services.doctor": ("Finding",),
    "services.forgetting": ("Outcome", "Plan", "Target"),
    "settings.resolve": ("Settings",),
}
__all__ = sorted(name for names in _MODULES.values() for name in names)


def __getattr__(name: str) -> object:
    # On demand: the host imports this package before the plugin's own packages are installed.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".helpers.{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
