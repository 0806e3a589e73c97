"""Keeps what lets work go on where it was left: lessons, handoffs, the activity log and the state of git."""
