"""Sets up what the plugin needs. Standard library only: it runs while packages are missing."""
