"""The readers of other programs' files. `table.py` lists them."""
