import threading
from queue import SimpleQueue

import pytest

from honcho_memory.helpers.base.worker import Worker


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_failure_is_reported_unless_the_worker_was_stopped_meanwhile(is_stopped):
    threads, reported = SimpleQueue(), []

    def step():
        threads.put(threading.current_thread())
        if is_stopped:
            worker.stop()
        raise OSError

    def failed(error):
        reported.append(type(error))
        worker.stop()

    worker = Worker("test", step, failed)
    worker.wake()
    threads.get(timeout=20).join(20)

    assert reported == ([] if is_stopped else [OSError])


def test_a_step_is_put_off_but_not_for_ever():
    ran = threading.Event()
    worker = Worker("test", ran.set, print)

    with worker._changed:
        worker.wake()
        worker.put_off(3600)
    assert not ran.wait(0.1)
    with worker._changed:
        for _ in range(20):
            worker.wake()
            worker.put_off(3600)
    assert ran.wait(20)
    worker.stop()
