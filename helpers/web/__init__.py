"""Serves the plugin's pages, in the host and in the stand-alone console."""
