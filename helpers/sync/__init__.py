"""Keeps one memory on several machines, through a log of changes in Honcho."""
