"""Runs the plugin inside Agent Zero."""
