import pytest

from honcho_memory.helpers.work import git


@pytest.fixture(autouse=True)
def patient_git(monkeypatch):
    """A busy machine must not make git seem hung."""
    monkeypatch.setattr(git, "SECONDS", 3)


@pytest.fixture
def work(rig):
    return rig.memory.work


@pytest.fixture
def typed(rig):
    """Types a message, and returns what the chat is told of its lines."""

    def type_in(text, chat="c1", project="shop", **origin):
        rig.now += 1
        request = rig.memory.work.pending.add_typed(rig.caller(chat, project=project, **origin), text)
        return "\n".join(report.text for report in rig.memory.work.pending.settle(request))

    return type_in


@pytest.fixture
def shop(rig):
    """The owner in the project "shop", under the settings of the moment."""
    return lambda chat="c1", **origin: rig.caller(chat, project="shop", **origin)
