"""Starts the command. A hook must start fast and exit 0, so it never loads the rest of the command line."""

import atexit
import gc
import os
import sys

from .data_folder import data_folder


def main(arguments: list[str] | None = None) -> int:
    """Run the command, and return its exit status. Without `arguments`, it is the process's own."""
    # Starting makes many objects and no garbage, and the usual limit has them searched again and again.
    gc.set_threshold(100_000)
    # Nor is it worth searching them at the exit or, where the status is ours to give, freeing them.
    atexit.register(gc.freeze)
    if arguments is not None:
        return _run(arguments)
    status: list[int] = []
    atexit.register(_leave, status)
    status.append(_run(sys.argv[1:]))
    return status[0]


def _leave(status: list[int]) -> None:
    """End the process. Its threads and the handlers that were registered later have had their turn."""
    if status:
        print(end="", flush=True)
        os._exit(status[0])


def _run(arguments: list[str]) -> int:
    options, words, rest = {}, [], iter(arguments)
    for word in rest:
        name, has_value, value = word.partition("=")
        if name in ("--data", "--project", "--person", "--agent"):
            options[name] = value if has_value else next(rest, "")
        else:
            words.append(word)
    if words == ["hook-worker"]:
        from ..coding import worker
        from .opening import open_memory

        worker.serve(data_folder(options["--data"]), open_memory)
        return 0
    if words[:1] != ["hook"] or {"-h", "--help"} & set(words):
        try:
            from .main import main as whole
        except KeyboardInterrupt:
            sys.exit("Stopped.")
        return whole(arguments)
    from ..coding import client

    client.run(
        data_folder(options.get("--data")),
        options.get("--project", ""),
        options.get("--agent", "claude-code"),
        is_patient="--wait" in words,
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
