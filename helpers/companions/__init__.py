"""Companions: host profiles with a role, a Honcho peer, notes and a track record of their own."""
