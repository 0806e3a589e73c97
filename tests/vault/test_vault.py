import re
import shutil
from urllib.parse import unquote

import pytest
import yaml

from honcho_memory.helpers.base.model import CHAT_NOTE, REVISION, TURN, Row
from honcho_memory.helpers.store import queries
from honcho_memory.helpers.vault import pages
from honcho_memory.helpers.work.handoffs import Change
from support.markdown import LIVE, active_in
from support.writing import add, texts, write_up


class Vault:
    def __init__(self, rig, path):
        self.rig, self.path, self.root = rig, path, path / "Honcho Memory"

    def sync(self):
        self.rig.memory.upkeep.do_chore("vault")

    def files(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}

    def page(self, folder="Notes"):
        (path,) = (path for path in (self.root / folder).iterdir() if "conflict" not in path.name)
        return path

    def edit(self, old, new, folder="Notes"):
        page = self.page(folder)
        assert old in page.read_text()
        page.write_text(page.read_text().replace(old, new))

    def note(self, text="I take tea", **origin):
        """Save a note, with the page of its own that releases before 0.3.0 gave it."""
        note = self.rig.memory.remember(self.rig.caller("", **origin), text).note
        if note.scope.person == "owner" and not note.scope.isolated:
            (self.root / "Notes").mkdir(parents=True, exist_ok=True)
            (self.root / f"Notes/{pages.name_of(note)}.md").write_text(str(pages.page_of(Row(note))))
        self.sync()
        return note

    def holds(self, text):
        return any(text in f"{path.name} {data.decode()}" for path, data in self.files().items())


@pytest.fixture
def vault(rig, tmp_path):
    rig.configure(vault_path=str(tmp_path / "vault"))
    return Vault(rig, tmp_path / "vault")


def front(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


def test_the_owners_knowledge_has_pages_with_tags_and_an_index(rig, vault):
    rig.configure("lab", isolated=True)
    rig.say("a message")
    rig.memory.work.add_lesson(rig.caller(project="shop"), "gotcha: Ports - staging uses 5433")
    rig.memory.work.begin_handoff(rig.caller(), Change("Move to pnpm", next_steps=("update CI",)))
    vault.note("a stranger's note", sender="telegram:1001")
    vault.note("an isolated note", project="lab")
    note = vault.note()

    assert front(vault.page())["honcho_memory"] == note.key
    lesson = front(vault.page("Lessons"))
    assert (lesson["lesson"], lesson["category"], lesson["pinned"]) == ("L001", "gotcha", False)
    assert lesson["tags"] == ["honcho-memory", "honcho-memory/lesson", "honcho-memory/project/shop"]
    assert vault.page("Handoffs").read_text().endswith("---\n\nMove to pnpm\nNext: update CI\n")
    index = unquote((vault.root / "Index.md").read_text())
    assert all(f"({name}/{vault.page(name).name})" in index for name in ("Notes", "Lessons", "Handoffs"))
    assert len(vault.files()) == 5
    assert rig.memory.vaults.sync().written == 0


def test_without_a_vault_nothing_is_opened(rig):
    rig.memory.vaults.tend()
    assert not rig.data.exists()


def test_an_edit_comes_back_redacted_and_replaces_honchos_copy(rig, vault, honcho):
    rig.connect(honcho)
    vault.note()
    rig.sync()
    vault.edit("I take tea", "I take coffee, password=hunter22")
    vault.edit("type: fact", "type: Preference\nmine: [1, 2]")
    vault.edit("tags:\n", "tags:\n- drinks\n")
    vault.sync()
    rig.sync()

    assert rig.rows("SELECT text, data FROM entries") == [
        ("I take coffee, password=[redacted]", '{"type": "preference"}')
    ]
    assert "coffee" in rig.recall("do I take coffee?")
    assert honcho.conclusions() == ["I take coffee, password=[redacted]"]
    assert not vault.holds("hunter22")
    assert not rig.holds_bytes("hunter22")
    assert (front(vault.page())["mine"], front(vault.page())["tags"][-1]) == ([1, 2], "drinks")


def test_properties_pin_a_lesson_and_complete_a_handoff(rig, vault):
    work, caller = rig.memory.work, rig.caller()
    work.add_lesson(caller, "Ports - staging uses 5433")
    work.begin_handoff(caller, Change("Move to pnpm"))
    vault.sync()
    vault.edit("pinned: false", "pinned: yes", "Lessons")
    vault.edit("status: open", "status: done", "Handoffs")
    vault.sync()
    assert work.lesson(caller, "S001").pinned
    assert [(each.status, each.archived) for each in work.handoffs(caller, archived=True)] == [("done", True)]
    assert "## Archived" in (vault.root / "Index.md").read_text()


@pytest.mark.parametrize("is_stale_editor", [False, True])
def test_when_both_sides_change_neither_is_lost(rig, vault, is_stale_editor):
    rig.memory.work.add_lesson(rig.caller(), "Staging uses 5433")
    vault.sync()
    opened = vault.page("Lessons").read_text()
    rig.memory.work.edit_lesson(rig.caller(), "S001", "Staging uses 6000", "")
    if is_stale_editor:
        vault.sync()
    vault.page("Lessons").write_text(opened.replace("5433", "7000"))
    vault.sync()
    vault.sync()

    (copy,) = vault.root.rglob("*conflict*")
    assert rig.texts() == ["Staging uses 6000"]
    assert "uses 6000" in vault.page("Lessons").read_text()
    assert "uses 7000" in copy.read_text()
    assert len([notice for notice in rig.notices if str(copy) in notice]) == 1
    rig.forget("all")
    assert not vault.holds("Staging")


def test_changes_to_different_things_are_merged(rig, vault):
    rig.memory.work.add_lesson(rig.caller(), "Staging uses 5433")
    vault.sync()
    rig.memory.work.mark_lesson(rig.caller(), "S001", "pin")
    vault.edit("uses 5433", "uses 7000", "Lessons")
    vault.sync()
    lesson = rig.memory.work.lesson(rig.caller(), "S001")
    assert (lesson.text, lesson.pinned, rig.notices) == ("Staging uses 7000", True, [])


def test_saving_twice_without_reloading_is_no_conflict(rig, vault):
    vault.note()
    opened = vault.page().read_text()
    for text in ("I take tea and", "I take tea and cake"):
        vault.page().write_text(opened.replace("I take tea", text))
        vault.sync()
    assert (rig.texts(), rig.notices) == (["I take tea and cake"], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "cp1251"])
