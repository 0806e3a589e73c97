"""Forwards to `status`, for `services/forgetting.py`."""

from .status import has_other_machines as has_others

__all__ = ["has_others"]
