import pytest


@pytest.fixture
def penny(host):
    """A chat with a financial adviser."""
    chat = host.chat()
    chat.command("/hatch financial adviser Penny")
    chat.command("/companions talk Penny")
    return chat


@pytest.fixture
def draft():
    """A role as a model would write it."""

    def make(name="Pace", **changes):
        texts = {"voice": "Upbeat.", "attention": "Weekly distance.", "declines": "Diagnoses."}
        return {
            "name": name,
            "purpose": "Trains for a marathon.",
            **texts,
            "tools": ["search_engine"],
        } | changes

    return make
