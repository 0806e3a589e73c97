"""Under any faults, every recorded message is on the server exactly once, in order, or visibly waiting."""

import secrets
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from honcho_memory.helpers.store import outbox
from support.rig import Rig, eventually

FAULTS = ["drop", "lose-reply", "hold", "html", 401, 402, (429, 20), 500, 502, 503, 504, None]
STEPS = st.one_of(
    st.tuples(st.just("say"), st.sampled_from("ab"), st.sampled_from([1, 1, 2, 30])),
    st.tuples(st.just("say"), st.sampled_from("ab"), st.just(1)),
    st.tuples(st.just("uploads fail"), st.lists(st.sampled_from(FAULTS), min_size=1, max_size=4)),
    st.tuples(st.just("requests fail"), st.lists(st.sampled_from(FAULTS), min_size=1, max_size=6)),
    st.tuples(st.just("deliver"), st.sampled_from([0, 3, 30])),
    st.tuples(st.just("deliver"), st.just(0)),
    st.tuples(st.sampled_from(["restart", "refuse connections"])),
)


@settings(max_examples=40)
@given(steps=st.lists(STEPS, min_size=8, max_size=20))
def test_once_and_in_order_or_visibly_waiting(any_honcho, steps):
    server, run, said = any_honcho, secrets.token_hex(4), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder)) as rig:

        def deliver(seconds):
            def pause(wait):
                # The server finishes a request that it holds within the time that the plugin allows.
                rig.now += wait
                server.release()

            rig.memory.sync(seconds, pause)
            server.release()

        def check():
            arrived = {chat: server.texts(f"chat-{chat}") for chat in said}
            assert all(texts == said[chat][: len(texts)] for chat, texts in arrived.items())
            status = rig.memory.store.read(outbox.counts)
            assert status.uploaded <= sum(map(len, arrived.values()))
            assert status.uploaded + status.queued == sum(map(len, said.values()))
            return status

        rig.connect(server)
        for action, *arguments in steps:
            if action == "say":
                chat = run + arguments[0]
                for _ in range(arguments[1]):
                    said[chat].append(f"word {len(said[chat]) // 2}")
                    rig.say(said[chat][-1], chat)
            elif action == "uploads fail":
                server.fail_uploads(*arguments[0])
            elif action == "requests fail":
                left = list(arguments[0])
                server.fault = lambda request, left=left: left.pop() if left else None
            elif action == "restart":
                rig.restart()
            elif action == "refuse connections":
                server.stop()
                deliver(3)
                server.start()
            else:
                deliver(arguments[0])
                check()
        deliver(30)
        server.mend()
        deliver(3600)
        assert check().queued == 0
        assert {chat: server.texts(f"chat-{chat}") for chat in said} == said


def test_a_deliverer_killed_mid_request_leaves_no_lock_and_no_duplicate(rig, any_honcho):
    rig.connect(any_honcho)
    rig.say("only once")
    any_honcho.fault = lambda request: "hang" if request.is_upload else None
    command = [sys.executable, "-P", "-m", "honcho_memory.helpers.cli.main", "--data", rig.data, "sync"]
    with subprocess.Popen(command) as process:
        upload = eventually(
            lambda: next((found for found in any_honcho.requests if found.is_upload), None), 60
        )
        process.kill()
    any_honcho.answer(upload)
    any_honcho.mend()

    assert rig.sync().uploaded == 1
    assert any_honcho.texts("chat-c1") == ["only once"]
