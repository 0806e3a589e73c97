import io
import random

import pytest

from honcho_memory.helpers.base.decoding import decode, open_text
from honcho_memory.helpers.base.errors import BadInput

WESTERN = ["", "café", "£5", "It’s “fine” – €5", "J'ai déjà été à Noël, «\xa0créée\xa0»", "Größe", "på Öland"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_short_western_text_is_read_in_each_promised_encoding(encoding):
    for text in WESTERN:
        assert decode(text.encode(encoding)) == text
        assert open_text(io.BytesIO(f'"{text}"'.encode(encoding))).read() == f'"{text}"'


def test_valid_unicode_is_never_taken_for_anything_else():
    chance = random.Random(24)
    pieces = [*"éü😀→—“©Я語│±½€ a\n\xa0\u200b", "Ã©", "\x1b[0m", "charset=cp1252 "]
    for _ in range(400):
        text = "- " + "".join(chance.choices(pieces, k=chance.randint(1, 10)))
        assert decode(text.encode("utf-8")) == decode(text.encode(chance.choice(UNICODE))) == text


@pytest.mark.parametrize(
    "data",
    [
        *(text.encode("cp1251") for text in ("Да", "- Я пью чай", "I use Python и Postgres на работе")),
        "Меня зовут Анна".encode("koi8-r"),
        "Μένω στην Αθήνα".encode("cp1253"),
        "我住在北京".encode("gbk"),
        "私は東京に住んでいます".encode("shift-jis"),
        "Café".encode() + b" \xff",
        "Café".encode("utf-16")[:-1],
    ],
)
def test_another_script_or_damaged_unicode_is_refused_by_name(data):
    with pytest.raises(BadInput, match=r"a\.md is not text in UTF-8.*save it as UTF-8"):
        decode(data, "a.md")


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("shift", range(4))
def test_a_stream_is_read_wherever_its_sample_ends(encoding, shift):
    text = '["' + "a" * shift + "😀語" * 12_000 + '"]'
    assert open_text(io.BytesIO(text.encode(encoding))).read() == text
