"""Gives coding agents the memory, through their hooks. Like host/, it only translates."""
