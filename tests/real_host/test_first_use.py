"""The host makes each of its loops on first use, without a lock."""

from concurrent.futures import ThreadPoolExecutor

from support.scripted_model import DEFAULT_ANSWER

# The second thread to make a loop finishes well after the first has begun to run its own.
UNLUCKY_TIMING = """

import time as _time

_start, _pauses = EventLoopThread._start, {}


def _start_slowly(self):
    if not getattr(self, "loop", None):
        _time.sleep(next(_pauses.setdefault(self.thread_name, iter([1])), 2))
        self.loop = asyncio.new_event_loop()
    _start(self)


EventLoopThread._start = _start_slowly
"""


def test_two_first_messages_at_once_are_both_answered(make_host, model):
    host = make_host()
    with (host.root / "helpers" / "defer.py").open("a") as source:
        source.write(UNLUCKY_TIMING)
    host.start()
    chats = [host.new_chat() for _ in range(2)]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda chat: host.say(chat, "Hello."), chats)) == [DEFAULT_ANSWER] * 2
