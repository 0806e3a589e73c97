import pytest

READING = ["status", "briefing", "recall tea", "search tea", "about", "doctor", "lessons", "handoffs list"]


@pytest.mark.parametrize("command", [*READING, "snapshots list", "export out.jsonl"])
def test_a_mistyped_folder_is_an_error_and_creates_nothing(cli, tmp_path, monkeypatch, command):
    (folder := tmp_path / "documents").mkdir()
    (folder / "letter.txt").touch()
    monkeypatch.chdir(folder)

    for wrong in (folder / "typo", folder):
        result = cli("--data", wrong, *command.split())
        assert (result.status, result.out) == (1, "")
        assert f"There is no memory in {wrong}" in result.err
    assert [path.name for path in folder.iterdir()] == ["letter.txt"]


@pytest.mark.parametrize("command", ["remember tea", "lessons add tea", "handoffs new tea"])
def test_a_command_that_saves_starts_a_memory(cli, tmp_path, command):
    assert cli("--data", tmp_path / "new", *command.split()).status == 0
    assert "tea" in cli("--data", tmp_path / "new", "search", "tea").out
