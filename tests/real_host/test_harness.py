"""What the other tests of this layer rely on."""

from support.scripted_model import DEFAULT_ANSWER, prose, tool_call


def test_the_script_is_followed_through_a_tool_call(host, model):
    chat = host.new_chat()
    assert host.say(chat, "Hello.") == DEFAULT_ANSWER
    shell = {"runtime": "terminal", "session": 0, "code": "echo $((6 * 7))x"}
    model.queue(tool_call("code_execution_tool", shell), prose("It is done."))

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
    page.goto(host.url)
    page.wait_for_function("Boolean(window.Alpine && window.openModal)")
    assert "Agent Zero" in page.title()
