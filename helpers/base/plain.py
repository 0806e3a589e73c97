"""The earlier home of these functions."""

from .sanitising import neutralise, without_blocks
from .text import day

__all__ = ["day", "neutralise", "without_blocks"]
