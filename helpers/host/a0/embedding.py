"""Runs the host's configured embedding model, for recall by meaning."""

import importlib
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from ...recall.embedding import Embedder
from ...settings.resolve import Settings

_MODEL_CONFIG = "plugins._model_config.helpers.model_config"
_RECHECK_SECONDS = 10.0
_LOCAL_SERVERS = ("ollama", "lm_studio", "llama_cpp")
_THIS_MACHINE = (None, "localhost", "127.0.0.1", "::1", "host.docker.internal")


class _SharedLoader:
    """Stands in for the host's `SentenceTransformer`: it loads one model at a time, and reuses the latest.

    While transformers loads a model it patches torch for the whole process, and then puts back what it
    found. Two loads that overlap spoil each other, and can leave the patch in place for good.
    """

    def __init__(self, model_class: Any) -> None:
        self._model_class = model_class
        self._lock = threading.Lock()
        self._latest: tuple[object, Any] = (None, None)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with self._lock:
            if self._latest[0] != (args, kwargs):
                while self._is_loading_elsewhere():
                    time.sleep(0.1)
                model = self._model_class(*args, **kwargs)
                # This proves the model, and sets up its tokenizer, which two threads cannot do at once.
                model.encode(["test"])
                self._latest = ((args, kwargs), model)
            return self._latest[1]

    def _is_loading_elsewhere(self) -> bool:
        """Return whether a load is under way that began before the plugin was installed or switched on."""
        frames = (frame for top in sys._current_frames().values() for frame, _ in traceback.walk_stack(top))
        return any(frame.f_code is self._model_class.__init__.__code__ for frame in frames)


def share_loader() -> None:
    """Send every load of a local model through one loader, kept in a module that the host never purges."""
    models = vars(importlib.import_module("models"))
    loader = _SharedLoader(models["SentenceTransformer"])
    models["SentenceTransformer"] = models.setdefault("_honcho_memory_loader", loader)


class _HostEmbedder:
    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config
        provider, model = str(config.get("provider", "")), str(config.get("name", ""))
        self.name = f"{provider}/{model}"
        self._is_in_process = provider.lower() == "huggingface" and model.startswith("sentence-transformers/")
        self.is_local = self._is_in_process or (
            provider in _LOCAL_SERVERS and _host_name(str(config.get("api_base") or "")) in _THIS_MACHINE
        )
        self._model: Any = None

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        if self._model is None:
            if self._is_in_process:
                share_loader()
            # From the very configuration that was judged local, which may have been changed since.
            models = importlib.import_module("models")
            chosen = importlib.import_module(_MODEL_CONFIG).build_model_config(
                self.config, models.ModelType.EMBEDDING
            )
            self._model = models.get_embedding_model(
                chosen.provider, chosen.name, model_config=chosen, **chosen.build_kwargs()
            )
        if self._is_in_process:
            _use_one_core()
        vectors: Sequence[Sequence[float]] = self._model.embed_documents(list(texts))
        return vectors


def _use_one_core() -> None:
    """Keep torch to one core, on this thread alone. More wait for each other whenever a chat takes one."""
    # Its first call on a thread sets that thread's limit, and would undo ours.
    importlib.import_module("torch").get_num_threads()
    _thread_pools().limit(limits=1, user_api="openmp")


@cache
def _thread_pools() -> Any:
    # It comes with sentence-transformers, through scikit-learn.
    return importlib.import_module("threadpoolctl").ThreadpoolController()


class HostEmbedders:
    """One model serves the whole store: the one that the host is configured with globally."""

    def __init__(self) -> None:
        self._current: _HostEmbedder | None = None
        self._checked_until = 0.0

    def choose(self, settings: Settings) -> Embedder | None:
        """Return the model, if the settings allow it. It reads the host's files, so it runs off the loop."""
        if settings.embeddings == "off":
            return None
        if time.monotonic() >= self._checked_until:
            config = _configuration()
            if self._current is None or self._current.config != config:
                self._current = _HostEmbedder(config) if config.get("name") else None
            self._checked_until = time.monotonic() + _RECHECK_SECONDS
        current = self._current
        return current if current and (current.is_local or settings.embeddings == "on") else None


def _configuration() -> dict[str, Any]:
    try:
        return dict(importlib.import_module(_MODEL_CONFIG).get_embedding_model_config(None))
    except (ImportError, AttributeError, OSError, ValueError):
        return {}


def _host_name(url: str) -> str | None:
    try:
        return urlsplit(url if "//" in url or not url else f"//{url}").hostname
    except ValueError:
        return ""
