"""Defines what recall needs of an embedding model, and provides the one that runs without a host."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

from ..settings.resolve import Settings

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_MOST_TOKENS = 256


class Embedder(Protocol):
    """A model that turns texts into vectors."""

    @property
    def name(self) -> str:
        """Return the name that its vectors are kept under. It must change when the model does."""

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return one vector for each text. It blocks, may take long at first, and may raise anything."""


EmbedderFor = Callable[[Settings], Embedder | None]


def local_embedder() -> Embedder | None:
    """Return all-MiniLM-L6-v2, if the `embeddings` extra is installed. It loads when first used."""
    return _MiniLM() if all(find_spec(package) for package in _PACKAGES) else None


class _MiniLM:
    name = f"onnx/{_REPOSITORY}"

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        # One at a time: on a CPU, padding a batch costs more than batching saves.
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> list[float]:
        import numpy as np

        tokenizer, session = self._model
        *start, end = tokenizer.encode(text).ids
        ids = np.array([[*start[: _MOST_TOKENS - 1], end]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: list[float] = session.run(None, inputs)[0][0].mean(axis=0).tolist()
        return vector

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        # Set in the file's own terms, as tokenizers 1.0 changed the calls for it, and added compile().
        settings = json.loads(Path(_model_file("tokenizer.json")).read_bytes()) | {
            "padding": None,
            "truncation": None,
        }
        tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
        if hasattr(tokenizer, "compile"):
            tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # Otherwise it keeps a pool of threads for good.
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(
            _model_file("onnx/model.onnx"), options, ["CPUExecutionProvider"]
        )
        return tokenizer, session


def _model_file(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # Once the model is here, using it makes no request.
    cached = try_to_load_from_cache(_REPOSITORY, name)
    return cached if isinstance(cached, str) else str(hf_hub_download(_REPOSITORY, name))
