"""Moved to knowledge.speakers."""

from ..knowledge.speakers import Door, Speaker, channel_sender, classify, door_of, resident

__all__ = ["Door", "Speaker", "channel_sender", "classify", "door_of", "resident"]
