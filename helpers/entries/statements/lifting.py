"""The former path."""

from ...notes.wordings import type_of as type_of
