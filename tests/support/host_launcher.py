"""Runs Agent Zero's run_ui.py, from its folder, with look-ups of anything but loopback refused."""

import os
import runpy
import socket
import sys

resolve = socket.getaddrinfo


def loopback_only(host, *arguments, **options):
    name = host.decode() if isinstance(host, bytes) else host
    if name not in ("127.0.0.1", "localhost", "::1", None):
        print(f"REFUSED LOOK-UP {name}", file=sys.stderr, flush=True)
        raise socket.gaierror(f"the host under test tried to reach {name}")
    return resolve(host, *arguments, **options)


if __name__ == "__main__":
    socket.getaddrinfo = loopback_only
    sys.path[0] = os.getcwd()
    runpy.run_path("run_ui.py", run_name="__main__")
