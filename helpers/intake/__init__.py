"""Who speaks, and what may be kept of their words."""
