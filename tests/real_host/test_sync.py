"""Two hosts on one Honcho, and nobody types sync."""

from support.real_host import wait_until
from support.rig import holds_bytes
from support.scripted_model import answer, tool_call


def test_two_hosts_have_one_memory(make_host, model, server, make_machine):
    a, b = make_host(), make_host()
    for host, name in ((a, "laptop"), (b, "desk")):
        host.write_config(url=server.url, workspace=server.workspace, machine_name=name)
        host.start()

    def on(host, command):
        """Opening a chat is what makes a host look."""
        return host.say(host.new_chat(), command)

    def prompt(host, text):
        host.say(host.new_chat(), text)
        return model.last_prompt()

    chat = a.new_chat()
    for text in (
        "The release is called Juniper",
        "My locker code is 4471",
        "LESSON: gotcha: Cache - clear it",
    ):
        a.say(chat, text)
    a.say(chat, "HANDOFF: Move the wiki")
    a.say(chat, "/remember The day rate is 640 euro")
    model.queue(answer("By [S001] I cleared what had piled up."))
    a.say(a.new_chat(), "deploy it")
    wait_until(lambda: b.stored("Juniper") and b.stored("640", "note") and "★" in on(b, "/lessons"))

    listed = on(b, "/handoffs")
    key = listed[listed.index("hf-") :][:10]
    b.say(there := b.new_chat(), f"/handoffs resume {key}")
    b.say(there, f"HANDOFF UPDATE {key}: tried fail - rsync timed out")
    wait_until(lambda: a.stored("rsync timed out", "handoff"))

    model.queue(
        tool_call("honcho_remember", {"text": "The day rate is 720 euro", "replaces": "640"}), "Done."
    )
    a.say(chat, "Correct the rate")
    a.say(chat, "/forget my locker code")
    assert "other machines forget it too" in a.say(chat, "/forget confirm")
    wait_until(lambda: b.stored("720", "note") and not holds_bytes(b.data, "is 4471"))
    assert all(text in prompt(b, "hello") for text in ("640 euro", "not accepted: The day rate is 720 euro"))
    b.say(there, "/about review")
    b.say(there, "/about accept 1")
    wait_until(lambda: on(a, "/about") and "640 euro" not in prompt(a, "hello"))
    assert all(name in on(b, "/honcho-status") for name in ("laptop", "desk (this one)"))

    third = make_machine()
    third.connect(server)
    third.pull()
    assert "The release is called Juniper" in third.texts()
    assert not third.holds_bytes("is 4471")

    server.stop()
    read = prompt(b, "what is the release called?")
    assert ("called Juniper" in read, "720 euro" in read, "640 euro" in read) == (True, True, False)
