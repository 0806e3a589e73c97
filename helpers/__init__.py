"""The plugin's code; honcho_helper.py is the way in."""
