"""Describes one call of a hook point to the functions that run there."""

from .hook_call import HookCall

Occasion = HookCall
