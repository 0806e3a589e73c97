"""Fixtures for the real coding agents: set CODING_AGENTS_DIR to a folder with one npm prefix for each."""

from contextlib import closing

import pytest

from support.hooks import end_workers
from support.namespaces import Namespace
from support.real_agents import RealAgent, require_agents
from support.repository import Repository


@pytest.fixture
def make_agent(rig, tmp_path):
    """Makes an agent that is connected to the rig's memory, and works in the repository `shop`."""
    require_agents()
    rig.configure(recall_deadline_ms=3000, embeddings="off")
    (repository := Repository(tmp_path / "shop")).commit("Begin")
    made = []

    def make(name):
        made.append(agent := RealAgent(name, tmp_path / f"{name}-home", repository.path))
        agent.connect("--data", rig.data, "connect", name)
        return agent

    with closing(Namespace()) as namespace, namespace.entered():
        yield make
        end_workers(rig.data)
        for agent in made:
            agent.model.close()
    faults = rig.data / "hooks/faults.log"
    assert not faults.exists(), faults.read_text()


@pytest.fixture(params=["gemini", "codex", "opencode", "pi"])
def agent(request, make_agent):
    return make_agent(request.param)
