"""Calls the host's language models for the plugin. A call blocks, so it runs off the loop."""

from concurrent.futures import wait
from http import HTTPStatus
from typing import Any

from ...base.model import Scope
from ...base.text import clip
from ...base.worker import spawn
from ...base.writer import Busy, NoAnswer, Writer
from . import chats
from .runtime import MODEL_LOOP, host_loop, host_module

_MODEL_CONFIG = "plugins._model_config.helpers.model_config"
_SECONDS, _WRITE_UP_SECONDS = 180.0, 600.0
# For a model whose window is not set.
_SMALL_WINDOW = 8_000
_INPUT_SHARE = 0.7


def utility(context: Any, seconds: float = _SECONDS) -> Writer:
    """Return the utility model. `context` is the chat whose choice of models applies, or None."""
    return _writer("utility", context, seconds)


def chat(context: Any) -> Writer:
    return _writer("chat", context, _SECONDS)


def for_write_up(scope: Scope) -> Writer | None:
    """Return the utility model of the chat, or else of its project. A chat that is private now has none."""
    context = chats.find(scope.chat)
    if context and chats.state(context).get("private"):
        return None
    of_project = (
        each for each in chats.everyone() if scope.project and chats.project_of(each) == scope.project
    )
    writer = utility(context or next(of_project, None), _WRITE_UP_SECONDS)
    return writer if writer.name else None


def _writer(kind: str, context: Any, seconds: float) -> Writer:
    config, agent = host_module(_MODEL_CONFIG), context.agent0 if context else None
    chosen = getattr(config, f"get_{kind}_model_config")(agent)

    def build() -> Any:
        return getattr(agent, f"get_{kind}_model")() if agent else getattr(config, f"build_{kind}_model")()

    def ask(instructions: str, message: str) -> str:
        # Building a model may import its library, which takes seconds.
        building = spawn("model", build)
        if not (error := building.exception()):
            call = building.result().unified_call(system_message=instructions, user_message=message)
            answer = host_loop(MODEL_LOOP).run_coroutine(call)
            if not wait([answer], seconds).done:
                answer.cancel()
                raise NoAnswer(f"The {kind} model did not answer in {seconds:.0f} s.")
            if not (error := answer.exception()):
                return str(answer.result()[0])
        if getattr(error, "status_code", None) == HTTPStatus.TOO_MANY_REQUESTS:
            raise Busy
        # Only its kind: a provider's error may quote the key or the prompt.
        raise NoAnswer(
            f"The {kind} model failed ({clip(type(error).__name__, 60)}). Check Agent Zero's models."
        )

    window = int(chosen.get("ctx_length") or _SMALL_WINDOW) * float(chosen.get("ctx_input") or _INPUT_SHARE)
    return Writer(
        ask, int(window), f"{chosen.get('provider')}/{name}" if (name := chosen.get("name")) else ""
    )
