"""Runs a test's own code inside a temporary real host, for what its API does not offer."""

import textwrap

_HANDLER = """
from helpers.api import ApiHandler


class Driver(ApiHandler):
    async def process(self, input, request):
{body}
"""


def drive(host, name, body, **arguments):
    """`body` is that of an API handler: it reads `input`, and returns a dict."""
    host.add_file("usr/plugins/driver/plugin.yaml", "name: driver\ntitle: Driver\n")
    source = _HANDLER.format(body=textwrap.indent(textwrap.dedent(body), " " * 8))
    host.add_file(f"usr/plugins/driver/api/{name}.py", source)
    return host.post(f"plugins/driver/{name}", arguments)


def from_telegram(host, user_id, text, chat=None):
    """What the Telegram handler does with a message, from a frame of its file; it needs no bot this way."""
    body = """
        from agent import AgentContext, UserMessage
        from helpers import files
        context = AgentContext.get(input["chat"])
        context.data.update(telegram_user_id=input["user_id"], telegram_chat_type="private")
        prompts = [files.get_abs_path("plugins/_telegram_integration/prompts")]
        name = "fw.telegram.user_message.md"
        text = files.read_prompt_file(name, prompts, sender="Kim", body=input["text"])
        handler = files.get_abs_path("plugins/_telegram_integration/helpers/handler.py")
        task = eval(compile("context.communicate(UserMessage(text))", handler, "eval"))
        await task.result()
        return {}
    """
    chat = chat or host.new_chat()
    drive(host, "telegram", body, chat=chat, user_id=user_id, text=text)
    return chat


def from_email(host, sender, text):
    """Through the host's own email handler, which must be switched on."""
    body = """
        import dataclasses
        from agent import AgentContext
        from plugins._email_integration.helpers import handler
        blank = {field.name: "" for field in dataclasses.fields(handler.InboundMessage)}
        given = {"sender": input["sender"], "subject": "Hello", "body": input["text"], "attachments": []}
        message = handler.InboundMessage(**blank | given)
        await handler._start_new_chat(AgentContext.first().agent0, {"name": "inbox"}, message)
        context = AgentContext.all()[-1]
        await context.task.result()
        return {"chat": context.id}
    """
    return drive(host, "mail", body, sender=sender, text=text)["chat"]


def telegram_command(host, chat, text):
    """In a host that `newer_host` has patched. Returns what the sender is told."""
    body = """
        from agent import AgentContext
        from plugins._telegram_integration.helpers import slash_commands
        return {"told": await slash_commands.handle(AgentContext.get(input["chat"]), input["text"])}
    """
    return drive(host, "telegram_command", body, chat=chat, text=text)["told"]
