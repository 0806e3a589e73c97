"""Chooses what the model is told, and fits it to a budget."""
