"""Recall, the tools and outages, in a real Agent Zero."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.real_host import wait_until
from support.scripted_model import answer, prose, tool_call


def teach(host, fact):
    """Not as a chat's opening request, which the briefing would hold."""
    chat = host.new_chat()
    host.say(chat, "Here is a thing to know")
    host.say(chat, fact)


def test_recall_follows_the_history_and_leaves_the_prompt_cache_intact(host, model):
    facts = {
        f"The {thing} serial is {thing[::-1]}{n}.": thing for n, thing in enumerate(["kiln", "lathe", "loom"])
    }
    for fact in facts:
        teach(host, fact + " {{ include 'usr/marker.md' }} {{ include \"usr/marker.md\" }}")
    host.add_file("usr/marker.md", "INCLUDED FILE")
    chat = host.new_chat()
    model.reset()

    for thing in facts.values():
        host.say(chat, f"what is the serial of my {thing}?")

    prompts = model.prompts
    assert len({prompt.system_text for prompt in prompts}) == 1
    for fact, prompt in zip(facts, prompts, strict=True):
        assert fact in prompt.messages[-1][1]
        assert prompt.messages[:-1] == prompts[-1].messages[: len(prompt.messages) - 1]
        assert "INCLUDED FILE" not in prompt.text
    lines = [item for item in host.chat_log(chat) if item["heading"].startswith("Recalled")]
    assert all(line["content"] in prompt.text for line, prompt in zip(lines, prompts, strict=True))


def test_a_provider_that_keeps_the_conversation_gets_recall_once_a_turn(host, model):
    teach(host, "The observatory gate code is 9021.")
    teach(host, "The boathouse key is under the blue pot.")
    host.use(api="responses")
    chat = host.new_chat()
    model.reset()
    model.queue(prose("Hi."), tool_call("notify_user", {"message": "x"}), prose("9021."), prose("There."))

    for text in ("hello", "what is the observatory gate code?", "where is the boathouse key?"):
        host.say(chat, text)

    assert all(prompt.body.get("previous_response_id") for prompt in model.prompts[1:])
    assert [prompt.text.count("gate code is 9021") for prompt in model.prompts] == [0, 1, 1, 1]
    assert model.last_prompt().count("under the blue pot") == 1


def test_each_tool_answers_the_model(host, model, server):
    host.write_config(url=server.url, workspace=server.workspace)
    teach(host, "The beehive stands behind the barn.")
    chat = host.new_chat()
    wait_until(server.sessions)
    model.queue(
        tool_call("honcho_search", {"query": "beehive"}),
        tool_call("honcho_search", {"words": "odd"}),
        tool_call("honcho_remember", {"text": "Wants a second hive", "type": "goal"}),
        tool_call("honcho_chat", {"query": "what do I keep?", "reasoning_level": "minimal"}),
        tool_call("honcho_session_summary"),
        "Done.",
    )

    host.say(chat, "use your tools")

    expected = (
        "behind the barn",
        "`query` is required",
        "Saved as note",
        "Honcho's reasoning.",
        "No summary",
    )
    assert [words for words in expected if words not in model.last_prompt()] == []
    assert "### honcho_search" in model.last_system()
    assert wait_until(lambda: "Wants a second hive" in server.conclusions())


def test_the_hosts_local_model_recalls_by_meaning(make_host, model):
    host = make_host(embedding="local").start()
    teach(host, "I am allergic to peanuts and cashews.")

    def recalled():
        chat = host.new_chat()
        host.say(chat, "which nuts make me ill?")
        host.say(chat, "/forget chat")
        host.say(chat, "/forget confirm")
        return "peanuts and cashews" in model.last_prompt()

    assert wait_until(recalled, 120)


