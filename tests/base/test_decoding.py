import io
import random
import sys

import pytest

from honcho_memory.helpers.base.decoding import decode, encoding_of
from honcho_memory.helpers.base.errors import BadInput

WESTERN = ["a", "café", "£5", "It’s “fine” – €5", "J'ai déjà été à Noël, «\xa0créée\xa0»", "på Öland"]
WESTERN += ["Don’t book anything before 10…", "Não gosto de feijão", "Keep it at 20°C", "Rent £500, gym £ 30"]
WESTERN += ["Prices in £ please", "The fee is ¥500", "Cut to 5 µm ± 2"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


def streamed(data):
    return data.decode(encoding_of(io.BytesIO(data))).removeprefix("\ufeff")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, encoding) for text in WESTERN for encoding in [*UNICODE, "cp1252"]),
        *((text, "cp1251") for text in ("- Я пью чай", "I use Python и Postgres на работе")),
        ("Меня зовут Анна, и я живу в Казани", "koi8-r"),
        ("Μένω στην Αθήνα με την αδελφή μου", "cp1253"),
        ("Mieszkam w Łodzi i lubię żurek", "cp1250"),
        ("Bydlím v Plzni a mám rád řízky", "cp1250"),
        ("İstanbul'da yaşıyorum, çay içerim", "cp1254"),
        ("אני גר בחיפה עם אחותי", "cp1255"),
        ("أعيش في القاهرة", "cp1256"),
        ("ฉันอาศัยอยู่ที่เชียงใหม่", "cp874"),
        ("我喜欢简短的回答。", "gbk"),
        ("我住在台北，喜歡簡短的回答", "big5"),
        ("短い回答が好きです。", "shift-jis"),
        ("나는 서울에 산다", "cp949"),
        *(("- I take tea", encoding) for encoding in ("utf-16-le", "utf-16-be", "utf-32-le")),
    ],
)
def test_a_file_is_read_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text
    assert streamed(f'"{text}"'.encode(encoding)) == f'"{text}"'


def test_utf_8_is_read_while_the_packages_are_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardetng_py", None)
    assert decode("José".encode()) == decode("José".encode("utf-8-sig")) == "José"
    with pytest.raises(BadInput, match="save it as UTF-8"):
        decode("José".encode("cp1252"))


def test_valid_unicode_is_never_taken_for_anything_else():
    chance = random.Random(24)
    pieces = [*"éü😀→—“©Я語│±½€ a\n\xa0\u200b", "Ã©", "\x1b[0m", "charset=cp1252 "]
    for _ in range(400):
        text = "- " + "".join(chance.choices(pieces, k=chance.randint(1, 10)))
        assert decode(text.encode("utf-8")) == decode(text.encode(chance.choice(UNICODE))) == text


@pytest.mark.parametrize(
    "data",
    [b"\x89PNG\r\n\x1a\n\0\0", "Café".encode("utf-16")[:-1], b"ab\0c", "Zoë’s café".encode() + b"\x92s"],
)
def test_what_is_no_text_is_refused_by_name(data):
    with pytest.raises(BadInput, match=r"a\.md is not text.*save it as UTF-8"):
        decode(data, "a.md")


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("shift", range(4))
def test_a_stream_is_read_wherever_its_sample_ends(encoding, shift):
    text = '["' + "a" * shift + "😀語" * 12_000 + '"]'
    assert streamed(text.encode(encoding)) == text


@pytest.mark.parametrize("shift", range(2))
def test_a_long_file_in_two_bytes_a_character_is_read_wherever_its_sample_ends(shift):
    text = "a" * shift + "短い回答が好きです。" * 3_000
    assert decode(text.encode("shift-jis")) == text
