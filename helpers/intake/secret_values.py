"""Classifies a value by its characters: as a likely secret, a word, or plainly neither."""

import re
from enum import IntEnum
from functools import lru_cache

from ..base.patterns import lazy


class Shape(IntEnum):
    """How much a value looks like a secret, from least to most."""

    #: An expression, a placeholder, a path, an address, a version, a date.
    HARMLESS = 0
    #: Letters alone, as in a word or a variable's name.
    WORD = 1
    NUMBER = 2
    #: Letters with digits or signs, as people make up passwords.
    MIXED = 3
    #: As a machine makes keys.
    RANDOM = 4


_PLACEHOLDER = lazy(
    r"""\$[A-Z_][A-Z\d_]* | \$[a-z]+(_[a-z]+)* | .*\$\{.* | \$\(.* | \$[a-z]+(\.\w+)+(\(.*)?
      | %[\w(]+[%)]s? | %s | <.*>? | \{.* | §§.*
      | \[(redacted|private)\].* | (?i: .*(\*{3}|x{3}|\.{3}|…|•).*
      | .*(your|example|placeholder|dummy|insert|replace|redacted)[-_ ]?(api|key|token|pass|secret|me|with).*
      | (.*[-_ ])?(your|here|placeholder|todo)([-_ ].*)? )""",
    re.VERBOSE,
)
# Each is what it looks like only where no quotes make it a text.
_EXPRESSION = lazy(
    r"""[!&*@$(\[]*[A-Za-z_][\w$]*((\.|\?\.|::|->)[A-Za-z_$][\w$]*)*(?!.*[)\]]\w)([(\[].*|<[A-Za-z].*)
      | [!&*@$(\[]*[A-Za-z_$][A-Za-z_]*\d{0,2}((\.|\?\.|::|->)[A-Za-z_$][A-Za-z_]*\d{0,3})+[!?]?
      | [&*:!]+[a-z][A-Za-z_]* | \w+\+\+ | -+[a-z][\w-]*(=.*)? | [A-Za-z_]\w*=[\w.]*""",
    re.VERBOSE,
)
_ORDINARY = lazy(
    r"""(~|\.{1,2}|[A-Z]:)?[/\\][\w.-]{1,20}([/\\][\w.@-]{0,40})* | [a-z_.-]+\d?(/[\w.-]{0,24})+ | \w+://.*
      | [\w.+-]+@[\w-]+(\.[a-z]+)+ | [\w*-]+(\.[\w-]+)*\.[a-z]{2,5}(:\d+)*
      | [A-Z]+\d{0,3}(_[A-Z]+\d{0,3}|_\d{1,3})+ | [A-Z]{2,8}(-\d+)+ | \#\d+
      | [v^~<>=]*\d+([.:/-]\d+)+\w{0,3} | \d{4}-\d\d-\d\dT.* | \d{1,4}(\.\d+)?[-+%]?[a-z]{1,10}
      | (?i:sha|md|base|utf|aes|rsa|argon|pbkdf|ed|x|oauth|tlsv?|ssl|wpa|[hrep]s|u?int|float|ipv|fido|ext|
            python|win|windows|cl|gpt|log|iso|rfc|pkcs|http|latin|ec|k|i|s)[-#]?\d+[a-z]{0,4}([-_.]\w+)*
      | (?i:1password|auth0|2fa)""",
    re.VERBOSE,
)
_WORDS = lazy(r"_*[^\W\d_]+([-_'’/ ]+[^\W\d_]+)*_*[!?]?")
_NAME = lazy(r"[a-z_]+\d{0,2}([-_.:][a-z]*+\d{0,4}+[a-z]?+)+|[a-z]+\d?([A-Z][a-z]+\d?)+[A-Z]?\d?")
_RUNS = lazy(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_SHORTEST_MIXED = 6
_SHORTEST_RANDOM = 16
# Words run for more letters than this before the kind of character changes; chance does not.
_LONGEST_MEAN_RUN = 3.2
_MOST_IN_WORDS = 0.6


@lru_cache(256)
def shape_of(value: str, *, is_quoted: bool) -> Shape:
    if _PLACEHOLDER.fullmatch(value) or not any(map(str.isalnum, value)):
        return Shape.HARMLESS
    if value.isdigit():
        return Shape.NUMBER
    if _is_random(value):
        return Shape.RANDOM
    if _ORDINARY.fullmatch(value) or (not is_quoted and _EXPRESSION.fullmatch(value)):
        return Shape.HARMLESS
    if _WORDS.fullmatch(value) or " " in value or len(value) < _SHORTEST_MIXED:
        return Shape.WORD
    return Shape.MIXED


def is_made_up(value: str) -> bool:
    """Return whether a mixed value is unlike a name with a number in it, such as user_2 or db-node-01."""
    has_sign = re.search(r"\d|[!@#$%^&*+?~].", value) is not None
    return has_sign and any(map(str.isalpha, value)) and not _NAME.fullmatch(value)


def is_strong(value: str) -> bool:
    """Return whether a mixed value is almost surely a password: it has signs, or digits for letters."""
    has_sign = re.search(r"[!#$%^&*]|@(?!v\d|.*\.)", value) and re.search(r"\d", value)
    is_respelt = re.fullmatch(r"(?=.*[A-Z])[A-Za-z]+[0134][a-z]{2,}[A-Za-z]*\d{2,}", value)
    return len(value) >= 8 and is_made_up(value) and bool(has_sign or is_respelt)


def _is_random(value: str) -> bool:
    if len(value) < _SHORTEST_RANDOM or not re.fullmatch(r"[\w+/=.~:-]+", value, re.ASCII) or "://" in value:
        return False
    if re.match(r"(?i)(sha|md)\d+[:-]", value):
        return False
    if re.fullmatch(r"(?i)(?=.*\d)(?=.*[a-f])[\da-f-]+|[a-z\d+/]+==", value):
        return True
    runs = _RUNS.findall(value)
    words = [run for run in runs if len(run) > 2 and re.search(r"[aeiouy]", run)]
    if sum(map(len, words)) > _MOST_IN_WORDS * sum(map(len, runs)):
        return False
    is_varied = any(map(str.isdigit, value)) or sum(run[0].isupper() for run in runs) > len(value) / 4
    return is_varied and any(map(str.isalpha, value)) and sum(map(len, runs)) / len(runs) < _LONGEST_MEAN_RUN
