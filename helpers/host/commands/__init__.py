"""The slash commands: they parse and print."""
