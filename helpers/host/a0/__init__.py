"""Holds the only code that touches Agent Zero's modules, chats and agents."""
