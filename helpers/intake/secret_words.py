"""Finds secrets without a known prefix, by a word such as "password" and a likely value near it.

The closer the word binds the value, the less like a secret that has to look. Each word looks at a bounded
stretch of text, so the time is linear.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from ..base.patterns import any_of, lazy
from ..store.stemming import STOP_WORDS
from .secret_values import Shape, is_made_up, is_strong, shape_of


class _Cue(IntEnum):
    #: A password may stand beside the user's name.
    USER = -1
    #: It often means something else: token, key.
    VAGUE = 0
    #: What machines are given: API key, client secret.
    KEY = 1
    #: What people make up.
    PASSWORD = 2


def _alone(words: str) -> str:
    return "|".join(f"{word}(?<![a-zPIN]{word})(?![a-zPIN])" for word in words.split())


_PASSWORD_WORDS = (
    "pasword|pwd|psk|requirepass|kennwort|zugangsdaten|mot de passe|contraseña|wachtwoord|hasło|heslo|"
    "lösenordet|lösenord|salasana|adgangskode|passord|jelszó|şifre|parola|парол|κωδικός|密码|密碼|senha|"
    "パスワード|비밀번호|mật khẩu|كلمة المرور|סיסמה|पासवर्ड"
)
_PASSWORDS = (
    rf"pass(?:word|wr?d|wrod|wort|phrase|code)|{_PASSWORD_WORDS}|identified(?: with \w+)? by"
    f"|credentials?|creds|storepass|keypass|{_alone('pw mdp clave')}"
)
_KINDS_OF_KEY = "api access private auth signing licen[cs]e encryption master account"
_KEYS = "secret|" + "|".join(f"{kind}[-_ ]?(?:key|token)" for kind in _KINDS_OF_KEY.split())
_VAGUE_WORDS = "token|key|schlüssel|clé|密钥|ключ|токен"
# It reads what `_lowered` gives. Each branch starts with a letter, which makes the search ten times as quick.
_CUES = lazy(f"{_PASSWORDS}|{_KEYS}|{_VAGUE_WORDS}|{_alone('pass auth login username user benutzer PIN')}")
# Each cue holds one of these, and most messages have none.
_STARTS = "pass|identified|cred|secret|pw|mdp|clave|auth|login|user|benutzer|PIN"
_WORDS = f"{_STARTS}|{_PASSWORD_WORDS}|{_VAGUE_WORDS}".split("|")
_HINTS, _ASCII_HINTS = any_of(_WORDS), any_of(filter(str.isascii, _WORDS))
_REST_OF_NAME = lazy(r"(?:[s\d]|[а-я]{1,2})?(?![a-z])((?:[_.-][A-Za-z\d]{1,16}|[A-Z][a-z]{1,16}){0,3})")
_ABOUT_A_SECRET = lazy(
    r"(?i)file|path|dir|name|id\b|url|uri|type|len|size|count|limit|min|max|ttl|expir|header|field|env|hint"
    r"|label|policy|reset|input|error|prompt|method|hash|regex|pattern|enabled|required|ref|version|scheme"
)
_OTHER_KEYS = lazy(r"(?i)(cache|primary|foreign|public|pub|sort|partition|idempotency|page)[-_ ]?$")
_BINDING = lazy(
    r"""\\?["'`*\]]{0,2}(?::\ ?[A-Za-z][\w\[\]|.\ ]{0,24}?(?=\ ?=))?
        (?: [ \t]{0,8}(?P<sign>:=|=>|=(?!=)|:(?!:)|：)\*{0,2}[ \t]{0,8}(?P<below>\r?\n[ \t]*)? | (?P<tag>>)
          | (?:\ (?:for|to|of|on|für|vom|du|de)(?:\ \S{1,30}){1,4}?)?
            (?:\ (?P<verb>is|was|ist|lautet|est|es|é|è)(?:\ (?:now|still|just|jetzt|nun))?:?|:)\s{1,3}
          | (?P<space>[ \t]) )""",
    re.VERBOSE,
)
_VALUE = lazy(
    r"""(?:[bfru](?=["']))?(?P<quote>\\?["'`])(?P<quoted>[^\n]{1,256}?)(?P=quote)|[^\s"'`]{1,300}+"""
)
_NEARBY = lazy(r"""[!#-&(-_a-~À-ž]{1,300}+""")
# Only a value's start is judged, or a long line of many cues would be read once for each.
_REST_OF_VALUE = lazy(r"""[^\s"'`&;,<]*+""")
_NEXT_SETTING = lazy(r"[&;,<](?:(?<=<)/|(?<!<)(?=[\w ]{1,40}=))")
_PHRASE = lazy(r"(?: [a-z]{2,15}){1,7}(?=\r?\n|\Z)")
_END_OF_VALUE = lazy(r"[.!]?[ \t]*(?:\r?\n|\Z|#)|[.,;] | (?:and|but|und|btw|now)\b")
# What follows "the password is" or "password:" in a sentence about one, or in a program.
_NOT_A_PASSWORD = lazy(
    r"\w+(ed|ing|ly|ory|able|less)|(in)?(correct|valid|secure)|wrong|right|empty|blank|weak|strong|fine|ok|okay"
    r"|safe|long|short|set|sent|unknown|gone|lost|different|old|new|good|bad|hidden|optional|secret|yours|public"
    r"|flag|option|argument|parameter|switch|field|prompt|none|null|nil|true|false|str|string|text|int|bool"
    r"|boolean|bytes|any|value|undefined|yes|include|omit|falsch|leer|richtig|sicher|ab\w+|ge\w+|un\w+|ver\w+"
)
_HASH = lazy(r"(?i)(commit|sha\d*|hash|digest|checksum|id|uuid|revision|fingerprint|request)\W{1,3}$")
_LONGEST_JUDGED = 256
_REACH = 90
_WORDS_BEFORE = 5
_OUTSIDE_NAME = lazy(r"[^\w.-]")
# What a value is bound to its cue with. Without it, a value must look made up or random.
_BINDS = r"""[:=>："'`]|--| (?:is|was|ist|lautet|est|es|é|è)\b"""
_MADE_UP = r"[\d!@#$%^&*+?~]|[A-Za-z_+/=.~:-]{16}"
_SIGN_OF_VALUE = lazy(rf"{_BINDS}|{_MADE_UP}")
_MAY_BE_MADE_UP = lazy(_MADE_UP)
# No cue looks further than this for the start of its value.
_FURTHEST = 400
# Other threads get a turn after each stretch of so many characters.
_STRIDE = 4_000


def secret_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each secret, in order and never overlapping."""
    lowered = _lowered(text)
    if not (_ASCII_HINTS if text.isascii() else _HINTS).search(lowered):
        return
    done = 0
    for match in _cues_near_values(text, lowered):
        first, last = match.span()
        if first < done or not (rest := _REST_OF_NAME.match(text, last)):
            continue
        before = text[max(done, first - _REACH) : first].rpartition("\n")[2]
        if (rest[1] and _ABOUT_A_SECRET.search(rest[1])) or _OTHER_KEYS.search(before[-14:]):
            continue
        cue, is_pass = _cue_of(match[0]), match[0] in ("pass", "login")
        name = _OUTSIDE_NAME.split(before[::-1], 1)[0][::-1] + text[first : rest.end()]
        if match[0] == "pass" and name.isupper() and "_" in name:
            cue = _Cue.PASSWORD
        span = None if cue is _Cue.USER else _assigned_value(text, rest.end(), cue, name, is_pass)
        cue = _Cue.PASSWORD if is_pass and text[rest.end() : rest.end() + 1] == ":" else cue
        if span := span or _nearby_value(text, first, rest.end(), before, cue):
            start, done = span
            if done - start >= _LONGEST_JUDGED and (more := _REST_OF_VALUE.match(text, done)):
                done = more.end()
            yield start, done


def _lowered(text: str) -> str:
    """Return the text in lower case and at the same length. PIN stays, as it is a cue only in capitals."""
    text = text.replace("İ", "i")
    return "PIN".join(map(str.lower, text.split("PIN"))) if "PIN" in text else text.lower()


@lru_cache
def _cue_of(word: str) -> _Cue:
    kinds = {f"{_PASSWORDS}|PIN": _Cue.PASSWORD, _KEYS: _Cue.KEY, "user(name)?|benutzer": _Cue.USER}
    return next((cue for pattern, cue in kinds.items() if re.fullmatch(pattern, word)), _Cue.VAGUE)


def _cues_near_values(text: str, lowered: str) -> Iterator[re.Match[str]]:
    """Yield the cues, but none from a stretch of plain words, however many it holds."""
    for start in range(0, len(text), _STRIDE):
        end = start + _STRIDE
        if _SIGN_OF_VALUE.search(text, max(0, start - _FURTHEST), end + _FURTHEST):
            yield from (cue for cue in _CUES.finditer(lowered, start, end + _FURTHEST) if cue.start() < end)


def _assigned_value(text: str, at: int, cue: _Cue, name: str, is_pass: bool) -> tuple[int, int] | None:
    """Return the span of the value that the word is given, as in `password=x` or "the password is x"."""
    if not (binding := _BINDING.match(text, at)) or not (found := _VALUE.match(text, binding.end())):
        return None
    is_quoted = bool(found["quoted"])
    start, end = found.span("quoted") if is_quoted else _trimmed(text, *found.span())
    value = text[start : min(end, start + _LONGEST_JUDGED)]
    shape = shape_of(value, is_quoted=is_quoted)
    is_variable = name.isupper() and binding["sign"] and "_" in name and text[at] in "=: "
    is_flag = name.startswith("--")
    is_loose = bool(binding["below"] or (binding["space"] and not (is_flag or is_quoted)))
    if shape is Shape.RANDOM:
        return start, end
    if shape is Shape.MIXED:
        if not is_loose and (cue is _Cue.PASSWORD or (cue is _Cue.KEY and is_variable)):
            return start, end
        is_like_key = len(value) >= 8 if cue is _Cue.KEY else len(value) >= 12 and value.isalnum()
        is_possible = cue is _Cue.PASSWORD or is_pass or is_like_key
        return (start, end) if is_possible and (is_made_up(value) or (cue and is_quoted)) else None
    if shape is Shape.HARMLESS or is_loose or cue is _Cue.VAGUE:
        return None
    if shape is Shape.NUMBER:
        return (start, end) if len(value) >= (4 if cue is _Cue.PASSWORD else 8) else None
    is_label = _CUES.search(_lowered(value)) and not is_variable
    words = value.lower().split()
    phrase = _PHRASE.match(text, end) if binding["sign"] == ":" and name.islower() and not is_quoted else None
    is_talk = not phrase and _NOT_A_PASSWORD.fullmatch(value.lower())
    if is_label or is_talk or not STOP_WORDS.isdisjoint(words) or "cred" in name.lower():
        return None
    if cue is _Cue.KEY:
        return (start, end) if (is_variable or is_quoted) and len(value) >= 8 and len(words) == 1 else None
    if is_quoted or is_flag or binding["tag"] or (is_variable and not value.isupper()):
        return start, end
    if phrase:
        is_alone = text[at - len(name) - 1 : at - len(name)] in "\n"
        return (start, phrase.end()) if is_alone and STOP_WORDS.isdisjoint(phrase[0].split()) else None
    is_code = "_" in value or not (value.islower() or value.istitle()) or name.startswith(("self.", "this."))
    is_whole = _END_OF_VALUE.match(text, end) and not (binding["sign"] and text[end : end + 1] in (",", ";"))
    return (start, end) if is_whole and len(value) >= 5 and not is_code else None


def _nearby_value(text: str, first: int, last: int, before: str, cue: _Cue) -> tuple[int, int] | None:
    """Return the span of a value that looks like a secret, later in the line or just before the word."""
    line, _, below = text[last : last + _REACH].partition("\n")
    reach = len(line) + (len(below.partition("\n")[0]) + 1 if line.rstrip()[-1:] in ":" else 0)
    later = (
        _NEARBY.match(text, last + found.start()) for found in _NEARBY.finditer(text[last : last + reach])
    )
    earlier = list(_NEARBY.finditer(text, first - len(before), first))[-_WORDS_BEFORE:]
    for found in (*later, *earlier):
        # What touches the word is a part of its name, except in a script without spaces.
        if not found or found.end() == first or (found.start() == last and text[last - 1].isascii()):
            continue
        if not _MAY_BE_MADE_UP.search(found[0]):
            continue
        start, end = _trimmed(text, *found.span())
        value = text[start : min(end, start + _LONGEST_JUDGED)]
        if (shape := shape_of(value, is_quoted=False)) < Shape.MIXED:
            continue
        if shape is Shape.RANDOM and cue >= _Cue.VAGUE and not _HASH.search(text[max(0, start - 16) : start]):
            return start, end
        is_code = re.search(r"[=(\[{<>\\]", value)
        is_likely = is_made_up(value) if cue is _Cue.PASSWORD else is_strong(value)
        if shape is Shape.MIXED and is_likely and not (is_code or _CUES.fullmatch(_lowered(value[:-1]))):
            return start, end
    return None


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the span without the punctuation around it, or the settings that follow it in an address."""
    value = _NEXT_SETTING.split(text[start:end], maxsplit=1)[0].rstrip(".,;:")
    value = value.removesuffix("**").rstrip(".,;:")
    opening = len(value) - len(value.lstrip("(*") if value.startswith(("(", "**")) else value)
    value = value if "(" in value[opening:] or "{" in value else value.rstrip(".,;)}")
    return start + opening, start + len(value)
