import subprocess
import sys

PROGRAM = """
import sys
from honcho_memory.helpers.cli.start import main
sys.modules["onnxruntime"] = None
main(sys.argv[1:])
print(*(name.removeprefix("honcho_memory.helpers.") for name in sys.modules), file=sys.stderr)
"""
HEAVY = {
    *("intake.redaction", "entries.echoes", "notes.write_ups", "work.work", "vault.vaults", "sync.sync"),
    *("transfer.run", "companions.companions", "remote.gateway", "remote.backlog", "services.forgetting"),
    *("asyncio", "dotenv", "email", "filelock", "httpx", "importlib.metadata", "numpy", "tiktoken"),
}


def test_a_recall_loads_no_heavy_part_that_it_does_not_need(cli, tmp_path):
    data = tmp_path / "data"
    cli("--data", data, "remember", "Staging listens on port 6543.")
    cli("--data", data, "index")

    command = [sys.executable, "-P", "-c", PROGRAM, "--data", data, "recall", "Which port has staging?"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)

    assert "6543" in done.stdout
    assert not HEAVY.intersection(done.stderr.split())


def test_ctrl_c_while_a_command_starts_gives_no_traceback():
    # A background job inherits a Ctrl-C that is ignored.
    press = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.addaudithook(lambda event, of: of[:1] == ('click',) and signal.raise_signal(signal.SIGINT))"
    )
    command = [sys.executable, "-P", "-c", PROGRAM.replace("main(sys", f"{press}\nmain(sys"), "--help"]

    done = subprocess.run(command, capture_output=True, text=True, check=False)

    assert (done.returncode, done.stderr) == (1, "Stopped.\n")
