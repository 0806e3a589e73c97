import shutil
import sys
from pathlib import Path

import pytest

from honcho_memory.helpers.store import forgotten, index, stemming
from honcho_memory.helpers.store.terms import terms
from support.rig import Rig

RELEASES = Path(__file__).parents[1] / "compatibility"


@pytest.mark.parametrize(
    "forms",
    [
        *("Rechnung Rechnungen", "Versicherung Versicherungen", "Kunde Kunden", "Termin Termine Terminen"),
        *("deploy deployed deployment", "token tokens", "GPU GPUs gpus", "buy bought", "listen listening"),
    ],
)
def test_the_forms_of_a_word_share_a_term(forms):
    assert set.intersection(*(set(terms(form)) for form in forms.split()))


@pytest.mark.parametrize("words", ["docker dock", "news new", "listen list", "server serve"])
def test_different_words_do_not(words):
    assert len(set(terms(words))) == 2


def indexed(rig):
    """Each passage's terms, once the index itself is seen to hold them."""
    with rig.memory.store.reading() as db:
        passages = db.execute("SELECT id, terms FROM passages ORDER BY id").fetchall()
        for passage, held in passages:
            for term in held.split():
                query = "SELECT 1 FROM search WHERE search MATCH ? AND rowid = ?"
                assert db.execute(query, (index.match(term), passage)).fetchone()
    return [held for _, held in passages]


def test_memory_works_without_the_stemmer_and_its_index_is_mended_once_that_is_installed(rig, monkeypatch):
    rig.say("Invoices are archived", "c0")
    rig.memory.store.fold()
    monkeypatch.setattr(index, "_REFRESHED", 1)
    monkeypatch.setattr(stemming, "stem", str)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "Stemmer", None)
        rig.say("Rechnungen: Zanzibar", "c1")
        rig.say("Kunden: Oslo", "c2")
        rig.memory.upkeep.embed_all()
        assert "Zanzibar" in rig.recall("Rechnungen")
        assert "archived" in rig.recall("invoices archived")
        assert indexed(rig) == ["invoices archived", "rechnungen zanzibar", "kunden oslo"]

    rig.memory.upkeep.embed_all()

    assert indexed(rig) == ["invoic archiv", "rechnung zanzibar", "kund oslo"]
    assert "Zanzibar" in rig.recall("Rechnung")
    assert rig.memory.indexing.left() == 0


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_earlier_releases_index_is_rebuilt_and_its_forgotten_words_stay_forgotten(
    release, tmp_path, monkeypatch
):
    monkeypatch.setattr(index, "_REFRESHED", 2)
    shutil.copytree(RELEASES / release / "usr", tmp_path / "old/usr")
    with Rig(tmp_path / "old") as rig:
        rig.configure(endpoint="embedded")
        rig.memory.upkeep.embed_all()

        texts = rig.rows("SELECT text FROM passages AS p JOIN entries AS e ON e.id = entry ORDER BY p.id")
        assert indexed(rig) == [" ".join(terms(text)) for text in texts]
        with rig.memory.store.reading() as db:
            assert index.stale(db) == 0
            assert forgotten.words_filter(db, "user")("A quince tree", 0)
