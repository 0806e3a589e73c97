"""Everything that talks to Honcho."""
