"""Network namespaces with nothing but loopback, and a way from one to another. They need root, on Linux."""

import ctypes
import os
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

_NEW_NETWORK = 0x40000000


def has_only_loopback():
    listed = subprocess.run(["ip", "-oneline", "link", "show", "up"], capture_output=True, text=True).stdout
    return [line.split(": ")[1] for line in listed.splitlines()] == ["lo"]


class Namespace:
    """While a thread is `entered`, the sockets, threads and processes that it makes live in here."""

    def __init__(self):
        self._libc = ctypes.CDLL(None)
        with self._returning():
            if self._libc.unshare(_NEW_NETWORK):
                pytest.skip("making a network namespace needs root")
            self._file = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    def close(self):
        os.close(self._file)

    @contextmanager
    def entered(self):
        with self._returning():
            assert self._libc.setns(self._file, _NEW_NETWORK) == 0
            assert has_only_loopback()
            yield self

    @contextmanager
    def _returning(self):
        if not os.path.exists("/proc/thread-self/ns/net"):
            pytest.skip("network namespaces need Linux")
        with open("/proc/thread-self/ns/net") as outer:
            try:
                yield
            finally:
                self._libc.setns(outer.fileno(), _NEW_NETWORK)


class Forwarder:
    """Passes each connection on, as a container's published port does. A path stands for a Unix socket."""

    def __init__(self, address, target):
        self._target = target
        self._listener = socket.create_server(address, family=_family(address))
        self.address = self._listener.getsockname()
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._join, args=self._listener.accept()[:1], daemon=True).start()

    def _join(self, near):
        with near, socket.socket(_family(self._target)) as far, suppress(OSError):
            far.connect(self._target)
            threading.Thread(target=_copy, args=(near, far), daemon=True).start()
            _copy(far, near)


def _family(address):
    return socket.AF_UNIX if isinstance(address, str) else socket.AF_INET


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
