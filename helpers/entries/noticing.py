"""The former path of notes/noticing.py."""

from ..notes.noticing import *  # noqa: F403
