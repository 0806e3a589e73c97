"""Answers the slash commands. They only parse, call a verb and print."""
