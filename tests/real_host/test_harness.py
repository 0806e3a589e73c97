"""What the other tests of this layer rely on."""

from support.browser import open_host
from support.scripted_model import DEFAULT_ANSWER, prose, tool_call

EMBED = """
from helpers.api import ApiHandler

class Embed(ApiHandler):
    async def process(self, input, request):
        return {"size": len(self.use_context("").agent0.get_embedding_model().embed_query("alders"))}
"""


def test_the_script_is_followed_through_a_tool_call(host, model):
    chat = host.new_chat()
    assert host.say(chat, "Hello.") == DEFAULT_ANSWER
    shell = {"runtime": "terminal", "session": 0, "code": "echo $((6 * 7))x"}
    model.queue(tool_call("code_execution_tool", shell), host.plainly("It is done."))

    assert host.say(chat, "Multiply.") == "It is done."
    assert "42x" in model.last_prompt()
    assert "Multiply." not in model.last_system()
    assert [item["content"] for item in host.chat_log(chat) if item["type"] == "user"] == [
        "Hello.",
        "Multiply.",
    ]


def test_the_responses_api_keeps_the_conversation(host, model):
    host.use(api="responses")
    chat = host.new_chat()
    model.queue(prose("First."), prose("Second."))

    assert [host.say(chat, text) for text in ("Ask about alders.", "Go on.")] == ["First.", "Second."]
    last = model.prompts[-1]
    assert last.body["previous_response_id"]
    assert "alders" in last.text
    assert "alders" not in str(last.sent)


def test_the_page_loads(host, page):
    open_host(page, host.url)
    assert "Agent Zero" in page.title()


def test_each_embedding_preset_is_what_it_says(make_host, model):
    host = make_host(plugin=False)
    host.add_file("api/embed.py", EMBED)
    host.start()
    assert host.request("POST", "embed").status_code == 500
    host.use(embedding="scripted")
    assert host.post("embed") == {"size": 256}
    assert model.requests[-1].text == "alders"
    host.use(embedding="local")
    assert host.post("embed") == {"size": 384}
