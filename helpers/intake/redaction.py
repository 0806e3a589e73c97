"""Removes what must never be stored or sent. Every built-in pattern takes time linear in the text.

Patterns that scan a whole text use `regex`, which lets other threads run meanwhile.
"""

from collections.abc import Iterable, Iterator, Mapping

import regex

from ..base.errors import Problem
from ..base.patterns import any_of, lazy_regex
from .secret_words import secret_spans

REDACTED = "[redacted]"
WITHHELD = "[private]"

_SHORTEST_SECRET = 4  # as in the host
#: How many private passages are looked for in other text, which must not become quadratic.
MOST_WITHHELD = 50
_PATTERN_SECONDS = 0.25
_PATTERN_SECONDS_PER_CHARACTER = 2e-7

_PRIVATE_PASSAGE = lazy_regex(r"<(/?)private>", regex.IGNORECASE)
_UNQUOTED_TAG = lazy_regex(r"(?<!`(?=<private>`))<(/?)private>", regex.IGNORECASE)
_HOST_ALIAS = lazy_regex(r"(§§secret\(\w+\))")
_KEY_BLOCK = lazy_regex(
    r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,60}-----"
    # A block that was cut off ends with its last line of Base64.
    r"|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_TOKEN = lazy_regex(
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
    regex.VERBOSE,
)
# Every token and key block holds one of these, and most messages none.
_TOKEN_HINTS = ("-", "_", "ya29.", "AKIA", "ASIA", "AIza", "SG.", "eyJ", ":AA")
_THREE_DIGITS = lazy_regex(r"\d\d\d")
# Each pattern with the text that it cannot match without, which is far quicker to look for.
_AFTER_A_LEAD = {
    "@": r"(://[^\s:/@]{0,128}+:)(?!\d+[/?#]|[{<*])(?:[^\s/?#]{1,256}|[^\s@\"']{1,64})(?=@)",
    "hooks": r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[A-Za-z0-9/_-]{16,}+",
    "earer ": r"([Bb]earer )(?!(?:[a-z/-]++|[A-Z_]++)(?![\w=]))[A-Za-z0-9._~+/=-]{12,}+",
    "uthorization: ": r"(uthorization: (?:Basic|Token) )[A-Za-z0-9._~+/=-]{12,}+",
    "curl ": r"""(curl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[^\s:]{1,64}:)[^\s"']++""",
    "mysql": r"(mysql\w{0,8} [^\n]{0,200}?(?<= )-p)(?![\d.]+:\d)\S++",
    "redis-cli": r"(redis-cli [^\n]{0,200}?(?<= )-a )\S++",
    "docker login": r"(docker login [^\n]{0,200}?(?<= )-p )\S++",
    "sudo -S": r"""(echo ["']?)[^\s"'|]{1,128}+(?=["']? ?\| ?sudo -S)""",
    "sshpass": r"(sshpass -p ?)\S++",
}
_ANY_HINT = any_of([*_TOKEN_HINTS, *_AFTER_A_LEAD])
# In lower case, "pin" is a secret's name only before a number.
_SHORT_CODE = lazy_regex(
    r"(?i)\b(pin(?:[ -](?:code|number))?(?: is| ist| lautet|:) (?=\d{4})|cv[vc]2?(?: is|:)? )"
    r"\d{3,8}\b(?![.-]\d)"
)
_CARD = lazy_regex(
    r"[2-6](?<![\w.-].)\d{3}(?:\d{9,15}|([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?![\w-]|\.\d)",
    regex.ASCII,
)
# One number in ten passes a card's checksum, so its issuer and the words before it count too.
_ISSUED = lazy_regex(r"(?:4\d|5[1-5]|2[2-7]|6[0245]|35)\d{14}|3[47]\d{13}|3[068]\d{12}")
_OTHER_NUMBER = lazy_regex(
    r"(?i)(?:track|parcel|package|shipment|sendung|paket|order|invoice|serial|imei|ticket|\bid\b|_id)"
    r"(?!.*(?:card|karte|visa|pay))"
)


class PatternTooSlow(Problem):
    """One of the user's redaction patterns ran out of time."""

    def __init__(self, line: int) -> None:
        super().__init__(
            f"Line {line} of redact_patterns takes too long to match, so a message could not be checked "
            "and was left out of memory. Simplify the pattern."
        )


