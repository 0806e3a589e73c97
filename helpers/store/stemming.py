"""Reduces a word to its stem with Snowball. After a change here, change `name` too.

The host may start before the package is installed. Until then a word is its own stem.
"""

from collections.abc import Callable
from importlib import metadata

_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, cpu cpus, gpu gpus,
    draw drew drawn, drink drank,
    drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown,
    forget forgot forgotten, get got gotten, give gave given, go went gone goes going, grow grew grown,
    hear heard, hold held, keep kept, know knew known, lose lost, make made, man men, mean meant,
    meet met, menu menus, pay paid, run ran, say said, see saw seen, sell sold, send sent, sing sang sung,
    sleep slept, speak spoke spoken, spend spent, take took taken, teach taught, tell told,
    think thought, try tried tries, use used using, wear wore worn, win won, woman women,
    write wrote written
"""
_IRREGULAR = {form: forms[0] for forms in map(str.split, _FORMS.split(",")) for form in forms[1:]}
# A single word does not tell its language. German's rules would make docker dock, so only these get them.
_GERMAN_ENDINGS = ("en", "ung", "heit", "keit")
_NOT_GERMAN = frozenset(("eleven", "fasten", "linen", "listen", "siren"))

Stem = Callable[[str], str]

#: Returns the stem of a folded word. It changes when the package is loaded.
stem: Stem = str


def is_loaded() -> bool:
    return stem is not str


def name() -> str:
    """Return the name of the present way of stemming. An index that was built in another is rebuilt."""
    return "snowball-3" if is_loaded() else "none"


def load() -> bool:
    """Start to use Snowball, and return whether it is installed."""
    global stem
    try:
        # An installer writes this after the library, which must not be loaded while it is half written.
        metadata.distribution("PyStemmer")
        from Stemmer import Stemmer
    except ImportError:
        return False

    def snowball(word: str) -> str:
        word = _IRREGULAR.get(word, word)
        if not (word.isascii() and word.isalpha()):
            return word
        # Threads must not share a stemmer, and one without a cache costs little to make.
        word = Stemmer("english", 0).stemWord(word)
        is_german = word.endswith(_GERMAN_ENDINGS) and word not in _NOT_GERMAN
        return str(Stemmer("german", 0).stemWord(word)) if is_german else word

    stem = snowball
    return True


load()
