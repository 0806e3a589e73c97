"""A forget reaches Agent Zero's built-in memory."""

from contextlib import closing

from honcho_memory import Memory, Origin, Target
from support.real_host import wait_until
from support.scripted_model import tool_call


def test_a_forget_takes_the_built_in_memories_and_names_the_chats(make_host, model):
    def holds(word):
        return word.encode() in (host.root / "usr/memory/default/index.pkl").read_bytes()

    host = make_host(builtin_memory=True, embedding="scripted").start()
    saved = ("User has diabetes.", "User's uncle has diabetes.", "User owns a kayak.")
    model.queue(
        *(tool_call("memory_save", {"text": text}) for text in saved), "Since you have diabetes, no cake."
    )
    host.say(host.new_chat(), "Plan the party. I have diabetes.")
    host.say(host.new_chat(), "My diabetes nurse is Pat.")

    listed = host.say(chat := host.new_chat(), "/forget I have diabetes")
    assert "built-in memory: User has diabetes." in listed
    assert "These chats in Agent Zero still show it" in listed
    assert "Deleted 1 from Agent Zero" in host.say(chat, "/forget confirm")
    assert (holds("User has diabetes"), holds("uncle has diabetes")) == (False, True)

    # The command line cannot change what the host has loaded, so the host does it, here after a start.
    host.stop()
    with closing(Memory(host.data, print, background=False)) as memory:
        outcome = memory.forget(memory.forgetting.plan(memory.caller(Origin()), Target("match", "kayak")))
    assert (outcome.copies_waiting, holds("kayak")) == (1, True)
    host.start()
    wait_until(lambda: not holds("kayak"), 90)
    model.queue(tool_call("memory_load", {"query": "uncle diabetes kayak", "threshold": 0.01}), "Done.")
    host.say(host.new_chat(), "Look it up.")
    assert ("uncle has diabetes" in model.last_prompt(), "owns a kayak" in model.last_prompt()) == (
        True,
        False,
    )