def test_a_page_that_a_windows_editor_saved_is_read(rig, vault, encoding):
    edited = "Я пью чай с молоком" if encoding == "cp1251" else "I take café"
    vault.note()
    text = vault.page().read_text().replace("I take tea", edited).replace("\n", " \r\n")
    vault.page().write_bytes(text.encode(encoding))
    vault.sync()
    assert rig.texts() == [edited]


def test_a_page_that_is_no_text_is_reported_and_can_still_be_forgotten(rig, vault):
    vault.note()
    vault.page().write_bytes(vault.page().read_text().encode("utf-16")[:-1])
    vault.sync()
    assert (rig.texts(), "save it as UTF-8" in rig.notices[0]) == (["I take tea"], True)
    rig.forget("all")
    assert not list((vault.root / "Notes").iterdir())


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("type: fact", "type: [fact", "not YAML"),
        ("type: fact", "type: rumour", "must be one of"),
        ("type: fact", "a: &a [1]\nb: *a", "aliases"),
        ("type: fact", "a: " + "[" * 900 + "]" * 900, "nested"),
        ("type: fact", "a: !!python/name:os.getcwd", "not YAML"),
        ("I take tea", "tea " * 600, "at most 2,000"),
        ("---\n\nI take", "I take", "no closing"),
    ],
)
def test_a_bad_edit_is_reported_once_and_left_as_it_is(rig, vault, old, new, reason):
    vault.note()
    vault.edit(old, new)
    before = vault.files()
    vault.sync()
    vault.sync()
    assert (vault.files(), rig.texts()) == (before, ["I take tea"])
    assert [reason in notice for notice in rig.notices] == [True]
    rig.forget("all")
    assert not vault.holds("tea")


