"""Lessons, handoffs, the activity log and the state of git: what lets work go on where it was left."""
