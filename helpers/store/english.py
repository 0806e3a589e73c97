"""Lists the words that carry no topic. A change here needs a new `stemming.name`."""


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
