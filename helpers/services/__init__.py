"""Combines the parts below it into what every host offers: reading, tools, forgetting, status and upkeep."""
