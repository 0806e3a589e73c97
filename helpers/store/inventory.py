"""The earlier home of `wordings`."""

from .queries import wordings

__all__ = ["wordings"]
