"""What goes into memory and what leaves it."""