def test_forgetting_removes_the_page_wherever_it_was_moved_and_nothing_else(rig, vault):
    vault.root.mkdir(parents=True)
    for path in (vault.path / "Diary.md", vault.root / "Index.md", vault.root / "Mine.md"):
        path.write_text("my own page")
    (vault.root / "Elsewhere.md").write_text("---\nhoncho_memory: another-stores\n---\nkept")
    theirs = vault.files()
    note = vault.note()
    vault.page().rename(vault.root / "Drinks.md")
    vault.sync()
    assert not list((vault.root / "Notes").iterdir())

    rig.forget("entry", note.key)

    assert not vault.holds("take tea")
    assert not rig.holds_bytes("take tea")
    assert vault.files().items() >= theirs.items()
    assert {path.name for path in vault.files().keys() - theirs.keys()} == {"Index 2.md"}


@pytest.mark.parametrize(
    "title", ["../../../escape", "/etc/x", "C:\\a\\b", "CON", ".", "語" * 300, "a\n---\nb: ]("]
)
def test_no_title_leaves_the_folder(rig, vault, title, tmp_path):
    vault.note(title)
    assert [path.parent for path in tmp_path.rglob("*(*).md")] == [vault.root / "Notes"]
    vault.sync()
    assert (rig.texts(), rig.notices) == ([title], [])


def test_no_link_is_followed(rig, vault, tmp_path):
    vault.root.mkdir(parents=True)
    (outside := tmp_path / "outside").mkdir()
    (vault.root / "Subjects").symlink_to(outside)
    vault.note()
    assert not list(outside.iterdir())
    assert "is a link" in rig.notices[0]


@pytest.mark.parametrize("loss", ["page", "text", "bytes", "folder"])
def test_what_is_emptied_deletes_nothing_and_is_written_again(rig, vault, loss):
    rig.memory.remember(rig.caller(), "I take tea")
    vault.sync()
    before = vault.files()
    {
        "page": vault.page("Subjects").unlink,
        "text": lambda: vault.edit("I take tea", "", "Subjects"),
        "bytes": lambda: vault.page("Subjects").write_text(""),
        "folder": lambda: shutil.rmtree(vault.root),
    }[loss]()
    vault.sync()
    assert (vault.files(), rig.texts()) == (before, ["I take tea"])


def test_a_missing_vault_deletes_nothing_and_catches_up_when_it_is_back(rig, vault, tmp_path):
    gone = vault.note("my locker is 17")
    vault.note()
    vault.path.rename(tmp_path / "unmounted")
    rig.forget("entry", gone.key)
    assert (vault.path.exists(), rig.texts()) == (False, ["I take tea"])
    assert "is missing" in rig.notices[0]
    (tmp_path / "unmounted").rename(vault.path)
    vault.sync()
    assert not vault.holds("locker")


def test_a_project_that_is_isolated_takes_its_pages_and_edits_to_its_own_vault(rig, vault, tmp_path):
    vault.note(project="lab")
    vault.edit("I take tea", "I take mate")
    rig.configure("lab", isolated=True, vault_path=str(tmp_path / "own"))
    vault.sync()
    assert not vault.holds("I take")
    assert Vault(rig, tmp_path / "own").holds("I take mate")


def test_the_command_line_keeps_the_vault_and_reports_on_it(rig, vault, cli):
    cli("--data", rig.data, "remember", "I take tea")
    vault.edit("I take tea", "I take mate", "Subjects")
    assert cli("--data", rig.data, "vault").out == "Wrote 1 page, took 1 edit and removed 0 pages.\n"
    assert not rig.holds_bytes("I take tea")
    vault.edit("I take mate", "I take cocoa", "Subjects")
    assert "I take cocoa" in cli("--data", rig.data, "briefing").out
    rig.configure(vault_path="relative/folder")
    result = cli("--data", rig.data, "vault")
    assert (result.status, "full path" in result.err) == (1, True)


