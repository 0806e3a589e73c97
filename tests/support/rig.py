"""The plugin's core on a host's folders, with no threads of its own and a clock that tests move."""

import json
import time
from contextlib import suppress

from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake import intake
from honcho_memory.helpers.intake.origins import Origin
from honcho_memory.helpers.remote.links import Timeouts
from honcho_memory.helpers.services import tools
from honcho_memory.helpers.services.forgetting import Target
from honcho_memory.helpers.services.status import status_of
from honcho_memory.helpers.store import outbox
from honcho_memory.helpers.store.scope import SET_ASIDE
from support.faults import FaultyProxy


class Folders:
    """An Agent Zero's usr/ folder."""

    def __init__(self, root):
        self.root = root
        self.usr = root / "usr"
        self.data = self.usr / "honcho_memory"
        self.plugin = self.usr / "plugins" / "honcho_memory"
        self._saved = {}

    def configure(self, project="", **settings):
        """Change settings. A project's start as a copy of the global ones, as on the settings page."""
        folder = self.usr / "projects" / project / ".a0proj/plugins/honcho_memory" if project else self.plugin
        self._saved[project] = self._saved.get(project, self._saved.get("", {})) | settings
        self._replace(folder / "config.json", json.dumps(self._saved[project]))

    def connect(self, server, **settings):
        self.is_on_real_server = isinstance(server, FaultyProxy)
        self.configure(url=server.url, workspace=server.workspace, **settings)

    def set_secrets(self, project="", **secrets):
        folder = self.usr / "projects" / project / ".a0proj" if project else self.usr
        self._replace(
            folder / "secrets.env", "".join(f'{name}="{value}"\n' for name, value in secrets.items())
        )

    def holds_bytes(self, text):
        return holds_bytes(self.data, text)

    def _replace(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_text(text)
        path.with_suffix(".new").replace(path)


class Rig(Folders):
    def __init__(self, root, timeouts=None):
        super().__init__(root)
        self.plugin.mkdir(parents=True, exist_ok=True)
        (self.plugin / "plugin.yaml").touch()
        self.now = time.time()
        self.notices = []
        self.timeouts = timeouts or Timeouts()
        self.memory = self.open()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.memory.close()

    def open(self):
        return Memory(
            self.data,
            lambda notice: self.notices.append(notice.text),
            background=False,
            clock=lambda: self.now,
            timeouts=self.timeouts,
        )

    def restart(self):
        self.memory.close()
        self.memory = self.open()

    def caller(self, chat="c1", **origin):
        return self.memory.caller(Origin(chat=chat, **origin))

    def say(self, text, chat="c1", role="user", **origin):
        self.now += 1
        self.memory.record(self.caller(chat, **origin), role, text)

    def pause(self, seconds):
        self.now += seconds

    def sync(self, seconds=600):
        self.memory.sync(seconds, self.pause)
        return self.memory.store.read(outbox.counts)

    def sync_in_real_time(self, seconds=300):
        """For a real server, whose deletions wait behind all workspaces' work, at about one unit a second."""
        end = time.monotonic() + seconds

        def pause(wait):
            time.sleep(min(wait, 1))
            self.now += wait if time.monotonic() < end else 10**9

        self.memory.sync(10**6, pause)
        return self.memory.store.read(outbox.counts)

    def tend(self):
        """What the host's workers do when a chat opens."""
        self.memory.store.fold()
        self.memory.delivery.drain(600, self.pause)
        self.memory.noticing.catch_up(60)
        self.memory.syncing.look()
        while self.memory.syncing.step() == 0:
            pass

    def everything(self):
        """What should be the same on every machine."""
        columns = (
            "key, kind, round(time, 3), person, project, profile, chat, isolated, archived, role, text, data"
        )
        rows = self.rows(f"SELECT {columns} FROM entries WHERE kind NOT IN ('activity', 'git') ORDER BY key")
        return [(*row[:-1], json.loads(row[-1] or "{}")) for row in rows]

    def status(self, **origin):
        self.memory.upkeep.run_now()
        return status_of(self.memory, self.caller("", **origin))

    def briefing(self, chat="new", **origin):
        return self.memory.reader.load(self.caller(chat, **origin)).block.text

    def recall(self, text, chat="new", **origin):
        return self.memory.reader.recall(self.caller(chat, **origin), text, 600).text

    def tool(self, name, arguments=None, chat="new", **origin):
        return tools.run(self.memory, f"honcho_{name}", self.caller(chat, **origin), arguments or {})

    def forget(self, kind, value="", **origin):
        return self.memory.forget(self.memory.forgetting.plan(self.caller("", **origin), Target(kind, value)))

    def take(self, *paths, **options):
        """Import. The faults are left in `faults`."""
        self.faults = []
        return self.memory.transfer.import_paths(self.caller(""), paths, self.faults.append, **options)

    def pull(self, **origin):
        self.faults = []
        return self.memory.transfer.pull(self.caller("", **origin), self.faults.append, pause=self.pause)

    def rows(self, query):
        self.memory.store.fold()
        with self.memory.store.reading() as db:
            return [tuple(row) if len(row) > 1 else row[0] for row in db.execute(query)]

    def store(self, kind, text, chat="c1", **data):
        """An entry of the agent's own making."""
        entry = intake.entry(self.caller(chat), kind, "assistant", text, self.now, **data)
        self.memory.store.append(entry, None)
        return entry

    def data_of(self, entry):
        return json.loads(self.rows(f"SELECT data FROM entries WHERE key = '{entry.key}'")[0])

    def texts(self):
        return self.rows(f"SELECT text FROM entries WHERE archived < {SET_ASIDE} ORDER BY id")


def holds_bytes(folder, text):
    """Whether any file in the folder holds the text, in any letter case."""
    while True:
        # A worker may move a file meanwhile, and its bytes must then be looked for anew.
        with suppress(FileNotFoundError):
            files = [path for path in folder.rglob("*") if not path.is_dir()]
            return any(text.lower().encode() in path.read_bytes().lower() for path in files)


def eventually(check, seconds=20):
    """Wait for background work; returns what `check` returned."""
    end = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.02)
    return result


def in_step(*machines):
    """Each syncs twice, so that what one has merged reaches the others. They must then be the same."""
    for machine in machines * 2:
        machine.sync_in_real_time() if machine.is_on_real_server else machine.sync()
    first, *others = (machine.everything() for machine in machines)
    assert all(other == first for other in others)
