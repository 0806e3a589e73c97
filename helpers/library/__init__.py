"""The dashboard's reads and edits."""
