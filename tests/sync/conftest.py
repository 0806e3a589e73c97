import pytest


@pytest.fixture
def server(honcho):
    return honcho


@pytest.fixture
def join(make_machine, server):
    """Makes a machine on the server's workspace."""

    def make(name="", **settings):
        machine = make_machine()
        machine.connect(server, machine_name=name, **settings)
        return machine

    return make


@pytest.fixture
def a(join):
    return join("laptop")


@pytest.fixture
def b(join):
    return join("desk")
