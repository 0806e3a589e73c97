"""Runs `honcho-memory hook`, which hands one payload to the worker and prints its reply.

It runs for every prompt and every tool call, so it imports next to nothing, and a worker that stays for
some minutes has the store open. The first hook starts that worker, and gives it its payload through a pipe.
"""

import os
import socket
import sys
import threading
import time
import zlib

#: Seconds. The worker carries on with a payload whose hook has given up.
DEADLINE = 5.0
FOLDER = "hooks"
FAULTS = "faults.log"
#: A data folder with this file stands for an Agent Zero that is reached over HTTP.
LINK = "host.json"
SECRET_LENGTH = 32
#: In place of a payload, this asks for the private passages of the open sessions.
PASSAGES = b"passages"
#: Bytes of one payload. A tool's result with pictures has a few million.
LARGEST = 50_000_000

_PLUGIN = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_GREETING, _PATIENCE = 1.0, 300.0
_LARGEST_LOG = 100_000


def run(data: str, project: str, agent: str, *, is_patient: bool = False) -> None:
    """Print the reply to the payload on standard input. A tool or a command of pi's is patient."""
    deadline = _PATIENCE if is_patient else DEADLINE

    def work() -> None:
        try:
            request = f"{agent} {os.getpid()}\0{project}\0".encode("utf-8", "replace") + read_all(0)
            if len(request) > LARGEST:
                note_fault(data, f"A hook's payload of over {LARGEST // 10**6} MB was left out of memory.")
                return
            reply = _ask_worker(address_file(data), request)
            sys.stdout.buffer.write(_start_worker(data, request) if reply is None else reply)
            sys.stdout.flush()
        except OSError as error:
            note_fault(data, f"The hook failed ({error.strerror or type(error).__name__}).")

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(deadline)
    if thread.is_alive():
        note_fault(data, f"A hook gave up after {deadline:.0f} seconds.")


def private_passages(data: str) -> tuple[str, ...]:
    """Return what the workers have heard in private. An MCP server is not told which session calls it."""
    from pathlib import Path

    replies = (_ask_worker(str(each), PASSAGES) for each in Path(data, FOLDER).glob("worker-????????"))
    return tuple(passage for reply in replies if reply for passage in reply.decode().split("\0"))


def address_file(data: str) -> str:
    """Return the worker's file. A worker serves the hooks that have its code and its environment."""
    setting = sorted(pair for pair in os.environ.items() if pair[0].startswith(("HONCHO_", "HOME", "TZ")))
    mark = zlib.crc32(ascii((setting, _PLUGIN, os.stat(__file__).st_mtime)).encode())
    return os.path.join(data, FOLDER, f"worker-{mark:08x}")


def note_fault(data: str, text: str) -> None:
    """Keep a fault for `doctor`. The text holds none of the user's words."""
    path = os.path.join(data, FOLDER, FAULTS)
    try:
        for folder in (data, os.path.dirname(path)):
            os.makedirs(folder, 0o700, exist_ok=True)
        is_full = os.path.exists(path) and os.path.getsize(path) > _LARGEST_LOG
        with open(path, "w" if is_full else "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.time():.0f} {' '.join(text.split())}\n")
    except OSError:
        print(f"Honcho Memory: {text}", file=sys.stderr)


def read_all(descriptor: int) -> bytes:
    """Return what can be read, but little more than `LARGEST`, as the input may be endless."""
    read = bytearray()
    # Unbuffered, as Python cannot exit while another thread holds a buffer's lock.
    while len(read) <= LARGEST and (more := os.read(descriptor, 1 << 16)):
        read += more
    return bytes(read)


def _ask_worker(address: str, request: bytes) -> bytes | None:
    """Return the reply, or None without a worker. Each side proves itself, as a port is open to anyone."""
    with socket.socket() as link:
        try:
            with open(address, "rb") as file:
                port, its_secret, our_secret, _ = file.read().split()
            link.settimeout(_GREETING)
            link.connect((b"127.0.0.1", int(port)))
            if link.recv(SECRET_LENGTH) != its_secret:
                return None
        except (OSError, ValueError, OverflowError):
            return None
        link.settimeout(None)
        link.sendall(our_secret + request)
        link.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: link.recv(1 << 16), b""))


def _start_worker(data: str, request: bytes) -> bytes:
    import subprocess

    worker = subprocess.Popen(
        [sys.executable, os.path.join(_PLUGIN, "execute.py"), "--data", data, "hook-worker"],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if not (worker.stdin and worker.stdout):
        return b""
    with open(worker.stdin.fileno(), "wb", closefd=False) as pipe:
        pipe.write(request)
    worker.stdin.close()
    mark, _, reply = read_all(worker.stdout.fileno()).partition(b"\0")
    if mark != b"done":
        note_fault(data, "The hooks' worker could not start. honcho-memory doctor checks the installation.")
    return reply
