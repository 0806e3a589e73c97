"""Finds the sentences and clauses of a text that mention a topic, and takes them out. All of it is pure."""

import re
from collections.abc import Callable, Collection, Iterator

from ..base.text import sentences
from ..store.terms import WEAK, every_word, fold, holding, is_piece, terms, words

#: Words of a request to forget that say nothing of its topic, beyond the usual stop words.
_FRAME = frozenset(
    every_word(
        "fact everything anything said told mentioned user dass das die den des im am zum zur an mit über"
        " alles wer wann wen habe hab hat bin meinen meinem meiner meines unseren unserem unserer bitte"
    )
)
_GERMAN = re.compile(r"\b(?:ich|mein\w*|unser\w*|dass|wo)\b")
_FIRST_PERSON = re.compile(r"\b(?:i|my|we|our|ich|mein\w{0,2}|wir|unser\w{0,2})\b")
_ASKING = re.compile(r"(?:where|what|who|when|how|wo|was|wer|wann|wie) (?:i|we|ich|wir)\b")
_SELF = r"i|me|my|we|our|your?|user|ich|mein\w{0,2}|wir|unser\w{0,2}|du|dein\w{0,2}|(?:be)?nutzer\w*"
_OTHER = (
    r"he|she|his|her|(?:grand|step)?(?:mother|father|son|daughter|parent)s?|mum|mom|dad|sister|brother|uncle"
    r"|aunt|cousin|wife|husband|partner|(?:girl|boy)?friend|colleague|boss|neighbou?r|mutter|vater|sohn"
    r"|tochter|schwester|bruder|onkel|tante|oma|opa|frau|mann|freund(?:in)?|kolleg(?:e|in)|chef(?:in)?"
)
_PERSON = re.compile(rf"\b(?:({_SELF})|{_OTHER})\b")
_NO_SUBJECT = re.compile(r"(?:has|have|is|am|hat|habe|ist|bin|lives?|works?|wohn[et]|arbeitet?)\b")
_HELPING = r"(?:\W+(?:\w+ly|a?m|a?re|i?s|(?:ha)?ve|has|had|been|was|do|still|now|also|just))*\W+"
#: The usual ways to state what a keyword names.
_ALSO = {
    "live": "|based|moved|resides?",
    "age": "|years old",
    "name": "|call me|(?:is|am|i['’]m) called",
    "job": "|works? (?:as|at)",
    "salary": "|earns?",
    "wohne": "|leb(?:e|st|t|en)|gezogen|wohnort",
}
_TOLD = re.compile(
    r"(?:(?:what|all|everything|anything|that) ){1,5}(?:i|we|you)(?:'ve| have)?"
    r" (?:said|told you|mentioned|know) about ",
    re.IGNORECASE,
)
#: The end of a keyword, and the ends that its other forms have. The first that fits holds.
_ENGLISH_ENDS = (
    (r"(?<=\w{5})(?:y|ies|ic|es)$", "y|ies|ied|ics?|e|es|ed|ing"),
    (r"(?<=\w{3})(?:es?|ed|ing)$", "e|es|ed|ing"),
    (r"(?<=\w{4})(?<!s)s?$", "s|es|ed|ing|"),
    (r"(?<=\w{3})s?$", "s|"),
)
_GERMAN_ENDS = ((r"(?<=\w{4})(?:ien?|isch|en?)?$", r"ien?|isch\w{0,2}|e?s?t|e?[ns]?"),)

