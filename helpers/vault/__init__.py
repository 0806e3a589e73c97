"""Keeps memory as Markdown pages, and takes their edits back."""
