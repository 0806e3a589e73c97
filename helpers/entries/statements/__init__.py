"""Finds what a person says of themselves for good, in their own words. Nothing here touches the store."""
