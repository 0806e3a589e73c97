import sys

import pytest
import yaml

from honcho_memory.helpers.base.prompts import read_table


@pytest.fixture
def table(tmp_path, monkeypatch):
    """A table that has been read once, by a Python that keeps its bytecode."""
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (path := tmp_path / "words.yaml").write_text("answer: no\nmore: {code: 0123}")
    read_table(path)
    return path


def test_a_table_is_parsed_once(table, mocker):
    load = mocker.spy(yaml, "load")

    assert read_table(table) == {"answer": "no", "more": {"code": "0123"}}
    load.assert_not_called()


def test_a_changed_table_is_parsed_again(table):
    table.write_text("answer: ja\nmore: {code: 0123}")

    assert read_table(table)["answer"] == "ja"


@pytest.mark.parametrize("length", [0, 1, 30])
def test_a_copy_that_is_cut_short_is_ignored(table, length):
    (kept,) = table.parent.glob("__pycache__/words.yaml.*.pyc")
    kept.write_bytes(kept.read_bytes()[:length])

    assert read_table(table)["answer"] == "no"


def test_a_table_is_read_where_no_copy_can_be_kept(table):
    (folder := table.parent / "other").mkdir()
    (folder / "__pycache__").touch()

    assert read_table(table.rename(folder / table.name))["answer"] == "no"
