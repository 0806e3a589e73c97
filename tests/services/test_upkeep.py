import threading

from honcho_memory import Memory, Origin


def test_a_turn_writes_nothing_and_still_knows_what_another_chat_just_said(tmp_path, mocker):
    memory = Memory(tmp_path, print)
    memory.upkeep.stop_workers()
    mocker.patch("honcho_memory.helpers.services.reading._STORE_WAIT", 40)
    first, second, third = (memory.caller(Origin(chat=chat)) for chat in "abc")
    memory.record(first, "user", "The ferry leaves at noon.")
    assert "noon" in memory.reader.recall(second, "when does the ferry leave?", 600).text

    memory.record(second, "user", "From now on answer in French. When does the ferry leave?")
    writing = mocker.spy(memory.store, "writing")
    memory.reader.briefing(second)
    assert "noon" in memory.reader.recall(second, "when does the ferry leave?", 600).text
    assert not writing.called

    assert "answer in French" in memory.reader.briefing(third).text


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
