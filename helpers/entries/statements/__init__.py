"""The former paths of two functions."""
