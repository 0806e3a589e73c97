"""Honcho Memory: long-term memory for Agent Zero."""
