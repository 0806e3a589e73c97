"""A scratch git repository."""

import os
import subprocess


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
        environment = os.environ | {"GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=self.path, env=environment, text=True
        )

    def commit(self, subject, name="file.txt"):
        (self.path / name).write_text(subject)
        self.git("add", name)
        self.git("commit", "-q", "-m", subject)
