"""Reads other programs' files. `table.py` lists the formats."""
