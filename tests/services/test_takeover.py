"""When the step that takes over from the built-in memory is offered, and when it is refused."""

from contextlib import closing

import pytest

from honcho_memory.helpers.base.errors import BadInput, Problem
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.services.parts import Host
from honcho_memory.helpers.services.takeover import Takeover


@pytest.fixture
def takeover(rig):
    (rig.usr / "plugins/_memory").mkdir(parents=True)
    (rig.usr.parent / "plugins/_memory").mkdir(parents=True)
    with closing(Memory(rig.data, print, background=False, host=Host())) as inside:
        yield Takeover(inside.transfer)


def test_it_is_offered_until_it_is_taken_or_declined(rig, takeover):
    assert takeover.is_offered
    takeover.take(rig.caller(""), print)
    assert (takeover.is_done, takeover.is_offered) == (True, False)
    takeover.decline()
    assert (takeover.is_done, takeover.is_offered, takeover.is_possible) == (False, False, True)


def test_it_needs_both_memories_on_inside_the_host(rig, takeover):
    assert not Takeover(rig.memory.transfer).is_offered
    (rig.usr / "plugins/_memory/.toggle-0").touch()
    assert not takeover.is_offered
    with pytest.raises(BadInput, match="both memories must be on"):
        takeover.take(rig.caller(""), print)


def test_an_index_that_cannot_be_read_leaves_the_built_in_memory_on(rig, takeover):
    (rig.usr / "memory/default").mkdir(parents=True)
    (rig.usr / "memory/default/index.pkl").write_bytes(b"torn")
    faults = []
    with pytest.raises(Problem, match="nothing was switched off"):
        takeover.take(rig.caller(""), faults.append)
    assert "is damaged" in faults[0]
    assert not takeover.is_done
