import os
import sys

import pytest


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Empties PATH. Returns a function that puts a Python script there, or into another folder."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def add(name, source, where=folder):
        (where / name).write_text(f"#!{sys.executable}\nimport os, shutil, sys\n{source}\n")
        os.chmod(where / name, 0o755)

    return add
