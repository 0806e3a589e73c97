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
