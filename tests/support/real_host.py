"""Drives a temporary copy of a real Agent Zero, on loopback, with the plugin dropped in."""

import html
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import httpx
import yaml

from .scripted_model import CHAT_MODEL, EMBEDDING_MODEL, UTILITY_MODEL, answer, prose

PLUGIN = Path(__file__).resolve().parents[2]
LOCAL_EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
#: These fetch packages or start services.
_SWITCHED_OFF = (
    *("_desktop", "_office", "_browser", "_document_query", "_oauth", "_orchestrator", "_time_travel"),
    *("_kokoro_tts", "_whisper_stt", "_email_integration", "_telegram_integration", "_whatsapp_integration"),
)
#: What package clients need to find their index. Nothing else of the caller's reaches the host.
_INHERITED = re.compile(r"(?i)PATH|LANG|LC_.*|(PIP|UV|NPM_CONFIG|SSL_CERT|HF_HUB)_.*|.*_CA_(BUNDLE|CERTS)")


def wait_until(probe, timeout=60, message="the condition never held"):
    """The first true value of `probe`."""
    deadline = time.monotonic() + timeout
    while not (value := probe()):
        assert time.monotonic() < deadline, message
        time.sleep(0.1)
    return value


def _inherited():
    return {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Installation:
    """The Agent Zero that was given. It is only ever read."""

    def __init__(self, folder, python, cache):
        self.folder, self.python, self.cache = Path(folder), Path(python), Path(cache)
        self.sites = self._output(self.python, "-c", "import site; print(*site.getsitepackages(), sep='\\n')")

    @property
    def runs_sent_commands(self):
        """Before v2.5 a slash command runs only from the picker, and one that is sent is a message."""
        return any(self.folder.glob("plugins/_commands/extensions/python/_functions/**/_process_chain"))

    @property
    def has_presets(self):
        """Before v2.5 the models are plain settings."""
        return (self.folder / "plugins/_model_config/mode_presets_fallback.yaml").exists()

    @property
    def takes_prose(self):
        """Whether a reply without a tool is an answer. In v2.3 that holds only with the Responses API."""
        return "is_misformatted_tool_request" in (self.folder / "agent.py").read_text(encoding="utf-8")

    def overlay(self, folder, *, with_packages):
        """The Python of a new environment that sees the given one's packages, and takes all new ones."""
        self._output(self.python, "-m", "venv", "--without-pip", folder)
        python = folder / "bin" / "python"
        lines = [f"import site; site.addsitedir({site!r})\n" for site in self.sites]
        (next(folder.glob("lib/*/site-packages")) / "host.pth").write_text("".join(lines))
        if uv := os.environ.get("A0_UV") or shutil.which("uv", path=str(self.python.parent)):
            (folder / "bin" / "uv").symlink_to(uv)
        if with_packages:
            # pip sees through the overlay, and so adds only what is lacking.
            install = ("install", "-q", "-r", PLUGIN / "requirements.txt")
            self._output(sys.executable, "-P", "-m", "pip", "--python", python, *install)
        return python

    def find(self, *parts):
        return next((path for site in self.sites for path in Path(site).glob("/".join(parts))), None)

    def fetch_local_embedding(self):
        done = self.cache / "models" / "fetched"
        if not done.exists():
            load = f"import sentence_transformers as s; s.SentenceTransformer({LOCAL_EMBEDDING!r})"
            self._output(self.python, "-c", load)
            done.touch()

    def environment(self):
        # Bytecode would otherwise be written into the given environment.
        return _inherited() | {
            "HOME": str(self.cache),
            "PYTHONPYCACHEPREFIX": str(self.cache / "bytecode"),
            "HF_HOME": str(self.cache / "models"),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }

    def _output(self, *command):
        done = subprocess.run(command, env=self.environment(), cwd=self.cache, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()


class RealHost:
    """One copy of the host. `env` is read at each start; files may be written at any time."""

    def __init__(self, installation, folder, python, model, *, plugin=True, builtin_memory=False, env=None):
        self.installation, self.python, self.model = installation, python, model
        self.root, self.home = folder / "a0", folder / "home"
        self.usr = self.root / "usr"
        self.plugin = self.usr / "plugins" / "honcho_memory"
        self.data = self.usr / "honcho_memory"
        # The host's shell would take a folder inside the host to be under /a0, and create it there.
        self.workdir = folder / "workdir"
        self.env = dict(env or {})
        self.port = _free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = folder / "host.log"
        self._process = self._client = None
        self._api, self._embedding = "chat", "none"

        def private(directory, names):
            top = (".git", ".env", ".venv", "usr", "tmp", "logs", "docs", "tests")
            return top if Path(directory) == installation.folder else ("__pycache__",)

        shutil.copytree(installation.folder, self.root, ignore=private)
        for path in (self.home, self.root / "tmp", self.workdir, self.usr / "agents"):
            path.mkdir(parents=True)
        for name in _SWITCHED_OFF + (() if builtin_memory else ("_memory",)):
            self.add_file(f"usr/plugins/{name}/.toggle-0", "")
        # Saved settings replace the defaults, and without those the host does not see a command end.
        shell = yaml.safe_load((self.root / "plugins/_code_execution/default_config.yaml").read_text())
        self.add_file("usr/plugins/_code_execution/config.json", json.dumps(shell | {"ssh_enabled": "false"}))
        self.use()
        if plugin:
            self.copy_plugin()

    def add_file(self, path, text):
        """Write a file, at a path relative to the host's folder."""
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def copy_plugin(self):
        unwanted = shutil.ignore_patterns(
            ".*", "__pycache__", "*.egg-info", "tests", "build", "dist", "config.json"
        )
        shutil.copytree(PLUGIN, self.plugin, ignore=unwanted, dirs_exist_ok=True)

    def write_config(self, **settings):
        """Replace the plugin's global settings. Write-ups are off unless a test asks, and scripts them."""
        self.add_file(self.plugin / "config.json", json.dumps({"chat_notes": False} | settings))

    def write_secrets(self, **secrets):
        self.add_file("usr/secrets.env", "".join(f'{name}="{value}"\n' for name, value in secrets.items()))

    def use(self, api=None, embedding=None):
        """Choose the models at any time. `api`: chat or responses. `embedding`: none, scripted or local."""
        self._api, self._embedding = api or self._api, embedding or self._embedding
        scripted = {"provider": "other", "api_base": self.model.url}
        # The host does not name the provider to litellm for an embedding model.
        remote = f"openai/{EMBEDDING_MODEL}"
        embeddings = {
            "none": {**scripted, "name": remote, "api_base": f"{self.model.url}/nowhere"},
            "scripted": {**scripted, "name": remote},
            "local": {"provider": "huggingface", "name": LOCAL_EMBEDDING},
        }
        if self._embedding == "local":
            self.installation.fetch_local_embedding()
        window = {"ctx_length": 128_000, "ctx_history": 0.7}
        preset = {
            "name": "Default",
            "chat": {**scripted, **window, "name": CHAT_MODEL, "kwargs": {"a0_api_mode": self._api}},
            "utility": {**scripted, "name": UTILITY_MODEL},
            "embedding": embeddings[self._embedding],
        }
        if self.installation.has_presets:
            self.add_file("usr/plugins/_model_config/presets.yaml", yaml.safe_dump([preset]))
        else:
            models = {f"{slot}_model": preset[slot] for slot in ("chat", "utility", "embedding")}
            self.add_file("usr/plugins/_model_config/config.json", json.dumps(models))

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    @property
    def log(self):
        """All that the host has printed, over every start."""
        text = self._log.read_text(errors="replace") if self._log.exists() else ""
        return re.sub(r"\x1b\[[0-9;]*m", "", text)

    def start(self):
        launcher = Path(__file__).with_name("host_launcher.py")
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                [self.python, launcher, "--host=127.0.0.1", f"--port={self.port}"],
                cwd=self.root,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._client = httpx.Client(
            base_url=self.url, headers={"Origin": self.url}, timeout=120, trust_env=False
        )
        self._client.headers["X-CSRF-Token"] = wait_until(self._token, 300, "the host did not start")
        return self

    def stop(self, timeout=30):
        """Ask the host to shut down. Returns whether it did so in time."""
        if not self.running:
            return True
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        stopped = not self.running
        self.kill()
        return stopped

    def kill(self):
        if self._process is not None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._client.close()
            self._process = None

    def restart(self):
        self.stop()
        return self.start()

    def request(self, method, path, **options):
        """The raw response. A path without a leading slash lies under /api/."""
        return self._client.request(method, path if path.startswith("/") else f"/api/{path}", **options)

    def post(self, path, json=None):
        response = self.request("POST", path, json=json or {})
        assert response.status_code == 200, f"{path} answered {response.status_code}: {response.text}"
        return response.json()

    def plainly(self, text):
        """A reply in prose, unless the host would reject that."""
        return prose(text) if self.installation.takes_prose or self._api == "responses" else answer(text)

    def new_chat(self):
        return self.post("chat_create")["ctxid"]

    def say(self, chat, text):
        """The answer. A command is picked where the host would not run it otherwise."""
        if text.startswith("/") and not self.installation.runs_sent_commands:
            return self._pick(chat, text)
        return self.send(chat, text)

    def send(self, chat, text):
        return self.post("message", {"context": chat, "text": text})["message"]

    def stored(self, like, kind="message"):
        """(person, role, text) of the entries that hold `like`."""
        self.say(self.new_chat(), "/honcho-session list")
        with closing(sqlite3.connect(self.data / "memory.db")) as db:
            query = "SELECT person, role, text FROM entries WHERE kind = ? AND text LIKE ? ORDER BY id"
            return db.execute(query, (kind, f"%{like}%")).fetchall()

    def chat_log(self, chat):
        """The items shown in a chat, each with `type`, `content` and `agentno`."""
        return self.post("poll", {"context": chat, "timezone": "UTC"})["logs"]

    def notifications(self):
        """Every notification so far, each with `type`, `title` and `message`."""
        return self.post("notifications_history")["notifications"]

    def notices(self):
        """What the plugin has told the user."""
        return [item["message"] for item in self.notifications() if item["title"] == "Honcho Memory"]

    def _pick(self, chat, text):
        """What the browser's picker does. Returns what the command left in the chat, as plain text."""
        api, before = "plugins/_commands/commands", len(self.chat_log(chat))
        listed = self.post(api, {"action": "list_effective", "context_id": chat})["commands"]
        [path] = [command["path"] for command in listed if command["name"] == text[1:].split()[0]]
        picked = {"action": "resolve", "path": path, "slash_text": text, "context_id": chat}
        result = self.post(api, picked)["resolution"]["result"]
        sent = [effect["text"] for effect in result["effects"] if effect["type"] == "send_message"]
        if text := "".join(sent) or result["text"]:
            return self.send(chat, text)
        shown = "\n".join(item["content"] for item in self.chat_log(chat)[before:])
        return html.unescape(shown.replace("<span>/</span>", "/"))

    def _token(self):
        assert self.running, f"the host ended:\n{self.log[-4000:]}"
        with suppress(httpx.TransportError):
            return self._client.get("/api/csrf_token").json()["token"]

    def _environment(self):
        environment = self.installation.environment()
        return environment | {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(self.python.parent), environment["PATH"]]),
            "TZ": "UTC",
            "PYTHONUNBUFFERED": "1",
            "HF_HUB_OFFLINE": "1",
            "API_KEY_OTHER": "scripted-model-key",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "TIKTOKEN_CACHE_DIR": str(self.installation.find("litellm/litellm_core_utils/tokenizers")),
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "TUNNEL_API_PORT": str(self.model.port),
            "RFC_PASSWORD": "scratch-rfc-password",
            "A0_SELF_UPDATE_MANAGER_PATH": str(self.home / "absent"),
            "A0_SET_update_check_enabled": "false",
            "A0_SET_rfc_url": "127.0.0.1",
            "A0_SET_rfc_port_http": str(self.port),
            "A0_SET_rfc_auto_docker": "false",
            "A0_SET_workdir_path": str(self.workdir),
            **self.env,
        }
