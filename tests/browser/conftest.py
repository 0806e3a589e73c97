"""Serves the real pages with no host: in the console, and inside shell.html for the settings modal."""

import json
import threading
from contextlib import closing
from pathlib import Path

import pytest
from flask import Flask, Response, abort, jsonify, request, send_file, send_from_directory
from werkzeug.serving import make_server

from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.settings import saving
from honcho_memory.helpers.setup import assets
from honcho_memory.helpers.web import routes, settings_views
from honcho_memory.helpers.web.console import Console
from support import browser
from support.settings_files import SettingsFiles

#: The version in Agent Zero v2.6.
ALPINE = assets.Asset(
    "alpinejs",
    "3.14.9",
    "sha512-gqSOhTEyryU9FhviNqiHBHzgjkvtukq9tevew29fTj+ofZtfsYriw4zPirHHOAy9bw8QoL3WGhyk7QqCh5AYlw==",
    "dist/cdn.min.js",
)


@pytest.fixture(scope="module")
def chromium():
    with browser.launch() as launched:
        yield launched


@pytest.fixture(scope="module")
def alpine(request, chromium):
    """Fetches the scripts that are not there yet, as the plugin's own set-up does."""
    path = request.config.cache.mkdir("npm") / ALPINE.file_name
    try:
        assets.install()
        if not path.exists():
            assets.fetch(ALPINE, path)
    except Problem as problem:
        browser.unavailable(str(problem))
    return path


@pytest.fixture
def page(chromium):
    with browser.open_page(chromium) as opened:
        yield opened
        assert opened.errors == []


@pytest.fixture
def files(tmp_path):
    return SettingsFiles(tmp_path)


@pytest.fixture
def shell(files, alpine, notices):
    """The shell's address."""
    memory = Memory(files.data, notices.append, background=False)
    server = make_server("127.0.0.1", 0, _application(memory, files, alpine), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    memory.close()


def _application(memory, files, alpine):
    app = Flask("shell")

    def config_path():
        return files.project_config(request.json["project"]) if request.json["project"] else files.config

    def load():
        # Like the host, which reads a saved file itself, strictly and unmerged.
        for path in (config_path(), files.config):
            if path.exists():
                try:
                    return jsonify(json.loads(path.read_text()))
                except ValueError:
                    abort(500)
        return saving.starting_values(memory.settings)

    def save():
        try:
            settings_views.save(memory, request.json["project"], "", request.json["settings"])
        except Problem:
            abort(500)
        return {}

    views = {
        "/": lambda: send_file(Path(__file__).with_name("shell.html")),
        "/alpine.js": lambda: send_file(alpine),
        "/js/api.js": lambda: Response(
            "export const fetchApi = (...a) => fetch(...a);", mimetype="text/javascript"
        ),
        "/plugins/honcho_memory/webui/<path:name>": lambda name: send_from_directory(
            PLUGIN_DIR / "webui", name
        ),
        "/api/plugins/honcho_memory/page": lambda: routes.respond(memory, request),
        "/shell/load": load,
        "/shell/defaults": lambda: saving.starting_values(memory.settings),
        "/shell/save": save,
    }
    for rule, view in views.items():
        app.add_url_rule(rule, rule, view, methods=["GET", "POST"])
    return app


@pytest.fixture
def console(rig, chromium):
    """The real console on the rig's memory."""
    try:
        assets.install()
    except Problem as problem:
        browser.unavailable(str(problem))
    with closing(Console(rig.memory)) as served:
        threading.Thread(target=served.run, daemon=True).start()
        yield served
        served.stop()