def test_a_chat_note_has_a_page_whose_edits_come_back_and_keep_its_sources(rig, vault):
    rig.now = 1_772_442_900
    text = "Moving the build to pnpm\n\n## Done\n- the lock file\n  - its cache\n\n---\n\n## Next\n- CI"
    note = rig.store(CHAT_NOTE, text, sources=["69a5"])
    rig.store(TURN, "")
    rig.store(REVISION, "Shorter answers")
    vault.sync()
    page = vault.page("Chat notes")
    assert page.name.startswith("2026-03-02 Moving the build to pnpm (")
    assert page.read_text().endswith(f"---\n\n{text}\n")
    assert (
        "## Chat notes\n\n- [2026-03-02 Moving the build to pnpm](" in (vault.root / "Index.md").read_text()
    )
    assert len(vault.files()) == 2

    vault.edit("- CI", "- CI on Monday", "Chat notes")
    vault.sync()
    assert (rig.texts()[0], rig.data_of(note)) == (f"{text} on Monday", {"sources": ["69a5"]})
    rig.forget("chat", "c1")
    assert not vault.holds("pnpm")


def test_properties_of_the_users_own_keep_their_spelling(rig, vault):
    vault.note()
    own = "at: 12:30\nzip: 01234\ndone: no\nversion: 1.10\ncode: '7'\ndue: 2026-03-02T10:00:00\nempty:\n"
    vault.edit("revision:", f"{own}revision:")
    vault.edit("I take tea", "I take mate")
    vault.sync()
    assert rig.texts() == ["I take mate"]
    assert own in vault.page().read_text()
    assert rig.memory.vaults.sync().written == 0


def test_words_that_were_corrected_away_leave_the_pages_name_too(rig, vault):
    note = vault.note("My adviser is Zanzibarth")
    rig.memory.edits.reword(rig.caller(), note.key, "My adviser is Bo")
    vault.sync()
    assert not vault.holds("Zanzibarth")
    assert f"(Notes/{vault.page().name})" in unquote((vault.root / "Index.md").read_text())


def test_words_that_were_deleted_in_a_page_leave_the_store_and_the_page_stays_put(rig, vault):
    vault.note("My adviser is Zanzibarth")
    page = vault.page()
    vault.edit("is Zanzibarth", "is Bo")
    for _ in range(2):
        rig.memory.upkeep.run_now()
    assert (vault.page(), rig.holds_bytes("zanzibarth")) == (page, False)


def test_no_page_is_compared_while_nothing_changes_on_either_side(rig, vault, mocker):
    vault.note()
    vault.sync()
    made = mocker.spy(pages, "page_of")
    rig.say("a message")
    vault.sync()
    assert not made.called
    (vault.root / "Index.md").unlink()
    vault.sync()
    (vault.root / "Index.md").unlink()
    vault.sync()
    assert (vault.root / "Index.md").exists()


def test_a_round_reads_the_notes_again_only_after_one_has_changed(rig, vault, mocker):
    vault.note()
    vault.sync()
    read = mocker.spy(queries, "rows")
    rig.say("a message")
    rig.memory.vaults.tend()
    assert not read.called
    rig.memory.remember(rig.caller(), "The kiln is fired on Fridays.")
    rig.memory.vaults.tend()
    assert any(b"fired on Fridays" in page for page in vault.files().values())


def active_parts(vault):
    """What is active in any page's name, properties or text, apart from the index's own links."""
    found = []
    for path in vault.files():
        body = path.read_text().split("---\n", 2)[2]
        if path.name == "Index.md":
            body = re.sub(r"(?m)^- \[(.*)\]\([\w%/ .-]+\.md\)", r"- \1", body)
        body = re.sub(r"<!-- hm \w+ [\w-]+ -->", "", body)
        found += [part for text in (path.name, body, *front(path).values()) for part in active_in(str(text))]
    return found


def test_no_page_runs_what_its_entry_says_and_an_edit_changes_only_what_was_edited(rig, vault):
    text = "\n\n".join(["<%+ x %> [[a]] #b tea", *LIVE])
    project = "[[shop]] <% x %>"
    vault.note(text, project=project)
    rig.memory.work.add_lesson(rig.caller(), text)
    rig.memory.work.begin_handoff(rig.caller(), Change(text[:21], next_steps=tuple(LIVE[:8])))
    rig.store(CHAT_NOTE, text)
    stored = rig.texts()
    vault.sync()
    assert (len(vault.files()), active_parts(vault)) == (6, [])
    assert str(rig.memory.vaults.sync()) == "Wrote 0 pages, took 0 edits and removed 0 pages."

    for folder in ("Notes", "Lessons", "Handoffs", "Chat notes"):
        vault.edit(" tea", " ![[mate]]", folder)
    vault.sync()
    assert sorted(rig.texts()) == sorted(each.replace(" tea", " ![[mate]]") for each in stored)
    assert (active_parts(vault), rig.notices) == ([], [])


