"""Imports, pulls and exports memory."""
