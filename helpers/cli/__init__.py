"""Defines the command line and the MCP server. Both only parse, call a verb and print."""
