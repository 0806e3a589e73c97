"""The former name of hook_call.py."""

from .hook_call import HookCall

Occasion = HookCall
