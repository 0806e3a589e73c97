"""Keeps companions, which are host profiles with a role, a Honcho peer, notes and a track record."""
