"""Holds the functions that run at the host's hook points."""
