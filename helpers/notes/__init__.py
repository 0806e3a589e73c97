"""Keeps the notes about a person: saved, noticed by a plain wording, or made by a model's write-up."""
