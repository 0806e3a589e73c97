"""Notes, chat notes, and the one way to edit an entry."""