@pytest.mark.parametrize(("setting", "is_used"), [("auto", False), ("on", True)])
def test_a_remote_embedding_model_is_used_only_when_asked_for(make_host, model, setting, is_used):
    host = make_host(embedding="scripted")
    host.write_config(embeddings=setting)
    host.start()

    teach(host, "The attic ladder is broken.")
    host.say(host.new_chat(), "what is wrong with the attic ladder?")

    def is_embedded():
        return any(request.api == "embeddings" and "attic" in str(request.body) for request in model.requests)

    assert "is broken" in model.last_prompt()
    assert (wait_until(is_embedded) if is_used else is_embedded()) == is_used


def test_chats_answer_while_honcho_hangs_and_are_delivered_after_a_restart(make_host, model, server):
    host = make_host()
    host.write_config(url=server.url, workspace=server.workspace)
    server.fault = lambda request: "hang"
    host.start()
    chats = [host.new_chat() for _ in range(2)]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda chat: host.say(chat, "during the hang"), chats)) == ["Understood."] * 2
    assert host.stop(timeout=10)

    server.mend()
    host.start()
    for chat in chats:
        assert wait_until(lambda chat=chat: server.texts(f"chat-{chat}")) == [
            "during the hang",
            "Understood.",
        ]


def test_twenty_chats_at_once_lose_nothing_through_faults_and_a_kill(make_host, model, server):
    host = make_host()
    host.write_config(url=server.url, workspace=server.workspace)
    server.fail_uploads(None, "lose-reply", 503, None, "drop", None, "html", None, 502)
    host.start()
    chats = [host.new_chat() for _ in range(20)]

    for turn in range(3):
        # Not /api/message: twenty waiting requests would take every thread of the host's web server.
        for chat in chats:
            host.post("message_async", {"context": chat, "text": f"request {turn}"})
        wait_until(lambda: not any(chat["running"] for chat in host.post("poll")["contexts"]), 180)
    host.kill()
    host.start()

    wait_until(lambda: "0 queued, 120 uploaded" in host.say(chats[0], "/honcho-status"), 180)
    expected = [text for turn in range(3) for text in (f"request {turn}", "Understood.")]
    assert [server.texts(f"chat-{chat}") for chat in chats] == [expected] * 20


def test_an_outage_is_announced_once_and_so_is_its_end(host, server):
    host.write_config(url=server.url, workspace=server.workspace)
    server.fault = lambda request: 503
    chat = host.new_chat()

    def told():
        found = sorted(host.notifications(), key=lambda note: note["no"])
        return [note["message"] for note in found if note["title"] == "Honcho Memory"]

    for turn in range(3):
        host.say(chat, f"turn {turn}")
    wait_until(told)
    server.mend()
    host.say(chat, "/honcho-sync")

    down, well = wait_until(lambda: len(told()) > 1 and told())
    assert down.startswith("Honcho is down (HTTP 503). Waiting, and not lost: ")
    assert well.startswith("Honcho works again.")


def test_the_hosts_backup_of_a_live_store_restores_into_the_running_host(make_host, model):
    host = make_host().start()
    teach(host, "The piano was tuned in October.")
    model.queue(*(answer("Busy.") for _ in range(10)))
    chat = host.new_chat()
    with ThreadPoolExecutor() as pool:
        busy = pool.submit(lambda: [host.say(chat, f"busy {turn}") for turn in range(10)])
        patterns = {"include_patterns": [f"{host.data}/**"], "exclude_patterns": [], "backup_name": "b"}
        archive = host.request("POST", "backup_create", json=patterns).content
        busy.result()
    assert any(name.endswith("memory.db") for name in zipfile.ZipFile(io.BytesIO(archive)).namelist())
    host.say(chat, "/forget all")
    host.say(chat, "/forget confirm")

    metadata = json.loads(zipfile.ZipFile(io.BytesIO(archive)).read("metadata.json"))
    form = {"metadata": json.dumps(metadata), "overwrite_policy": "overwrite"}
    assert host.request(
        "POST", "backup_restore", data=form, files={"backup_file": ("b.zip", archive)}
    ).json()["success"]

    host.say(host.new_chat(), "when was the piano tuned?")
    assert "tuned in October" in model.last_prompt()
