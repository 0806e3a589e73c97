"""The former name of page_request.py."""

from .page_request import PageRequest

Visit = PageRequest
