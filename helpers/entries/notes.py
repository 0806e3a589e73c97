"""The former path of notes/notes.py."""

from ..notes.notes import *  # noqa: F403
