"""Choosing what the model is told, and fitting it to a budget."""
