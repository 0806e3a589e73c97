"""The former path."""

from ...transfer.formats.markdown import in_first_person as in_first_person
