"""Runs the stand-alone console. It serves the host's views on loopback, to whoever has the link."""

import secrets
import socket
from typing import Any

from flask import Flask, Response, jsonify, request, send_from_directory
from htmx_flask import Htmx
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from ..base.errors import Problem
from ..base.paths import PLUGIN_DIR, PLUGIN_NAME
from ..honcho_helper import Memory
from . import routes, settings_views
from .page_request import PageRequest
from .rendering import render

TOKEN_HEADER = "X-Honcho-Token"
_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Console:
    """The console's web server, bound to a port of this machine."""

    def __init__(self, memory: Memory, port: int = 0) -> None:
        # Bound here, since Werkzeug would print its own advice and end the process.
        try:
            listener = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise Problem(
                f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
            ) from None
        with listener:
            self.port = listener.getsockname()[1]
            self.token = secrets.token_urlsafe(24)
            app = application(memory, self.port, self.token)
            self._server = make_server(
                _LOOPBACK, self.port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()
            )
        self.link = f"http://{_LOOPBACK}:{self.port}/?token={self.token}"

    def run(self) -> None:
        self._server.serve_forever(0.1)

    def stop(self) -> None:
        """End `run`, from another thread."""
        self._server.shutdown()

    def close(self) -> None:
        self._server.server_close()


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Log nothing, since a request's line holds the token."""


def application(memory: Memory, port: int, token: str) -> Flask:
    app = Flask(PLUGIN_NAME, static_folder=None, root_path=str(PLUGIN_DIR))
    Htmx(app)
    # A browser leaves out the default port.
    hosts = {name + ("" if port == 80 else f":{port}") for name in (_LOOPBACK, "localhost")}

    @app.before_request
    def check() -> Response | None:
        host = request.headers.get("Host", "")
        if host not in hosts:
            return routes.plain("This console answers only at 127.0.0.1 and localhost.", 403)
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return routes.plain("This console answers only its own page.", 403)
        # Not a cookie, which a browser would also hand to every other server on this machine.
        given = request.headers.get(TOKEN_HEADER) or request.args.get("token", "")
        has_token = secrets.compare_digest(given.encode(errors="replace"), token.encode())
        if has_token or request.endpoint == "asset":
            return None
        if getattr(request, "htmx", None):
            return routes.plain("The console was restarted. Open the new link that it printed.", 403)
        return routes.plain("Open the whole link that honcho-memory printed, with its token.", 403)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> Response:
        """Put the error into words on the page, so that the terminal gets no traceback."""
        if isinstance(error, HTTPException):
            return routes.plain(error.description, error.code)
        text = f"Failed ({type(error).__name__}: {error}). honcho-memory doctor checks the installation."
        return routes.plain(text, 500)

    @app.get("/")
    def page() -> str:
        return render("console.html")

    @app.get("/webui/<path:name>")
    def asset(name: str) -> Response:
        """Serve the plugin's own scripts and styles, which hold nothing of the user's."""
        kind = {"js": "text/javascript", "css": "text/css"}.get(name.rpartition(".")[2])
        if kind is None:
            return routes.plain("No such file.", 404)
        return send_from_directory(PLUGIN_DIR / "webui", name, mimetype=kind)

    @app.post("/page")
    def view() -> Response:
        # In the host, its own modal saves the settings.
        return routes.respond(memory, request, routes.VIEWS | {"settings-save": _save})

    return app


def _save(request: PageRequest) -> Response:
    settings_views.save(request.memory, "", "", request.http.form.to_dict())
    return jsonify(saved=True)
