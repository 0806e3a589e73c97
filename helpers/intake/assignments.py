"""Finds the secret in `PASSWORD=…`, `"api_key": "…"`, `--token …` and "my password is …"."""

import re
from collections.abc import Iterator

from ..store.english import STOP_WORDS

_LONGEST_JUDGED = 256
# Run on the text in lower case, which is several times faster than ignoring case.
_ASSIGNMENT = re.compile(
    r"""(?P<name>pass(?:word|wd|wort|phrase|code)?|pwd|secret|token|credentials?|key)
        (?P<suffix>(?:_[a-z0-9]{1,12}){0,2})
        (?P<gap>\\?["'`*]{0,2}[\ \t]{0,8}+(?::=|=>|=(?!=)|:(?!:))\*{0,2}[\ \t]{0,8}+(?:(?<=:)\r?\n)?
              | >
              | (?:\ (?:for|to|of|on)(?:\ \S{1,30}){1,4}?)?\ (?P<verb>is|was):?[ ]
              | \ )
        (?:(?P<quote>\\?["'`])(?P<quoted>[^\n]{1,256}?)(?P=quote)|(?P<bare>[^\s"'`]{1,256}+))""",
    re.VERBOSE,
)
_KIND_OF_KEY = re.compile(
    r"(api|access|secret|private|auth|signing|license|encryption|master|account)[_ -]?$"
)
_ABOUT_A_SECRET = re.compile(
    r".*_(file|path|dir|name|id|url|uri|type|len|length|size|count|limit|min|max|ttl|expiry|header|field|env)\b.*"
)
_REST_OF_VALUE = re.compile(r"""[^\s"'`]*+""")
_REST_OF_PHRASE = re.compile(r"(?: [a-z]{2,15}){1,7}(?=\r?\n|\Z)")
# A variable, a placeholder, or something that is hidden already.
_REFERENCE = re.compile(
    r"\$[A-Z_]+\d?|\$[{(].*|%[\w(]+[%)]s?|<[\w -]+>|\{.*\}|\*+|\.{3}|§§.*|\[(redacted|private)\].*"
)
_CODE = re.compile(
    r"""[a-z_][\w.]*[(\[][\w.,]*[()\]\[]* | [a-z_]+(?:\.[a-z_]+)+ | \$[a-z]+_[a-z_]+ | -+[a-z-]* | [{(\[]+
      | (?i:[$a-z_]*(?:password|passwd|secret|token|api_?key)[a-z_]*[):,]*)
      | (?i:none|null|nil|true|false|str|string|int|bool|required|optional|undefined)[):,]*""",
    re.VERBOSE,
)
_PATH = re.compile(r"(?:/|\./|~/)[a-z]+/[\w./-]*")
# What follows "the password is" or "--password" in a sentence about one.
_TALK = re.compile(
    r"\w+(ed|ing|ly|ory|able)|(in)?(correct|valid|secure)|wrong|right|empty|blank|weak|strong|fine|ok|okay|safe"
    r"|long|short|set|unknown|gone|lost|different|old|new|good|bad|above|below|see|ask|use|click|check|enter"
    r"|type|reset|change|flag|option|argument|parameter|switch|field|prompt"
)


def secret_spans(text: str) -> Iterator[tuple[int, int]]:
    # The one letter that grows in lower case would shift every position after it.
    lowered, position = text.replace("İ", "I").lower(), 0
    while match := _ASSIGNMENT.search(lowered, position):
        start, end = _value_span(match, text)
        if match["gap"] == ": " and (more := _rest_of_passphrase(match, text, end)):
            end += len(more)
        elif not _is_secret(match, text, text[start:end]):
            # The value may itself begin an assignment, as in "token password=x".
            position = match.end("name")
            continue
        elif end - start >= _LONGEST_JUDGED - 1 and (rest := _REST_OF_VALUE.match(text, end)):
            end = rest.end()
        yield start, end
        position = end


def _value_span(match: re.Match[str], text: str) -> tuple[int, int]:
    if match["quoted"]:
        return match.span("quoted")
    start, end = match.span("bare")
    value = text[start:end]
    if _REFERENCE.fullmatch(value):
        return start, end
    if match["gap"] == ">":
        value = value.partition("</")[0] if "</" in value else ""
    elif match["gap"] == "=":
        value = re.split(r"[&;](?=[\w ]{1,40}=)", value, maxsplit=1)[0]
    return start, start + len(value.rstrip(".,;)}"))


def _rest_of_passphrase(match: re.Match[str], text: str, end: int) -> str:
    """For a line that is nothing but "password: " and some plain words."""
    is_label = match["name"] in ("password", "passphrase") and text[match.start() - 1 : match.start()] in "\n"
    rest = _REST_OF_PHRASE.match(text, end) if is_label and match["bare"] else None
    return rest[0] if rest and STOP_WORDS.isdisjoint([match["bare"], *rest[0].split()]) else ""


def _is_secret(match: re.Match[str], text: str, value: str) -> bool:
    name, gap, before = match["name"], match["gap"], match.string[max(0, match.start() - 14) : match.start()]
    is_variable = text[match.start() : match.end("suffix")].isupper()
    has_digit = any(map(str.isdigit, value))
    is_mixed = has_digit and not value.isdigit() and len(value) >= 6
    is_flag = gap == " " and "--" in before.rpartition(" ")[2]
    if not value or (gap == " " and not (is_flag or is_mixed)) or _REFERENCE.fullmatch(value):
        return False
    if match["bare"] and (_CODE.fullmatch(value) or _PATH.fullmatch(value) or value.endswith(":")):
        return False
    if match["suffix"] and (not is_variable or _ABOUT_A_SECRET.fullmatch(match["suffix"])):
        return False
    word = value.lower()
    is_talk = not match["quoted"] and (word in STOP_WORDS or _TALK.fullmatch(word) is not None)
    if name == "key" and not _KIND_OF_KEY.search(before):
        return is_variable and before.endswith("_") and is_mixed and len(value) >= 20
    if name == "pass":
        return not before[-1:].isalpha() and gap != " " and not match["verb"] and (is_variable or is_mixed)
    if is_flag:
        return not is_talk
    if name.startswith(("pass", "pwd")):
        if "\n" in gap or gap == " ":
            return is_mixed and not value[0].isdigit()
        return "=" in gap or not (is_talk or (value.isdigit() and len(value) < 4))
    if gap == " " or "\n" in gap:
        return is_mixed and len(value) >= 16
    if match["quoted"] and not match["verb"]:
        return len(value) >= 8 and " " not in value and not (word == value and name.startswith("cred"))
    is_plain = value.replace("-", "").replace("_", "").isalpha() and (value.islower() or value.istitle())
    return len(value) >= 8 and (has_digit or gap == "=" or (len(value) >= 20 and not is_plain))
