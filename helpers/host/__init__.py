"""The plugin inside Agent Zero."""
