"""Makes the host's preload, and every later load of a local embedding model, take turns."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[6] / "guard.py"))


class HonchoModelLoader(Extension):
    def execute(self, **kwargs: Any) -> None:
        guard.call("a0.embedding.share_loader")