def split_private(text: str, tags: regex.Pattern[str] = _PRIVATE_PASSAGE) -> tuple[str, list[str]]:
    """Return the text without its <private> passages, and those. An unclosed one runs to the end."""
    if "<" not in text:
        return text, []
    kept, passages, position, depth = [], [], 0, 0
    for tag in tags.finditer(text):
        if not tag[1]:
            if not depth:
                kept += [text[position : tag.start()], WITHHELD]
                position = tag.end()
            depth += 1
        elif depth and not (depth := depth - 1):
            passages.append(text[position : tag.start()].strip())
            position = tag.end()
    if depth and tags is _PRIVATE_PASSAGE:
        # A tag that stands alone in backticks, and is never closed, is only spoken of.
        return split_private(text, _UNQUOTED_TAG)
    if depth:
        return "".join(kept), [*passages, text[position:].strip()]
    return "".join(kept) + text[position:], passages


def redact(
    text: str, secrets: Mapping[str, str], patterns: Iterable[str] = (), withheld: Iterable[str] = ()
) -> str:
    """Return the text without its private passages, the host's secrets, and whatever looks like a secret."""
    text, passages = split_private(text)
    for passage in (*withheld, *passages[:MOST_WITHHELD]) if passages else withheld:
        if len(passage) >= _SHORTEST_SECRET:
            text = text.replace(passage, WITHHELD)
    text = mask_secrets(text, secrets) if secrets else text
    for line, pattern in enumerate(patterns, 1):
        allowed = _PATTERN_SECONDS + len(text) * _PATTERN_SECONDS_PER_CHARACTER
        try:
            text = regex.sub(pattern, lambda match: REDACTED if match[0] else "", text, timeout=allowed)
        except TimeoutError:
            raise PatternTooSlow(line) from None
    if _ANY_HINT.search(text):
        if any(map(text.__contains__, _TOKEN_HINTS)):
            text = _TOKEN.sub(REDACTED, _KEY_BLOCK.sub(REDACTED, text))
        for hint, lead in _AFTER_A_LEAD.items():
            text = regex.sub(lead, _hide_value, text) if hint in text else text
    if not _THREE_DIGITS.search(text):
        return _hide_named(text)
    return _CARD.sub(_hide_card, _hide_named(_SHORT_CODE.sub(_hide_value, text)))


def introduced_secrets(text: str) -> Iterator[str]:
    """Yield the secrets that are recognised only by the words around them."""
    leads = (_SHORT_CODE.pattern, *(lead for hint, lead in _AFTER_A_LEAD.items() if hint in text))
    for match in (match for lead in leads for match in regex.finditer(lead, text)):
        if _hide_value(match) != match[0]:
            yield match[0][len(match[1]) :]
    yield from (text[start:end] for start, end in secret_spans(text))


def mask_secrets(text: str, secrets: Mapping[str, str]) -> str:
    for name, value in sorted(secrets.items(), key=lambda secret: -len(secret[1])):
        if len(value.strip()) >= _SHORTEST_SECRET and value in text:
            # The host's own alias, which the agent can still use.
            pieces = _HOST_ALIAS.split(text)
            pieces[::2] = [piece.replace(value, f"§§secret({name})") for piece in pieces[::2]]
            text = "".join(pieces)
    return text


def _hide_value(match: regex.Match[str]) -> str:
    return match[0] if match[0][len(match[1]) :].startswith(("§§", "$", '"$', "<")) else match[1] + REDACTED


def _hide_named(text: str) -> str:
    pieces, position = [], 0
    for start, end in secret_spans(text):
        pieces += [text[position:start], REDACTED]
        position = end
    return "".join(pieces) + text[position:]


def _hide_card(match: regex.Match[str]) -> str:
    number = "".join(filter(str.isdigit, match[0]))
    digits = [int(character) for character in reversed(number)]
    checksum = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    before = match.string[max(0, match.start() - 40) : match.start()]
    is_card = checksum % 10 == 0 and _ISSUED.fullmatch(number) and not _OTHER_NUMBER.search(before)
    return REDACTED if is_card else match[0]
