"""A small stand-in for Agent Zero, which loads the plugin's real entry points from a plain copy."""

import asyncio
import compileall
import importlib
import importlib.util
import inspect
import json
import re
import runpy
import secrets
import shutil
import sys
import tempfile
import threading
import time
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import ModuleType, SimpleNamespace

import yaml

from support.rig import Folders

REPOSITORY = Path(__file__).parents[2]
NUDGE = '{\n  "system_message": "Nudged - continue",\n}'
WEB = "api/message.py"
TELEGRAM = "plugins/_telegram_integration/helpers/handler.py"
WHATSAPP = "plugins/_whatsapp_integration/helpers/handler.py"
EMAIL = "plugins/_email_integration/helpers/handler.py"
QUEUE = "helpers/message_queue.py"
PICKER = "plugins/_commands/api/commands.py"
SENT_COMMANDS = "plugins/_commands/extensions/python/_10_resolve_slash_command.py"
TELEGRAM_COMMANDS = "plugins/_telegram_integration/helpers/slash_commands.py"
_SHIPPED = ("api", "commands", "extensions", "helpers", "prompts", "roles", "tools", "webui")


# How long a turn waits for its own local work. A busy test machine overruns the shipped times, which the
# real host's tests keep. The waits for Honcho stay as they are.
_PATIENCE = {
    "host/hooks/work.py": ("_WAIT",),
    "services/reading.py": ("_STORE_WAIT", "_LEAST_LOCAL_TIME"),
}


@cache
def _compiled():
    """A plugin folder with its bytecode, as every test imports its own copy afresh."""
    kept = tempfile.TemporaryDirectory()
    plugin = Path(kept.name)
    for name in _SHIPPED:
        shutil.copytree(REPOSITORY / name, plugin / name)
    for path in [*REPOSITORY.glob("*.py"), *REPOSITORY.glob("*.yaml"), REPOSITORY / "requirements.txt"]:
        shutil.copy(path, plugin)
    # Without it the plugin would fetch htmx in the background.
    (plugin / "webui/vendor").mkdir(exist_ok=True)
    (plugin / "webui/vendor/htmx.min.js").touch()
    for name, waits in _PATIENCE.items():
        path = plugin / "helpers" / name
        source, count = re.subn(rf"(?m)^({'|'.join(waits)}) = [\d.]+$", r"\1 = 4.0", path.read_text("utf-8"))
        assert count == len(waits), name
        path.write_text(source, "utf-8")
    compileall.compile_dir(plugin / "helpers", quiet=1)
    return kept


