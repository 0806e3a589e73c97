"""What is left of an edited or cut message reaches every machine once, and no other workspace."""

from support.rig import in_step

SAID = "My car insurance is with Acme. I am allergic to sesame."


def messages(machine):
    return machine.rows("SELECT text FROM entries WHERE kind = 'message'")


def test_an_edit_arrives_though_the_same_words_were_forgotten_in_another_message(a, b):
    twin = a.memory.record(a.caller(), "user", "the kiln is cold").key
    key = a.memory.record(a.caller(), "user", "the loom is warped").key
    in_step(a, b)
    a.forget("entry", twin)
    a.memory.edits.reword(a.caller(), key, "the kiln is cold")
    in_step(a, b)

    assert messages(b) == ["the kiln is cold"]


def test_a_rest_arrives_though_the_reply_to_putting_it_back_was_lost(a, b, server):
    a.say(SAID)
    in_step(a, b)
    a.forget("match", "Acme")
    server.fault = lambda request: "lose-reply" if request.is_upload and "chat-c1" in request.path else None
    a.sync()
    server.mend()
    in_step(a, b)

    assert messages(b) == ["I am allergic to sesame."]


def test_an_edit_is_sent_once_when_only_the_old_address_answers_at_first(a, server):
    key = a.memory.record(a.caller(), "user", "the kiln is lit").key
    a.sync()
    a.configure(url=server.url.replace("127.0.0.1", "localhost"))
    a.memory.edits.reword(a.caller(), key, "the kiln is cold")
    server.fault = lambda request: "drop" if request.headers["host"].startswith("localhost") else None
    a.sync()
    server.mend()
    a.pause(3600)
    a.sync()

    assert server.texts("chat-c1") == ["the kiln is cold"]


def test_an_edit_does_not_go_to_the_workspace_that_was_left(a, server):
    key = a.memory.record(a.caller(), "user", "the kiln is lit").key
    a.sync()
    a.configure(workspace="other")
    a.memory.edits.reword(a.caller(), key, "the kiln is cold")
    server.fault = lambda request: "drop" if "/other/" in request.path else None
    a.sync()
    server.mend()
    a.pause(3600)
    a.sync()

    assert (server.texts("chat-c1"), server.texts("chat-c1", "other")) == ([], ["the kiln is cold"])


def test_a_restore_does_not_tie_a_note_to_a_forgotten_message_again(a, b):
    a.say(SAID)
    in_step(a, b)
    name = a.memory.backups.make().name
    a.forget("match", "Acme")
    a.memory.backups.restore(name)
    for machine in (a, b) * 2:
        machine.sync()

    assert b.rows("SELECT text FROM entries WHERE kind = 'note'") == ["I am allergic to sesame."]


def test_a_note_that_outlives_its_first_message_moves_to_the_next_ones_chat_everywhere(a, b):
    a.say("I am allergic to sesame.", "c1")
    a.say("I am allergic to sesame.", "c2")
    in_step(a, b)
    a.forget("chat", "c1")
    in_step(a, b)

    assert b.rows("SELECT chat FROM entries WHERE kind = 'note'") == ["c2"]


def test_an_edit_that_is_replaced_while_it_is_put_back_leaves_the_machine_that_read_it(a, b, server):
    key = a.memory.record(a.caller(), "user", "the kiln is lit").key
    in_step(a, b)
    key = a.memory.edits.reword(a.caller(), key, "the kiln is warm").key
    while server.texts("chat-c1") != ["the kiln is warm"]:
        a.pause(a.memory.delivery.step())
    b.pull()
    a.memory.edits.reword(a.caller(), key, "the kiln is cold")
    in_step(a, b)

    assert not b.holds_bytes("warm")
