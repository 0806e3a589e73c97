"""Views behind the plugin's pages."""
