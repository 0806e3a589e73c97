"""The earlier home of the stop words."""

from .stemming import STOP_WORDS

__all__ = ["STOP_WORDS"]
