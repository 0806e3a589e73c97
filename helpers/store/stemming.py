"""Lists the stop words, and reduces a word to its stem with Snowball. After a change here, change `name` too.

The host may start before the package is installed. Until then a word is its own stem.
"""

import sys
from collections.abc import Callable
from pathlib import Path

_STOP_WORDS = (
    """
    a about above after again all also am an and any are aren as at be because been before being below
    between both but by can cannot could couldn d did didn do does doesn doing don done during each
    either else ever few for from had hadn has hasn have haven having he her here hers herself him
    himself his how i if in into is isn it its itself just ll m many me might mine more most much must
    my myself no nor not of off on once only onto or other our ours ourselves out over please re s same
    shall she should shouldn so some such t than that the their theirs them themselves then there these
    they this those through to too under until up upon us ve very was wasn we were weren what when where
    whether which while who whom whose why will with would wouldn you your yours yourself
    """
    # The commonest few of other widespread languages, without those that mean something in English.
    """
    aber auf bei das dem der ein eine einen fur ich ist mein meine mich mir nicht oder sind und unser
    unsere von welche welchem welcher wie wir wo zu
    avec ce cette dans de du elle en est et il je la le les mes mon notre nous ou pas que quel quelle qui
    sont sur un une vous como cual del donde el es esta las los mi nuestra nuestro para por se una y
    che di meu minha nao qual um uma
    в во где и из как какая какие какое какои на наш наша наше наши не мое мои моя мы по с у что это я
    """
)
#: The words that carry no topic.
STOP_WORDS = frozenset(_STOP_WORDS.split())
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
    return "snowball-4" if is_loaded() else "none"


def load() -> bool:
    """Start to use Snowball, and return whether it is installed."""
    global stem
    # An installer writes this after the library, which must not be loaded while it is half written.
    # `importlib.metadata` would find it too, but takes as long to import as Python takes to start.
    if not any(any(Path(folder).glob("[Pp]y[Ss]temmer*-info")) for folder in sys.path):
        return False
    try:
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
