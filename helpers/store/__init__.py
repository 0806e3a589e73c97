"""Keeps the embedded SQLite store. All of the plugin's SQL is here."""
