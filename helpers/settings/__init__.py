"""Finds, reads, checks and saves the settings."""
