import threading

from honcho_memory import Memory


def test_closing_waits_for_the_work_under_way(tmp_path, monkeypatch):
    memory = Memory(tmp_path, print)
    begun, awaited, ended = threading.Event(), threading.Event(), []
    join = threading.Thread.join

    def step():
        begun.set()
        ended.append(awaited.wait(20))

    def join_and_tell(thread, seconds):
        awaited.set()
        join(thread, seconds)

    monkeypatch.setattr(threading.Thread, "join", join_and_tell)
    memory.upkeep.schedule("test", step, 0)
    assert begun.wait(20)
    memory.close()

    assert ended == [True]