@pytest.mark.parametrize("words", ["quokka", "wombat"])
def test_a_conflict_page_loses_a_forgotten_sentence_and_keeps_the_users_others(rig, vault, words):
    note = vault.note("I take tea. I keep a quokka.")
    vault.edit("I take tea", "I take mate")
    rig.memory.edits.reword(rig.caller(), note.key, "I take cocoa. I keep a quokka. I feed a wombat.")
    vault.sync()
    rig.pause(60)

    rig.forget("match", words)

    assert (vault.holds(words), vault.holds("cocoa")) == (False, True)
    (page,) = vault.root.rglob("*conflict*")
    assert "I take mate." in page.read_text()
    rig.forget("match", "mate quokka")
    assert page.exists() == (words == "quokka")


def test_a_conflict_page_runs_nothing(rig, vault):
    note = vault.note()
    vault.edit("I take tea", "I take ![[mate]]")
    rig.memory.edits.reword(rig.caller(), note.key, "I take cocoa")
    vault.sync()
    vault.sync()
    assert (vault.holds(r"I take !\[\[mate\]\]"), active_parts(vault)) == (True, [])


@pytest.mark.parametrize("drink", ["tea", "mate"])
def test_pages_from_before_text_was_escaped_become_safe_and_keep_their_backslashes(rig, vault, drink):
    text = r"I take tea from \\nas\[x] <b>![[Diary]]"
    note = vault.note(text)
    head = vault.page().read_text().partition("\n\n")[0].replace("revision: t", "revision: r")
    vault.page().write_text(f"{head}\n\n{text.replace('tea', drink)}\n")
    (vault.root / "old conflict.md").write_text(f"---\nhoncho_memory_conflict: {note.key}\n---\n\n{text}\n")

    assert rig.memory.vaults.sync().taken == (drink != "tea")

    assert (rig.texts(), active_parts(vault)) == ([text.replace("tea", drink)], [])
    before = vault.files()
    vault.sync()
    assert vault.files() == before


@pytest.fixture
def family(rig, vault):
    rig.say("Dana walks Rex. Rex is a beagle. Dana is sober. Her party is in 2099.")
    write_up(
        rig,
        add("Dana walks Rex", "Dana walks Rex.", subject="Dana", names=["sister"]),
        add("Dana is sober", "Dana is sober.", subject="Dana"),
        add("Her party", "Party on 3 May 2099.", subject="Dana", type="event", on="2099-05-03"),
        add("a beagle", "A beagle.", subject="Rex"),
    )
    vault.sync()
    return vault.root / "Subjects/Dana.md"


def test_each_subject_has_one_page_that_links_to_those_it_names(rig, vault, family):
    assert sorted(path.name for path in vault.files()) == ["Dana.md", "Index.md", "Rex.md"]
    assert all(part in family.read_text() for part in ("Also called sister", "drawn · [Rex](Rex.md)"))
    assert "## Coming up\n\n- Party on 3 May" in (vault.root / "Index.md").read_text()
    assert rig.memory.vaults.sync().written == 0

    rig.memory.edits.rename(rig.caller(), "Rex", "../Dog")
    vault.sync()
    assert sorted(path.name for path in vault.files()) == ["Dana.md", "Dog.md", "Index.md"]


def test_an_item_added_right_under_a_notes_words_does_not_replace_the_note(rig, vault, family):
    before = texts(rig)
    family.write_text(family.read_text().replace("is sober.\n", "is sober.\n- buy a cake\n"))
    vault.sync()

    assert texts(rig) == before
    assert family.read_text().endswith("## Your own lines\n\n- buy a cake\n")


