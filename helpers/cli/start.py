"""Starts the command. A hook must start fast and exit 0, so it never loads the rest of the command line."""

import atexit
import gc
import sys

from .data_folder import data_folder


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Starting makes many objects and no garbage, and the usual limit has them searched again and again.
    gc.set_threshold(100_000)
    # Nor is it worth searching and freeing them all at the exit, which took a fifth of a command's time.
    atexit.register(gc.freeze)
    options, words, rest = {}, [], iter(arguments)
    for word in rest:
        name, has_value, value = word.partition("=")
        if name in ("--data", "--project", "--person", "--agent"):
            options[name] = value if has_value else next(rest, "")
        else:
            words.append(word)
    if words == ["hook-worker"]:
        return _serve_hooks(options["--data"])
    if words[:1] != ["hook"] or {"-h", "--help"} & set(words):
        from .main import main as whole

        return whole(arguments)
    from ..coding import client

    client.run(
        data_folder(options.get("--data")),
        options.get("--project", ""),
        options.get("--agent", "claude-code"),
        is_patient="--wait" in words,
    )
    return 0


def _serve_hooks(data: str) -> int:
    from functools import partial
    from pathlib import Path

    from ..coding import worker
    from .opening import open_memory

    folder = Path(data_folder(data))
    worker.serve(folder, partial(open_memory, folder, background=True))
    return 0


if __name__ == "__main__":
    sys.exit(main())
