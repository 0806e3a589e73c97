"""Words that carry no topic, and English word endings. Changing either needs a new search index."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = word_set(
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

_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank,
    drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown,
    forget forgot forgotten, get got gotten, give gave given, go went gone goes going, grow grew grown,
    hear heard, hold held, keep kept, know knew known, lose lost, make made, man men, mean meant,
    meet met, menu menus, pay paid, run ran, say said, see saw seen, sell sold, send sent, sing sang sung,
    sleep slept, speak spoke spoken, spend spent, take took taken, teach taught, tell told,
    think thought, try tried tries, use used using, wear wore worn, win won, woman women,
    write wrote written
"""
_IRREGULAR = {form: forms[0] for forms in map(str.split, _FORMS.split(",")) for form in forms[1:]}
_NO_PLURALS = word_set("news goods means lens")
_PLURAL = re.compile(r"(?<=..[^su])s$|(?<=^[^aeiou]{2}u)s$")
_TENSE = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_DERIVED = re.compile(
    r"(.{4,}?)(?:ational|ation|ator|ate?|(?<=[st])ion(?:al)?|ment|ness|ful(?:ly)?|(?<![pi])ly|it[yi]e?|ive?"
    r"|[ae]nce|al)"
)
_DOUBLED = re.compile(r"(?<=..)([^aeiousfz])\1$")


def stem(word: str) -> str:
    """One spelling for the forms of a word. It need not be a word itself."""
    word = _IRREGULAR.get(word, word)
    if len(word) < 4 or word in _NO_PLURALS or not (word.isascii() and word.isalpha()):
        return word
    word = _PLURAL.sub("", word)
    if (tense := _TENSE.fullmatch(word)) and len(tense[1]) > 2:
        word = tense[1]
    if derived := _DERIVED.fullmatch(word):
        word = derived[1]
    if len(word) > 3:
        word = word[:-1] + "i" if word[-1] == "y" else word.removesuffix("e")
    return _DOUBLED.sub(r"\1", word)
