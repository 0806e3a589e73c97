"""Holds the whole plugin below its entry points. docs/architecture.md describes the folders."""
