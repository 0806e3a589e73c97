"""Removes what must never be stored or sent. Every built-in pattern takes time linear in the text."""

import re
from collections.abc import Iterable, Mapping

import regex

from ..errors import Problem

REDACTED = "[redacted]"
WITHHELD = "[private]"

_SHORTEST_SECRET = 4  # as in the host
# Each private passage is also looked for in the rest of the text, which must not become quadratic.
_MOST_ECHOES = 50
_PATTERN_SECONDS = 0.25
_PATTERN_SECONDS_PER_CHARACTER = 2e-7

_PRIVATE_PASSAGE = re.compile(r"<(/?)private>", re.IGNORECASE)
_HOST_ALIAS = re.compile(r"(§§secret\(\w+\))")
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,60}-----"
    # A block that was cut off ends with its last line of Base64.
    r"|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        sk-(?=[A-Za-z_-]{0,200}+\d|[a-z_-]{0,200}+[A-Z])[A-Za-z0-9_-]{16,}+
      | [sr]k_(?:live|test)_[A-Za-z0-9]{12,}+
      | (?:gh[pousr]|hf|npm|gsk|whsec|r8|dop_v1|shpat)_[A-Za-z0-9]{20,}+
      | (?:github_pat_|glpat-|pypi-AgE|xai-|hch-|pplx-|tvly-|nvapi-|GOCSPX-|ya29\.)[A-Za-z0-9_-]{16,}+
      | (?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}+
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | AIza[A-Za-z0-9_-]{30,}+
      | SG\.[A-Za-z0-9_-]{16,}+\.[A-Za-z0-9_-]{16,}+
      | eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]*+
      | (?:bot)?\d{8,10}:AA[A-Za-z0-9_-]{30,}+
    )""",
    re.VERBOSE,
)
_BEFORE_VALUE = re.compile(
    r"""(?P<lead>://[^\s:/@]{0,128}+:)(?P<value>[^\s/]{1,256})(?=@)
      | (?P<hook>hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[A-Za-z0-9/_-]{16,}+
      | (?P<scheme>[Bb]earer\ |(?i:authorization):\ Basic\ )(?![a-z-]++(?![\w=]))[A-Za-z0-9._~+/=-]{12,}+
    """,
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(
    r"""(?P<name>(?P<password>pass(?:word|wd|wort|phrase|code)|[_.-]pass|pwd)
                 |secret|token|credentials?|(?:api|access|secret|private|auth|signing|license)[_\ -]?key)
        (?P<gap>\\?["'`*]{0,2}[\ \t]{0,8}+(?::=|=>|=(?!=)|:(?!:))\*{0,2}[\ \t]{0,8}+|\ (?:is|was):?\ |\ )
        (?:(?P<quote>\\?["'`])(?P<quoted>[^\n]{1,256}?)(?P=quote)|(?P<bare>[^\s"'`]{1,256}+))""",
    re.VERBOSE | re.IGNORECASE,
)
_REST_OF_VALUE = re.compile(r"""[^\s"'`]*+""")
# A variable, a placeholder, or something that is hidden already.
_REFERENCE = re.compile(
    r"\$[A-Z_]+\d?|\$[{(].*|%[\w(]+[%)]s?|<[\w -]+>"
    r"|\{.*\}|\*+|\.{3}|§§.*|\[(redacted|private)\].*"
)
_CODE = re.compile(
    r"""[a-z_][\w.]*[(\[][\w.,]*[)\]]* | \$[a-z_]+ | (?:/|\./|~/)[a-z./_-]+ | -+[a-z-]* | [{(\[]+
      | (?:self|os|config|settings|process|request|args|env)\.[\w.]+
      | (?i:none|null|nil|true|false|str|string|int|bool|required|optional|undefined)
      | (?i:password|secret|token)""",
    re.VERBOSE,
)
_STATE = re.compile(
    r"\w+(ed|ing)|(in)?(correct|valid|secure)|wrong|right|empty|blank|weak|strong|fine|ok|okay|safe|long|short"
    r"|set|unknown|gone|lost|different|old|new|t?here|good|bad|what|not|now|above|below",
    re.IGNORECASE,
)
_CARD = re.compile(
    r"(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?![\w-]|\.\d)", re.ASCII
)


class PatternTooSlow(Problem):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"Line {line} of redact_patterns takes too long to match, so a message could not be checked "
            "and was left out of memory. Simplify the pattern."
        )


def split_private(text: str) -> tuple[str, list[str]]:
    """The text without its <private> passages, and those. One that is never closed runs to the end."""
    kept, passages, position, depth = [], [], 0, 0
    for tag in _PRIVATE_PASSAGE.finditer(text):
        if not tag[1]:
            if not depth:
                kept += [text[position : tag.start()], WITHHELD]
                position = tag.end()
            depth += 1
        elif depth and not (depth := depth - 1):
            passages.append(text[position : tag.start()].strip())
            position = tag.end()
    if depth:
        return "".join(kept), [*passages, text[position:].strip()]
    return "".join(kept) + text[position:], passages


def redact(
    text: str, secrets: Mapping[str, str], patterns: Iterable[str] = (), withheld: Iterable[str] = ()
) -> str:
    text, passages = split_private(text)
    for passage in (*withheld, *passages[:_MOST_ECHOES]):
        if len(passage) >= _SHORTEST_SECRET:
            text = text.replace(passage, WITHHELD)
    for name, value in sorted(secrets.items(), key=lambda secret: -len(secret[1])):
        if len(value.strip()) >= _SHORTEST_SECRET and value in text:
            # The host's own alias, which the agent can still use.
            pieces = _HOST_ALIAS.split(text)
            pieces[::2] = [piece.replace(value, f"§§secret({name})") for piece in pieces[::2]]
            text = "".join(pieces)
    for line, pattern in enumerate(patterns, 1):
        allowed = _PATTERN_SECONDS + len(text) * _PATTERN_SECONDS_PER_CHARACTER
        try:
            text = regex.sub(pattern, lambda match: REDACTED if match[0] else "", text, timeout=allowed)
        except TimeoutError:
            raise PatternTooSlow(line) from None
    text = _KEY_BLOCK.sub(REDACTED, text)
    text = _TOKEN.sub(REDACTED, text)
    if _mentions(text, "://", "earer ", "Basic "):
        text = _BEFORE_VALUE.sub(_hide_value, text)
    if _mentions(text.lower(), "pass", "pwd", "secret", "token", "credential", "key"):
        text = _hide_assignments(text)
    return _CARD.sub(_hide_card, text)


def _mentions(text: str, *hints: str) -> bool:
    return any(hint in text for hint in hints)


def _hide_value(match: re.Match[str]) -> str:
    if match["value"] and match["value"].startswith(("§§", "${")):
        return match[0]
    return (match["lead"] or match["hook"] or match["scheme"]) + REDACTED


def _hide_assignments(text: str) -> str:
    pieces, copied, position = [], 0, 0
    while match := _ASSIGNMENT.search(text, position):
        value = match["quoted"] or _bare_value(match)
        if _is_secret(match, value):
            start = match.start("quoted" if match["quoted"] else "bare")
            pieces += [text[copied:start], REDACTED]
            copied = position = start + len(value)
            if len(value) >= 255 and (rest := _REST_OF_VALUE.match(text, position)):
                copied = position = rest.end()
        else:
            # The value may itself begin an assignment, as in "token password=x".
            position = match.end("gap")
    return "".join(pieces) + text[copied:]


def _bare_value(match: re.Match[str]) -> str:
    value = match["bare"]
    if match["gap"] == "=":
        value = re.split(r"[&;](?=[\w ]{1,40}=)", value, maxsplit=1)[0]
    return value.rstrip(".,;)}")


def _is_secret(match: re.Match[str], value: str) -> bool:
    if not value or _REFERENCE.fullmatch(match["bare"] or value) or _REFERENCE.fullmatch(value):
        return False
    if match["bare"] and _CODE.fullmatch(value):
        return False
    gap, is_password = match["gap"], bool(match["password"])
    has_digit = any(character.isdigit() for character in value)
    is_word = value.replace("-", "").isalpha() and (value.islower() or value.istitle())
    if gap == " ":
        is_flag = "--" in match.string[max(0, match.start() - 12) : match.start()].rpartition(" ")[2]
        return is_flag or (has_digit and not value.isdigit() and len(value) >= (6 if is_password else 16))
    if is_password:
        # "The password is wrong" and "Password: see the vault" are sentences.
        rest = match.string[match.end() : match.end() + 2]
        goes_on = match["bare"] == value and rest[:1] == " " and rest[1:].isalpha()
        is_sentence = is_word and "=" not in gap and (goes_on or _STATE.fullmatch(value) is not None)
        return bool(match["quoted"]) or not is_sentence
    if match["quoted"] and not gap.startswith((" is", " was")):
        return len(value) >= 8 and " " not in value
    return len(value) >= 8 and (
        has_digit or ("=" in gap and " " not in gap) or (len(value) >= 20 and not is_word)
    )


def _hide_card(match: re.Match[str]) -> str:
    digits = [int(character) for character in reversed(match[0]) if character.isdigit()]
    checksum = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    # Cards that start with 2 start with 22 to 27; a timestamp such as 20260302091500 does not.
    is_card = checksum % 10 == 0 and (match[0][0] != "2" or "22" <= match[0][:2] <= "27")
    return REDACTED if is_card else match[0]
