"""Talks to Honcho: it uploads, looks up and erases. Only `gateway.py` imports the SDK."""
