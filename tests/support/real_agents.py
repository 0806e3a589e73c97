"""Runs the real coding agents, each with a home of its own, an empty environment and a scripted model.

They may try to reach their makers, so they start only in a network namespace that has nothing but loopback.
"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from honcho_memory.helpers.base.paths import PLUGIN_DIR

from .agent_model import AgentModel, Call, text_of
from .namespaces import has_only_loopback


@dataclass(frozen=True)
class Program:
    #: The file to run, from a `node_modules` folder.
    file: str
    #: The arguments before a session's first prompt, and before a later one.
    first: str
    later: str
    #: Its shell tool, and that tool's field for the command.
    shell: tuple[str, str]
    #: The file that names the model, and its text. URL stands for the model's address.
    settings: tuple[str, str]
    environment: str = ""


_CODEX = "exec --skip-git-repo-check --dangerously-bypass-hook-trust"
_PI = "--provider scripted --model scripted"
PROGRAMS = {
    "gemini": Program(
        ".bin/gemini",
        "-m gemini-2.5-flash --yolo -p",
        "-m gemini-2.5-flash --yolo --resume latest -p",
        ("run_shell_command", "command"),
        (
            ".gemini/settings.json",
            '{\n  "security": {"auth": {"selectedType": "gemini-api-key"}} // Mine\n}\n',
        ),
        "GOOGLE_GEMINI_BASE_URL=URL GEMINI_API_KEY=none GEMINI_CLI_TRUST_WORKSPACE=true",
    ),
    "codex": Program(
        ".bin/codex",
        _CODEX,
        f"{_CODEX} resume --last",
        ("exec_command", "cmd"),
        (
            ".codex/config.toml",
            'model = "scripted"\nmodel_provider = "scripted"\nsandbox_mode = "workspace-write"\n'
            "tools.update_plan.enabled = true\n\n"
            '[model_providers.scripted]\nname = "Scripted"\nbase_url = "URL/v1"\nwire_api = "responses"\n',
        ),
    ),
    "opencode": Program(
        "opencode-linux-x64-baseline/bin/opencode",
        "run -m scripted/scripted",
        "run -m scripted/scripted --continue",
        ("bash", "command"),
        (
            ".config/opencode/opencode.json",
            json.dumps(
                {
                    "$schema": "https://opencode.ai/config.json",
                    "provider": {
                        "scripted": {
                            "npm": "@ai-sdk/openai-compatible",
                            "options": {"baseURL": "URL/v1"},
                            "models": {"scripted": {"limit": {"context": 100_000, "output": 1_000}}},
                        }
                    },
                }
            ),
        ),
        # With any plugin it first tries to install a package.
        "OPENCODE_DISABLE_MODELS_FETCH=1 npm_config_offline=true",
    ),
    "pi": Program(
        ".bin/pi",
        f"{_PI} -p",
        f"{_PI} --continue -p",
        ("bash", "command"),
        (
            ".pi/agent/models.json",
            '{"providers": {"scripted": {"baseUrl": "URL/v1", "api": "openai-completions", "apiKey": "none",'
            ' "models": [{"id": "scripted"}]}}}',
        ),
        "PI_OFFLINE=1",
    ),
}


def require_agents():
    if "CODING_AGENTS_DIR" not in os.environ:
        pytest.skip("set CODING_AGENTS_DIR to run the real coding agents")


class RealAgent:
    def __init__(self, name, home, folder):
        self.name, self.home, self.folder = name, home, folder
        self.program, self.model = program, model = PROGRAMS[name], AgentModel()
        self.file = next(Path(os.environ["CODING_AGENTS_DIR"]).glob(f"*/node_modules/{program.file}"))
        self.settings = home / program.settings[0]
        self.first_settings = program.settings[1].replace("URL/", f"{model.url}/")
        self.settings.parent.mkdir(parents=True, exist_ok=True)
        self.settings.write_text(self.first_settings)
        #: All that the agent and its hooks have for an environment.
        self.environment = [f"HOME={home}", f"PATH={Path(shutil.which('node')).parent}:/usr/bin:/bin"]
        self.environment += program.environment.replace("=URL", f"={model.url}").split()

    def shell(self, command):
        tool, field = self.program.shell
        return Call(tool, {field: command} | ({"description": "Run it"} if self.name == "opencode" else {}))

    def memory_tool(self, name, **arguments):
        if self.name == "codex":
            return Call(name, arguments, "mcp__honcho_memory")
        return Call(
            {"gemini": "mcp_honcho-memory_", "opencode": "honcho-memory_"}.get(self.name, "") + name,
            arguments,
        )

    def connect(self, *arguments, typed=""):
        return self.run(sys.executable, PLUGIN_DIR / "execute.py", *arguments, "--yes", typed=typed)

    def run(self, *command, typed=""):
        assert has_only_loopback(), (
            "a real agent starts only in a network namespace with nothing but loopback"
        )
        done = subprocess.run(
            ["env", "-i", *self.environment, *command],
            cwd=self.folder,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=240,
            check=False,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    def ask(self, prompt, *replies, is_later=False):
        """Send a prompt, in a new session or in the last one, and return the text of each request."""
        self.model.script.extend(replies)
        self.model.requests.clear()
        arguments = (self.program.later if is_later else self.program.first).split()
        # OpenCode puts quotation marks around an argument that holds a space.
        words = prompt.split(" ") if self.name == "opencode" else [prompt]
        self.printed = self.run(self.file, *arguments, *words)
        assert not self.model.script, self.printed
        return [text_of(request) for request in self.model.requests]
