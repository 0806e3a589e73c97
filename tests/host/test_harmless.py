"""Whatever goes wrong with the plugin, the chat goes on."""

import asyncio
import builtins
import importlib
import socket
import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from honcho_memory.helpers.store import outbox
from support.fake_host import FakeHost
from support.rig import eventually


def our_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("honcho-memory")]


def use_everything(host):
    chat = host.chat()
    prompts = [chat.say("hello"), chat.say("what is my name?")]
    results = chat.command("/honcho-status").effects, chat.tool("honcho_search", query="name")
    host.run(host.afire("job_loop", None))
    chat.delete()
    return prompts, *results


@pytest.fixture
def as_shipped(monkeypatch):
    monkeypatch.delenv("HONCHO_MEMORY_STRICT")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("helpers/__init__.py", "raise RuntimeError('<b>broken</b>')"),
        ("helpers/honcho_helper.py", "def ("),
        ("helpers/store/store.py", "import a_package_that_is_missing"),
        ("helpers/settings/schema.json", "{"),
    ],
)
def test_a_broken_core_costs_one_notice(host, as_shipped, path, text):
    (host.plugin / path).write_text(text)

    prompts, effects, tool_answer = use_everything(host)
    host.purge()
    use_everything(host)

    assert [prompt.system for prompt in prompts] == ["host prompt"] * 2
    assert effects[0]["level"] == "error"
    assert "unavailable" in tool_answer
    assert ["Memory is off" in notice and "<b>" not in notice for notice in host.notifications] == [True]


def test_a_failing_part_of_a_hook_point_does_not_take_the_others_along(host, as_shipped):
    host.chat().say("Note this", "The locker code is 4471.")
    (host.plugin / "helpers/host/hooks/work.py").write_text("def on_history(*_, **__): 1 / 0")
    host.purge()

    assert "4471" in host.chat().say("what is the locker code?").recall
    assert host.stored()[-1][1:] == ("assistant", "Noted.")


@pytest.mark.parametrize("sign", ["plugin.yaml", ".git/logs/HEAD", ".toggle-1"])
@pytest.mark.parametrize("then", ["a new entry point", "a minute"])
def test_replaced_files_are_loaded_without_a_restart(host, sign, then):
    chat = host.chat()
    chat.say("our release is called Juniper")
    chat.command("/honcho-setup")
    host.run(host.afire("job_loop", None))
    module = host.plugin / "helpers/host/commands/service_commands.py"
    module.write_text(module.read_text().replace("Opening the settings", "This is newer code"))
    (host.plugin / sign).parent.mkdir(parents=True, exist_ok=True)
    with (host.plugin / sign).open("a") as file:
        file.write("\n")

    if then == "a minute":
        host.run(host.afire("job_loop", None))
        assert "usr.plugins.honcho_memory.helpers" not in sys.modules

    assert "newer code" in chat.command("/honcho-setup").answer
    assert "Juniper" in host.chat().say("what is the release called?").text
    assert host.notifications == []


def test_in_tests_the_guard_raises(host):
    (host.plugin / "helpers/honcho_helper.py").write_text("def (")
    with pytest.raises(Exception, match="SyntaxError"):
        host.chat()


def test_a_misnamed_folder_gets_a_clear_notice(tmp_path, as_shipped):
    with FakeHost(tmp_path / "other", folder="honcho-memory-main") as host:
        use_everything(host)
    assert ["Rename it to honcho_memory" in notice for notice in host.notifications] == [True]


def test_without_its_packages_it_remembers_and_queues(host, honcho, monkeypatch):
    with monkeypatch.context() as lacking:
        for name in ("honcho", "htmx_flask", "cachetools", "jsonschema"):
            lacking.setitem(sys.modules, name, None)
        host.connect(honcho)
        host.chat(chat_id="c1").say("our release is called Juniper")

        assert "Juniper" in host.chat().say("what is the release called?").text
        assert eventually(lambda: any("honcho-ai" in notice for notice in host.notifications))

    host.memory.wake()
    assert eventually(lambda: honcho.texts("chat-c1")) == ["our release is called Juniper", "Noted."]


