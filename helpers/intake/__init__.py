"""Decides whose words a message is, and redacts it before it is stored or sent."""