def test_a_subjects_edits_come_back_and_the_users_own_lines_stay(rig, vault, family):
    text = (
        family.read_text()
        .replace("is sober.", "is sober\n  since <b>2020")
        .replace("tags:", "mine: no\ntags:")
    )
    family.write_text(text.replace("## Events", "## Tasks") + "- ask about [[cake]]\n\nmy musings\n")
    vault.sync()

    assert "Dana is sober\nsince <b>2020" in texts(rig)
    assert rig.rows("SELECT text FROM entries WHERE type = 'task'") == ["Party on 3 May 2099."]
    assert all(
        part in family.read_text() for part in ("mine: no", "lines\n\n- ask about [[cake]]\n\nmy musings")
    )
    assert (rig.memory.vaults.sync().written, rig.notices) == (0, [])


def test_a_bad_line_waits_while_a_forgotten_one_leaves_even_from_a_stale_editor(rig, vault, family):
    opened = family.read_text().replace("walks Rex.", "walks " * 400)
    for _ in range(2):
        family.write_text(opened)
        rig.forget("match", "sober")
        assert (vault.holds("sober"), vault.holds("walks " * 399)) == (False, True)
    assert "at most 2,000" in rig.notices[0]


def test_a_line_that_both_sides_changed_is_kept_in_a_conflict_page(rig, vault, family):
    family.write_text(family.read_text().replace("is sober", "is teetotal"))
    (note,) = [each.note for each in rig.memory.about(rig.caller())["Dana"] if "sober" in each.note.text]
    rig.memory.edits.reword(rig.caller(), note.key, "Dana drinks no wine.")
    vault.sync()

    assert "no wine" in family.read_text()
    assert "teetotal" in next(vault.root.rglob("*conflict*")).read_text()


@pytest.mark.parametrize("text", ["a\n- b\n\n## Rules\n  c", "x <!-- hm k r -->", "- a\\", "\n\n".join(LIVE)])
def test_no_text_breaks_out_of_its_line(rig, vault, text):
    note = rig.memory.remember(rig.caller(), f"{text} tea").note
    vault.sync()
    assert (rig.memory.vaults.sync().taken, active_parts(vault)) == (0, [])
    vault.edit(" tea\n", " mate\n", "Subjects")
    vault.sync()
    assert rig.texts() == [note.text.replace(" tea", " mate")]


@pytest.mark.parametrize("words", ["I take coffee", "I see the dentist tomorrow"])
def test_a_reworded_note_is_dated_as_one_that_is_corrected_elsewhere(rig, vault, words):
    here = vault.note()
    there = rig.memory.remember(other := rig.caller("", sender="telegram:1001"), here.text).note
    rig.pause(9 * 86_400)

    vault.edit(here.text, words)
    vault.sync()

    expected = rig.memory.edits.reword(other, there.key, words)
    found = rig.memory.edits.find(rig.caller(), here.key)
    assert (found.text, found.data.get("on")) == (expected.text, expected.data.get("on"))
    assert found.time == pytest.approx(expected.time, abs=60)
    assert found.time >= here.time + 9 * 86_400
    assert rig.memory.vaults.sync().taken == 0


def test_a_note_that_only_changes_its_type_keeps_its_date(rig, vault):
    note = vault.note()
    rig.pause(9 * 86_400)

    vault.edit("type: fact", "type: preference")
    vault.sync()

    found = rig.memory.edits.find(rig.caller(), note.key)
    assert (found.time, found.data["type"]) == (note.time, "preference")


def test_a_forget_says_so_if_it_could_not_reach_the_vault(rig, vault):
    vault.note("I take tea")
    vault.path.rename(vault.path.with_name("unplugged"))
    assert "may still hold it" in str(rig.forget("match", "tea"))


def test_a_forget_reaches_the_pages_while_memory_is_switched_off(rig, vault):
    vault.note("The kiln is in the shed. Quillon sleeps there.")
    rig.memory.work.begin_handoff(rig.caller(), Change("Mend the kiln", next_steps=("Ask Quillon",)))
    vault.sync()
    rig.configure(enabled=False)

    rig.forget("match", "Quillon")

    assert [vault.holds(text) for text in ("in the shed", "Mend the kiln", "Quillon")] == [True, True, False]