def test_the_loop_never_touches_the_network_the_sdk_or_sqlite(host, honcho, monkeypatch):
    on_the_loop = []

    def watched(name, function, is_of_interest=lambda *_: True):
        def call(*arguments, **options):
            if threading.current_thread() is host.loop_thread and is_of_interest(*arguments):
                on_the_loop.append(name)
            return function(*arguments, **options)

        return call

    def is_sdk(name, *_):
        return name.split(".")[0] in ("honcho", "httpx", "pydantic", "numpy")

    monkeypatch.setattr(socket.socket, "connect", watched("connect", socket.socket.connect))
    monkeypatch.setattr(
        socket.socket, "send", watched("send", socket.socket.send, lambda s, *_: s.family != socket.AF_UNIX)
    )
    monkeypatch.setattr(sqlite3, "connect", watched("sqlite", sqlite3.connect))
    database = importlib.import_module("usr.plugins.honcho_memory.helpers.store.database").Database
    monkeypatch.setattr(database, "transaction", watched("sqlite", database.transaction))
    monkeypatch.setattr(builtins, "__import__", watched("import", builtins.__import__, is_sdk))
    host.connect(honcho)

    async def open_a_chat():
        return host.chat(chat_id="c1")

    chat = host.run(open_a_chat())
    chat.say("the kiln runs at 1240 degrees")
    for command in ("/remember tea", "/reload-memory", "/honcho-status", "/forget tea", "/forget confirm"):
        chat.command(command)
    for tool in ("honcho_search", "honcho_chat", "honcho_session_summary", "honcho_remember"):
        chat.tool(tool, query="kiln", text="kiln")

    assert eventually(lambda: honcho.texts("chat-c1"))
    assert on_the_loop == []


def test_a_hundred_restored_chats_cause_one_fetch(host, honcho):
    honcho.set_card(["Lives in Ghent"])
    for _ in range(100):
        host.chat()
    host.stop()
    host.connect(honcho)

    chat = next(iter(host.restart().values()))

    eventually(lambda: not any(thread.name.endswith("refresh") for thread in our_threads()))
    assert "Ghent" in chat.say("ok").system
    assert len([request for request in honcho.requests if request.path.endswith("/context")]) == 1


@pytest.mark.parametrize("sync", [False, True])
def test_a_plain_turn_costs_three_requests_and_one_to_tell_other_machines(host, honcho, sync):
    host.connect(honcho, recall_deadline_ms=5000, sync=sync)
    chat = host.chat(chat_id="c1")
    for number in range(1, 5):
        honcho.requests.clear()
        chat.say(f"tell me about kiln {number}")
        eventually(lambda number=number: host.memory.store.read(outbox.counts).uploaded == 2 * number)
        eventually(lambda: host.memory.syncing.step() is None)

    asked = sorted(request.path.rpartition("/")[2] for request in honcho.requests)
    assert asked == [*["messages"] * (1 + sync), "query", "search"]


def test_an_idle_plugin_asks_honcho_nothing(host, honcho):
    host.connect(honcho)
    host.chat(chat_id="c1").say("hello")
    eventually(lambda: host.memory.store.read(outbox.counts).uploaded == 2)
    eventually(lambda: not any(thread.name.endswith(("refresh", "lookup")) for thread in our_threads()))
    host.memory.sync(0)
    eventually(lambda: host.memory.syncing.step() is None)
    honcho.requests.clear()

    for _ in range(5):
        host.run(host.afire("job_loop", None))
    host.memory.upkeep._deliver()
    host.memory.syncing.step()

    assert honcho.requests == []


def test_with_honcho_hung_chats_answer_and_deliver_after_a_restart(host, honcho):
    host.connect(honcho)
    honcho.fault = lambda request: "hang"
    for name in ("a", "b"):
        host.chat(chat_id=name).say(f"the {name} team meets on Mondays")
    assert all(thread.daemon for thread in our_threads())

    host.stop()
    honcho.mend()
    honcho.stop()
    honcho.start()
    host.restart()

    for name in ("a", "b"):
        assert eventually(lambda name=name: honcho.texts(f"chat-{name}")) == [
            f"the {name} team meets on Mondays",
            "Noted.",
        ]