_STARTS_CLAUSE = (
    r"(?:I|my|we|our|please|always|never|don['’]t|do not|what|how|can you|reply|answer|use|write|keep|prefer"
    r"|live|work|have|am|ich|mein\w{0,2}|wir|unser\w{0,2}|bitte|immer|nie|niemals|antworte|schreibe?|nutze"
    r"|verwende|wohne|arbeite|habe|bin|remember|from now on|call me|give me|merk dir|ab jetzt)\b"
)
_JOINT = re.compile(
    rf"(; (?:(?:and|but|und|aber) )?|(?:,? (?:and|but|und|aber)(?: also)?|,) (?={_STARTS_CLAUSE})"
    r"|, (?:and|but|und|aber) (?=(?:the|der|die|das) )|, so (?=always|never))",
    re.IGNORECASE,
)
_DEPENDS = re.compile(r"(?:since|because|if|when|as|weil|da|wenn)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"(?:it|its|he|she|his|her|they|er|es|that['’]s|that is)\b", re.IGNORECASE)
_ORDER = re.compile(r"\W{0,6}(?:(?:system )?lesson|handoff[\w -]{0,24}|plan mode)\W{0,2}[:：]", re.IGNORECASE)
#: Such as C++ or an address, whose parts mean something else alone.
_CODE = re.compile(r"\b\w+(?:[+#]+|(?:[.@]\w+)+)")
#: Fewer than three words are a clause only after "I". Others, as in "my wife and I", begin one.
_CLAUSE = re.compile(r"(?:I(?:['’]m)?|\S+\s+\S+)\s+\S", re.IGNORECASE)


class Topic:
    """What some words name: "NixOS", "my allergy", "that I live in Leeds" or "wo ich wohne"."""

    def __init__(self, text: str) -> None:
        text = _TOLD.sub("", text)
        folded = fold(text).strip()
        self.keywords = [word for word in dict.fromkeys(words(text)) if word not in _FRAME]
        #: It asks for a value, so its keywords alone are too common to go by.
        self.is_question = bool(_ASKING.match(folded))
        self._is_personal = bool(_FIRST_PERSON.search(folded))
        self._is_german = bool(_GERMAN.search(folded))
        self._asks_where = folded.startswith("where")
        names = {fold(name) for name in re.findall(r"\b[A-Z]\w+", text) if not self._is_german}
        self._forms = [
            re.compile(_forms(word, is_name=word in names, is_german=self._is_german))
            for word in self.keywords
        ]
        self._is_plain = not self.keywords or any(map(is_piece, self.keywords))
        starts = [word[:3] for word in self.keywords if word not in _ALSO and not self._is_plain]
        #: A text on the topic holds each of these, which are quick to look for.
        self._needed = [*_CODE.findall(folded), *starts]
        self._holds_plainly = holding(text)

    def may_be_in(self, text: str) -> bool:
        """Return whether every keyword is somewhere in the text."""
        text = fold(text)
        if not all(map(text.__contains__, self._needed)):
            return False
        return self._holds_plainly(text) if self._is_plain else all(form.search(text) for form in self._forms)

    def touches(self, text: str) -> bool:
        """Return whether any keyword is in the text."""
        text = fold(text)
        return self._holds_plainly(text) or any(form.search(text) for form in self._forms)

    def is_in(self, clause: str, *, is_message: bool = False) -> bool:
        """Return whether the clause is on the topic, and about the person if the topic is."""
        if not self.may_be_in(clause):
            return False
        if self._is_plain or not self._is_personal:
            return True
        clause = fold(clause)
        found = min((m for form in self._forms if (m := form.search(clause))), key=re.Match.start)
        before, after = clause[: found.start()], clause[found.end() :]
        people = list(_PERSON.finditer(before))
        if people and not people[-1][1]:
            return False
        is_implied = bool(_NO_SUBJECT.match(clause)) and not clause.endswith("?")
        if self.is_question and not self._is_german:
            is_subject = re.search(rf"\b(?:{_SELF}){_HELPING}$", before[-80:]) or (is_implied and not before)
            return bool(is_subject and (not self._asks_where or re.match(r" (?:in|at|near|for|to) ", after)))
        is_vague = len(self._forms) == 1 and (is_message or self.is_question)
        return not is_vague or is_implied or any(person[1] for person in _PERSON.finditer(clause))


def _forms(word: str, *, is_name: bool, is_german: bool) -> str:
    forms = re.escape(word)
    for end, others in () if is_name or not word.isalpha() else _GERMAN_ENDS if is_german else _ENGLISH_ENDS:
        if found := re.search(end, word):
            forms += f"|{word[: found.start()]}(?:{others})"
            break
    # Only scripts with spaces give a word edges.
    edge = r"[^\W_\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]"
    return rf"(?<!{edge})(?:{forms}{_ALSO.get(word, '')})(?!{edge})"


def key_terms(text: str) -> set[str]:
    """Return the terms of a text that say what it is about."""
    return set(terms(" ".join(word for word in words(text) if word not in _FRAME))) - WEAK


def restates(statement: str, piece: str) -> bool:
    """Return whether the piece says what the statement says, of the same person, and hardly more."""
    own, other = key_terms(statement), key_terms(piece)
    if is_order(piece):
        return bool(own) and " ".join(every_word(statement)) in " ".join(every_word(piece))
    others = [{m[0] for m in _PERSON.finditer(fold(text)) if not m[1]} for text in (statement, piece)]
    is_same = bool(own) and own <= other and len(other - own) < min(len(own), 2)
    return is_same and others[0] == others[1] and not piece.endswith("?")


def is_order(piece: str) -> bool:
    """Return whether this is a LESSON or HANDOFF line."""
    return bool(_ORDER.match(piece))


def pieces(text: str, *, by_clause: bool = True) -> list[str]:
    """Return the sentences or the clauses of a text. A LESSON or HANDOFF line is one piece."""
    return [piece for whole in _sentences(text) for piece in (_split(whole)[::2] if by_clause else [whole])]


def chosen(text: str, test: Callable[[str], object], *, by_clause: bool = True) -> list[str]:
    """Return the pieces that pass the test, each with those after it that only continue it."""
    found: list[str] = []
    last = ""
    for piece in pieces(text, by_clause=by_clause):
        continues = last and (last.endswith(":") or _POINTS_BACK.match(piece))
        last = piece if continues or test(piece) else ""
        found += [last] if last else []
    return found


def without(text: str, gone: Collection[str]) -> str:
    """Return the text without these pieces; empty if nothing worth keeping is left."""
    kept, at, gone = [], 0, set(gone)
    for sentence in _sentences(text):
        start = text.index(sentence, at)
        gap, at = text[at:start], start + len(sentence)
        parts = [] if sentence in gone else ["", *_split(sentence)]
        left = [
            part for pair in zip(parts[::2], parts[1::2], strict=True) if pair[1] not in gone for part in pair
        ]
        if left:
            end = sentence[-1] if parts[-1] in gone and sentence[-1] in ".!" else ""
            kept.append(gap + "".join(left[1:]) + end)
    rest = "".join(kept).strip()
    return rest if key_terms(rest[:1_000]) or key_terms(rest) else ""


def _sentences(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        yield from [line.strip()] if is_order(line) else sentences(line)


def _split(sentence: str) -> list[str]:
    """Return the clauses, and between each two the words that join them."""
    if is_order(sentence) or _DEPENDS.match(sentence):
        return [sentence]
    first, *rest = _JOINT.split(sentence)
    parts = [first]
    for joint, clause in zip(rest[::2], rest[1::2], strict=True):
        if not _CLAUSE.match(parts[-1]):
            parts[-1] += joint + clause
        else:
            parts += [joint, clause]
    return parts
