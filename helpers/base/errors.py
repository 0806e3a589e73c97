"""Defines the errors that are meant for the user. Each message says what happened and what to do."""


class Problem(Exception):
    """Something went wrong in a way the user can understand."""


class BadInput(Problem):
    """What was asked for cannot be done as it was asked."""
