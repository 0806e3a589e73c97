"""Memory as Markdown pages that can be edited."""