def test_a_locked_store_costs_a_turn_its_memory_and_nothing_else(host):
    host.chat().say("I am a luthier")
    assert "luthier" in host.chat().command("/about").answer
    with closing(sqlite3.connect(host.data / "memory.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        chat = host.chat()
        assert chat.say("second").text.strip() == "host prompt"
        assert eventually(lambda: any("has locked" in notice for notice in host.notifications))

    assert "luthier" in chat.say("third").system
    assert [text for _, role, text in host.stored() if role == "user"][2:] == ["second", "third"]
    assert len([notice for notice in host.notifications if "has locked" in notice]) == 1


def test_recall_goes_on_while_another_writer_holds_the_store(host):
    host.chat().say("Note this", "The locker code is 4471.")
    host.stored()
    with closing(sqlite3.connect(host.data / "memory.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        host.chat().say("this has to wait")

        assert "4471" in host.chat().say("what is the locker code?").recall


def test_a_workers_update_of_a_chat_never_undoes_the_private_switch(host):
    chats, chat = importlib.import_module("usr.plugins.honcho_memory.helpers.host.a0.chats"), host.chat()
    switch = threading.Thread(target=chats.set_private, args=(chat, True))

    class Interrupted(dict):
        def __setitem__(self, key, value):
            if switch.ident is None:
                switch.start()
                switch.join(0.2)
            super().__setitem__(key, value)

    chat.data = Interrupted(chat.data)
    chats.update(chat, note=None)
    switch.join()

    assert chats.state(chat).items() >= {"private": True, "note": None}.items()


def test_a_corrupt_store_is_replaced_by_itself(host):
    host.data.mkdir()
    (host.data / "memory.db").write_bytes(b"rubbish" * 1000)

    host.chat().say("our release is called Juniper")

    assert ["damaged" in notice for notice in eventually(lambda: host.notifications)] == [True]
    assert "Juniper" in host.chat().say("what is the release called?").text


def test_fifty_reloads_leak_no_thread_or_connection_and_send_nothing_twice(host, honcho):
    eventually(lambda: not our_threads())
    host.connect(honcho)
    chat = host.chat(chat_id="c1")
    for number in range(50):
        chat.say(f"kiln {number}", f"answer {number}")
        host.purge()
    chat.say("last", "answer")

    expected = [text for number in range(50) for text in (f"kiln {number}", f"answer {number}")]
    assert eventually(lambda: len(texts := honcho.texts("chat-c1")) >= 102 and texts, 90)[:-2] == expected
    # One for each worker: housework, sender, indexer, sync and chat notes.
    assert eventually(lambda: len(our_threads()) <= 5 and honcho.open_connections <= 4)
    assert host.notifications == []


def test_twenty_chats_at_once_lose_nothing(host, any_honcho):
    host.connect(any_honcho)
    chats = [host.chat(chat_id=f"c{number}") for number in range(20)]

    async def talk(chat):
        for turn in range(4):
            await chat.turn(f"request {turn}", f"answer {turn}")

    async def all_at_once():
        await asyncio.gather(*map(talk, chats))

    asyncio.run_coroutine_threadsafe(all_at_once(), host.loop).result(120)

    eventually(lambda: host.memory.store.read(outbox.counts).uploaded == 160, 120)
    expected = [f"{kind} {turn}" for turn in range(4) for kind in ("request", "answer")]
    assert [any_honcho.texts(f"chat-{chat.id}") for chat in chats] == [expected] * 20


def test_a_huge_paste_is_redacted_off_the_loop_and_on_disk_before_the_model_is_asked(host, monkeypatch):
    chat, threads, record = host.chat(), [], host.memory.record
    monkeypatch.setattr(
        host.memory, "record", lambda *a, **k: threads.append(threading.current_thread()) or record(*a, **k)
    )

    host.run(chat.hear("a line of a log\n" * 10_000 + "pw: Tr0ub4dor&3"))
    host.run(chat.agent0.step())

    assert len(threads) == 1
    assert threads[0] is not host.loop_thread
    assert host.stored()[0][2].endswith("pw: [redacted]")
