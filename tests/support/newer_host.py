"""Makes a copy of Agent Zero v2.6 behave as later versions were read to."""

_CHANNEL = """
from plugins._commands.helpers import commands


async def handle(context, text):
    name = text[1:].split()[0]
    [path] = [item["path"] for item in commands.list_effective_commands("")[0] if item["name"] == name]
    found = await commands.resolve_command_invocation(path=path, slash_text=text, context_id=context.id)
    return " ".join(effect.get("message") or effect.get("content") for effect in found["result"]["effects"])
"""
_CHILD_CHATS = """
from agent import Agent, UserMessage
from helpers.tool import Response, Tool
from initialize import initialize_agent


class Delegation(Tool):
    async def execute(self, message="", **_):
        children = self.agent.data.setdefault("_subordinates", {})
        if not children:
            made = Agent(self.agent.number + 1, initialize_agent())
            made.context.output_data.update(parent_context_id=self.agent.context.id)
            made.context.output_data.update(parent_context_kind="subordinate")
            made.data["_superior"] = self.agent
            children[made.context.id] = made
        [(name, child)] = children.items()
        child.context.log.log(type="user", content=message)
        child.hist_add_user_message(UserMessage(message))
        return Response(message=f"{await child.monologue()} CHILD={name}", break_loop=False)
"""
_CATALOGUE = """
def get_tool_catalog(agent):
    ids = ("local:search_engine", "plugin:_code_execution:code_execution_tool")
    ids += ("plugin:honcho_memory:honcho_search",)
    return [{"id": each, "name": each.rpartition(":")[2]} for each in ids]
"""
# Marks every reply as one that is replayed natively.
_REPLAY = """
from helpers.extension import Extension


class Replay(Extension):
    async def execute(self, loop_data=None, **_):
        for message in loop_data.history_output:
            if message["ai"]:
                message["metadata"] = {"responses": {"capability": {"history_prefix_hash": "a digest"}}}
"""


def patch(host):
    host.add_file("plugins/_telegram_integration/helpers/slash_commands.py", _CHANNEL)
    envelope = host.root / "plugins/_telegram_integration/prompts/fw.telegram.user_message.md"
    envelope.write_text(f"{envelope.read_text()}\n\n[End Telegram message]\n")
    host.add_file("tools/call_subordinate.py", _CHILD_CHATS)
    host.add_file("helpers/tool_policy.py", _CATALOGUE)
    host.add_file("extensions/python/message_loop_prompts_after/_01_replay.py", _REPLAY)
    return host
