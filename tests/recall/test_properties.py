import random

from hypothesis import example, given
from hypothesis import strategies as st

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.model import CONCLUSION, MESSAGE, NOTE, Scope
from honcho_memory.helpers.store import database, entries
from honcho_memory.helpers.store.passages import spans
from honcho_memory.helpers.store.terms import words

SCRIPTS = (
    "abc .\n<>{}[]",
    "数据库在上海。",
    "เซิร์ฟ",
    "сервер ",
    "बिल्ली ",
    "خادم ",
    "👩👧🎉 ",
    "데이터 ",
    "0123-_/",
)
texts = st.one_of(
    st.text(st.characters(codec="utf-8", exclude_characters="\0")),
    st.builds(str.__mul__, st.sampled_from(SCRIPTS).flatmap(st.text), st.integers(1, 150)),
)
FRAGMENTS = ('"', "*", "NEAR(", " AND ", "NOT", "^", "-", ":", "'", "\0", "\ud800", "_", "%", "a.b", " ", "x")
DATES = ("999 years ago", "31 February", "last ſept", "in Aprİl", "0 May 2020", "2026-00", "yesterday", " ")
queries = st.one_of(
    st.text(st.characters()), texts, st.lists(st.sampled_from(FRAGMENTS + DATES)).map("".join)
)
scopes = st.builds(
    Scope,
    person=st.sampled_from(["owner", "stranger"]),
    project=st.sampled_from(["", "shop", "secret"]),
    chat=st.sampled_from(["a", "b"]),
    isolated=st.booleans(),
)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=6), st.integers(0, 1500))
@example([("数据库在上海。" * 150, "")], 100)
def test_no_block_is_over_budget(new_memory, said, budget):
    memory = new_memory()
    memory.keep([memory.entry(f"marker {text}", name=name, chat="a") for text, name in said])
    remote = [memory.entry(f"{text} marker", kind=CONCLUSION) for text, _ in said]
    block = memory.block("marker", budget, remote)
    assert block.tokens == tokens.count(block.text) <= budget
    assert block.items or budget < 400
    assert all(item.text in block.text and item.reason for item in block.items)


@given(queries, queries)
def test_any_text_is_a_safe_query(memory, query, previous):
    memory.say("a.b x NEAR 数据库", name="x")
    assert memory.block(query, previous=previous).tokens <= 600
    assert len(memory.search(query, limit=1)) <= 1
    assert all(entry.text for entry in memory.matching(Scope(), query))


@given(texts)
def test_a_text_finds_itself(new_memory, text):
    memory = new_memory()
    entry = memory.say(f"{text} marker")
    assert memory.search(entry.text) == memory.matching(Scope(), entry.text) == [entry]


@given(texts)
def test_passages_cover_the_text(text):
    assert "".join(text[start:stop] for start, stop in spans(text)) == text


@given(st.lists(st.tuples(scopes, st.sampled_from([MESSAGE, NOTE]), st.booleans()), max_size=12), scopes)
def test_nothing_out_of_scope_is_read_and_nothing_in_scope_is_lost(new_memory, said, asker):
    memory = new_memory(frozenset({"secret"}))
    stored = memory.keep(
        [
            memory.entry(f"{'marker' if hit else 'aside'} {n}", "2026-06-16T09:00", kind, scope)
            for n, (scope, kind, hit) in enumerate(said)
        ]
    )
    visible = {entry.key for entry in stored if memory.store.view(asker).allows(entry.scope)}
    hits = {entry.key for entry in stored if "marker" in entry.text} & visible

    def keys(found):
        return {entry.key for entry in found}

    for request in ("marker", "what did we do yesterday?", "who am I?", "where were we?"):
        assert keys(memory.recalled(request, scope=asker)) <= visible
    assert bool(hits & keys(memory.recalled("marker", scope=asker))) == bool(hits)
    assert keys(memory.search("yesterday", 20, asker)) == visible
    assert keys(memory.search("marker", 20, asker)) == keys(memory.matching(asker, "marker")) == hits


@given(st.lists(st.tuples(st.integers(1, 12), st.integers(0, 14), st.booleans()), min_size=1, max_size=6))
def test_no_word_of_a_forgotten_entry_stays_in_the_file(new_memory, rounds):
    memory = new_memory()
    live, gone = [], []
    for added, forgotten, long in rounds:
        # The index shares a word's start with the word before it, so the end is what would remain.
        fresh = [f"{number}qzx{number}xzq" for number in range(len(live + gone), len(live + gone) + added)]
        live += memory.keep([memory.entry(f"{w} common " * (500 if long else 1), name=w) for w in fresh])
        gone, live = gone + live[:forgotten], live[forgotten:]
        with memory.store.writing() as db:
            entries.delete(db, [entry.key for entry in gone])
        database.vacuum(memory.store.path)
        data = memory.store.path.read_bytes()
        assert not [entry.name for entry in gone if entry.name.lstrip("0123456789").encode() in data]
        assert len(memory.search("common", limit=100)) == len(live)


def test_compacting_clears_the_copies_that_moved_rows_leave_behind(new_memory):
    for seed in range(40):
        memory, chance = new_memory(), random.Random(seed)
        said = memory.keep([memory.entry(f"qzx{n}xzq {'dull ' * chance.randrange(60)}") for n in range(120)])
        gone = chance.sample(said, 90)
        with memory.store.writing() as db:
            entries.delete(db, [entry.key for entry in gone])
        database.vacuum(memory.store.path)
        data = memory.store.path.read_bytes()
        assert not [entry.key for entry in gone if entry.text.split()[0].encode() in data]


def test_words_are_folded_content_words():
    assert words("The CAFÉ's Straße, in 上海市") == ["cafe", "strasse", "上", "海", "市", "上海", "海市"]
