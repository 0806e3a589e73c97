"""The settings: their schema, where they are found, and how they are checked."""
