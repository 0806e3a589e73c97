"""Edits, cuts and removes entries, finds their repeats, and outlines chats."""