def load(path):
    spec = importlib.util.spec_from_file_location(Path(path).stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Base:
    """Extension, Tool and ApiHandler."""

    def __init__(self, agent=None):
        self.agent = agent


class Log:
    def __init__(self):
        self.reset()

    def reset(self):
        self.guid, self.items, self.logs = secrets.token_hex(4), [], []

    def log(self, **fields):
        self.items.append(fields)
        self.said(fields["type"], fields.get("content"))
        return SimpleNamespace(update=fields.update)

    def said(self, kind, text):
        """What the host logs itself; `items` holds only what the plugin has shown."""
        self.logs.append(SimpleNamespace(type=kind, content=text, timestamp=time.time()))


class Model:
    """Gives its `replies` in turn; one may be an error to raise, or a function to ask."""

    def __init__(self):
        self.replies, self.asked, self.config = [], [], {"ctx_length": 100_000}

    async def unified_call(self, system_message, user_message):
        self.asked.append(SimpleNamespace(system=system_message, message=user_message))
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        reply = await asyncio.to_thread(reply, self.asked[-1]) if callable(reply) else reply
        return reply if isinstance(reply, str) else json.dumps(reply), ""


class History(list):
    bulks = topics = ()

    @property
    def current(self):
        return self

    def output(self):
        return list(self)


class Agent:
    def __init__(self, chat, number=0, config=None):
        self.context, self.config, self.number = chat, config or chat.config, number
        self.data, self.history = {}, History()
        self.loop_data = SimpleNamespace(current_tool=None)
        chat.host.fire("agent_init", self)

    def get_utility_model(self):
        return self.context.host.models["utility"]

    def get_chat_model(self):
        return self.context.host.models["chat"]

    def delegate(self, profile):
        below = self.data["_subordinate"] = Agent(
            self.context, self.number + 1, SimpleNamespace(profile=profile)
        )
        below.data["_superior"] = self
        return below

    def hist_add_tool_result(self, name, text, **more):
        self.add({"tool_name": name, "tool_result": text, **more})

    def use(self, name, result="done", **arguments):
        """Call one of the host's tools, which gives or raises `result`. Returns what the model is told."""

        async def execute(**_):
            self.context.host.tools_run.append(name)
            if isinstance(result, Exception):
                raise result
            return SimpleNamespace(message=result, additional=None)

        async def after_execution(response):
            self.hist_add_tool_result(name, response.message)

        async def call():
            host, tool = self.context.host, SimpleNamespace(execute=execute, after_execution=after_execution)
            self.loop_data.current_tool = tool
            await host.afire("tool_execute_before", self, tool_name=name, tool_args=arguments)
            response = await tool.execute(**arguments)
            await host.afire("tool_execute_after", self, tool_name=name, response=response)
            await tool.after_execution(response)
            return self.history[-1]["content"]["tool_result"]

        return self.context.host.run(call())

    def add(self, content, ai=False):
        data = {"content": content}
        self.context.host.fire("hist_add_before", self, content_data=data, ai=ai)
        self.history.append({"ai": ai, "content": data["content"]})

    async def step(self):
        """Build one prompt. `sent` is what a provider that keeps the conversation would be sent of it."""
        host = self.context.host
        specifics = host.usr / "agents" / self.config.profile / "prompts/agent.system.main.specifics.md"
        system = ["host prompt", *([specifics.read_text()] if specifics.exists() else [])]
        await host.afire("system_prompt", self, system_prompt=system, loop_data=None)
        loop_data = SimpleNamespace(history_output=list(self.history))
        await host.afire("message_loop_prompts_after", self, loop_data=loop_data)
        call = {"responses_local_input_items": []}
        if kept := self.data.get("responses_state", {}).get("response_id"):
            call |= {"previous_response_id": kept, "responses_input_items": []}
        await host.afire("chat_model_call_before", self, call_data=call)
        after = "".join(message["content"] for message in loop_data.history_output[len(self.history) :])
        added = "".join(item["content"] for item in call.get("responses_input_items", ()))
        return SimpleNamespace(
            system="\n\n".join(system),
            history=json.dumps(loop_data.history_output[: len(self.history)]),
            recall=after,
            text="\n\n".join([*system, after]),
            sent=added if kept else "\n\n".join([*system, after]),
        )

    async def finish(self, answer):
        self.add(json.dumps({"thoughts": ["a private thought"], "tool_args": {"text": answer}}), ai=True)
        self.context.log.said("response", answer)
        data = {"result": answer, "exception": None}
        await self.context.host.afire("_functions/agent/Agent/monologue/end", self, data=data)


class Chat:
    def __init__(self, host, kind="user", profile="agent0", chat_id=None, **data):
        self.host, self.id, self.type = host, chat_id or secrets.token_hex(4), SimpleNamespace(value=kind)
        self.config = SimpleNamespace(profile=profile)
        self.data, self.output_data, self.log = data, {}, Log()
        self.running = self.provider_keeps = False
        host.chats[self.id] = self
        self.agent0 = Agent(self)
        self.agent0.add(
            '{"tool_name": "response", "tool_args": {"text": "Hello! I am Agent Zero."}}', ai=True
        )

    def is_running(self):
        return self.running

    def hand_over(self, text, door=WEB, function="process"):
        """Call the `communicate` point from a frame of the host's file `door`."""
        if door:
            data = {"args": (self, SimpleNamespace(message=text)), "kwargs": {}}
            point = "_functions/agent/AgentContext/communicate/start"
            scope = {"extensions": self.host.extensions(point), "data": data}
            source = f"def {function}():\n for found in extensions: found().execute(data=data)\n{function}()"
            exec(compile(source, str(self.host.root / door), "exec"), scope)

    async def hear(self, text, door=WEB, function="process"):
        self.log.said("user", text)
        self.hand_over(text, door, function)
        self.agent0.add({"user_intervention" if self.running else "user_message": text})

    async def turn(self, text, answer="Noted.", door=WEB, function="process"):
        await self.hear(text, door, function)
        prompt = await self.agent0.step()
        await self.agent0.finish(answer)
        if self.provider_keeps:
            self.agent0.data["responses_state"] = {"response_id": secrets.token_hex(4)}
        return prompt

    def say(self, text, answer="Noted.", door=WEB, function="process"):
        return self.host.run(self.turn(text, answer, door, function))

    def command(self, text, door=None, run_by=PICKER):
        """Picked in the browser, run by a channel or, with a door, sent as a message."""
        before = len(self.log.items)
        self.hand_over(text, door)
        self.running = bool(door)
        result = self.host.command(text, self, SENT_COMMANDS if door else run_by)
        self.running = False
        answer = "".join(item["content"] for item in self.log.items[before:])
        shown = answer.replace("<span>/</span>", "/")
        return SimpleNamespace(
            answer=re.sub(r"&#(\d+);", lambda code: chr(int(code[1])), shown), raw=answer, **result
        )

    def tool(self, name, agent=None, **arguments):
        (tool,) = self.host.classes(self.host.plugin / "tools" / f"{name}.py")
        return self.host.run(tool(agent or self.agent0).execute(**arguments)).message

    def compact(self):
        self.log.reset()
        self.agent0.history = History([{"ai": True, "content": "A summary of the chat so far."}])

    def reset(self):
        self.log.reset()
        self.agent0 = Agent(self)
        self.host.fire("_functions/agent/AgentContext/reset/end", None, data={"args": (self,)})

    def delete(self):
        self.reset()
        self.host.fire(
            "_functions/agent/AgentContext/remove/start", None, data={"args": (self.id,), "kwargs": {}}
        )
        del self.host.chats[self.id]

    def branch(self, chat_id=None):
        saved = {k: v for k, v in self.data.items() if not k.startswith("_")}
        twin = Chat(self.host, profile=self.config.profile, chat_id=chat_id, **saved)
        twin.log.guid, twin.agent0.history = self.log.guid, History(self.agent0.history)
        twin.log.logs = list(self.log.logs)
        return twin


class FakeHost(Folders):
    def __init__(self, root, folder="honcho_memory"):
        super().__init__(root)
        self.plugin = self.plugin.with_name(folder)
        shutil.copytree(Path(_compiled().name), self.plugin)
        self.chats, self.notifications, self.running_tasks, self.saved = {}, [], set(), {}
        self.models, self.tools_run = {"utility": Model(), "chat": Model()}, []
        self._extensions, self.enabled_plugins = {}, []

    def __enter__(self):
        self._modules = self._host_modules()
        sys.modules.update(self._modules)
        self.loop = asyncio.new_event_loop()
        self.loop_thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.loop_thread.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.loop_thread.join()
        self.loop.close()
        for name in self._modules:
            sys.modules.pop(name, None)

    @property
    def memory(self):
        return importlib.import_module("usr.plugins.honcho_memory.helpers.host.a0.runtime").memory()

    def origin(self, **values):
        return importlib.import_module("usr.plugins.honcho_memory").Origin(**values)

    def stored(self):
        """(person, role, text) of everything in the store."""
        store = self.memory.store
        store.fold()
        with store.reading() as db:
            return [tuple(row) for row in db.execute("SELECT person, role, text FROM entries ORDER BY id")]

    def chat(self, **options):
        return Chat(self, **options)

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(30)

    def command(self, text, chat=None, run_by=PICKER):
        found = re.fullmatch(r"/(\S+)\s*(.*)", text, re.DOTALL)
        name, arguments = found.groups() if found else text.rsplit(" /", 1)[::-1]
        described = yaml.safe_load((self.plugin / "commands" / f"{name}.command.yaml").read_text())
        run = runpy.run_path(str(self.plugin / "commands" / described["script_path"]))["run"]
        other = next(iter(self.chats.values()), None)
        place = {"context_id": chat.id if chat else "", "agent": (chat or other) and (chat or other).agent0}
        invocation = {"raw_text": text, "raw_arguments": arguments}
        scope = {"run": run, "payload": {"command": described, "invocation": invocation, "context": place}}
        exec(
            compile("async def resolve(): return await run(payload)", str(self.root / run_by), "exec"), scope
        )
        return self.run(scope["resolve"]())

    def classes(self, path):
        return [kind for _, kind in inspect.getmembers(load(path), inspect.isclass) if Base in kind.__bases__]

    def extensions(self, point):
        if point not in self._extensions:
            paths = sorted((self.plugin / "extensions/python" / point).glob("*.py"))
            self._extensions[point] = [kind for path in paths for kind in self.classes(path)]
        return self._extensions[point]

    def fire(self, point, agent, **arguments):
        for kind in self.extensions(point):
            assert kind(agent).execute(**arguments) is None, f"{point} is sync only"

    async def afire(self, point, agent, **arguments):
        for kind in self.extensions(point):
            if inspect.isawaitable(result := kind(agent).execute(**arguments)):
                await result

    def purge(self):
        """What the host does when any plugin is installed or removed."""
        for name in [name for name in sys.modules if name.startswith("usr.plugins")]:
            del sys.modules[name]
        self._extensions.clear()
        importlib.invalidate_caches()

    def stop(self):
        if memory := getattr(sys.modules.get("_honcho_memory_process"), "memory", None):
            memory.close()
        for thread in threading.enumerate():
            if thread.name.removeprefix("honcho-memory-") in (
                "housework",
                "indexer",
                "private",
                "writing",
                "writer",
            ):
                thread.join(5)
        self.purge()
        for name in [name for name in sys.modules if name.startswith("_honcho_memory_")]:
            del sys.modules[name]

    def restart(self):
        """Returns the restored chats by id. As in the host, only data without a leading _ survives."""
        self.stop()
        for chat in list(self.chats.values()):
            chat.data = json.loads(json.dumps({k: v for k, v in chat.data.items() if not k.startswith("_")}))
            chat.branch(chat.id)
        return self.chats

    def _host_modules(self):
        def notify(kind, priority, message, title="", **_):
            self.notifications.append(message)

        def clear_provider_state(agent):
            agent.data.pop("responses_state", None)

        def tasks(chat, only_running=False):
            return [chat] if chat in self.running_tasks else []

        def new_chat(config):
            return Chat(self, profile=config.profile)

        def configured(changes=None):
            return SimpleNamespace(profile=(changes or {}).get("agent_profile", "agent0"))

        def loop_thread(name):
            return SimpleNamespace(
                run_coroutine=lambda call: asyncio.run_coroutine_threadsafe(call, self.loop)
            )

        new_chat.get, new_chat.all = self.chats.get, lambda: list(self.chats.values())
        scheduler = SimpleNamespace(get_tasks_by_context_id=tasks)
        levels = {level.upper(): level for level in ("info", "success", "warning", "error")}
        contents = {
            "usr": {"__path__": [str(self.usr)]},
            "agent": {"AgentContext": new_chat},
            "initialize": {"initialize_agent": configured},
            "plugins._model_config.helpers.model_config": {
                "get_utility_model_config": lambda agent: self.models["utility"].config,
                "get_chat_model_config": lambda agent: self.models["chat"].config,
                "build_utility_model": lambda: self.models["utility"],
            },
            "helpers.defer": {"EventLoopThread": loop_thread},
            "helpers": {"__path__": []},
            "helpers.api": {"ApiHandler": Base, "Request": object, "Response": SimpleNamespace},
            "helpers.extension": {"Extension": Base},
            "helpers.history": {"clear_responses_provider_state": clear_provider_state},
            "helpers.modules": {"import_module": load},
            "helpers.notification": {
                "NotificationManager": SimpleNamespace(send_notification=notify),
                "NotificationType": Enum("NotificationType", levels),
                "NotificationPriority": Enum("NotificationPriority", ["NORMAL", "HIGH"]),
            },
            "helpers.persist_chat": {
                "save_tmp_chat": lambda chat: self.saved.update({chat.id: dict(chat.data)})
            },
            "helpers.plugins": {
                "after_plugin_change": lambda names: self._extensions.clear(),
                "clear_plugin_cache": lambda names: self._extensions.clear(),
                "get_enabled_plugins": lambda agent: self.enabled_plugins,
            },
            "helpers.projects": {"get_project_folder": lambda name: str(self.usr / "projects" / name)},
            "helpers.settings": {"get_settings": lambda: {"workdir_path": str(self.usr / "workdir")}},
            "helpers.task_scheduler": {"TaskScheduler": SimpleNamespace(get=lambda: scheduler)},
            "helpers.tool": {"Tool": Base, "Response": partial(SimpleNamespace, additional=None)},
        }
        modules = {name: ModuleType(name) for name in contents}
        for name, module in modules.items():
            vars(module).update(contents[name])
        return modules
