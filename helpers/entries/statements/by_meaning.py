"""Lifts statements in a language that has no table of cues, if the embedding model knows that language."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray

from ...base.model import Entry, Scope
from ...store.terms import every_word
from . import chatter
from .lifting import LONGEST, Statement
from .own_words import own_sentences

Vectors = NDArray[np.float32]

_NONE = "none"
_RIDGE = 0.3
# By so much the best type must beat "none". A wrong note costs more than a missed one.
_MARGIN = 0.3
_MOST_SENTENCES = 6
_COMMON = chatter.said("common")
# A model that has other languages finds these as alike as one sentence.
_TRANSLATIONS = ("The old bridge is closed in winter.", "Зимой старый мост закрыт.", "那座旧桥冬天关闭。")
_ALIKE = 0.6


class Judge:
    """A linear classifier over the model's vectors, fitted to the examples when it is first needed."""

    def __init__(self, embed: Callable[[Sequence[str]], Vectors | None]) -> None:
        self._embed = embed
        self._is_multilingual: bool | None = None
        self._fitted: tuple[list[str], Vectors, Vectors] | None = None

    def is_multilingual(self) -> bool:
        if (
            self._is_multilingual is None
            and (found := self._embed([*_TRANSLATIONS, "Pass the salt."])) is not None
        ):
            *alike, unlike = found[1:] @ found[0]
            self._is_multilingual = bool((min(alike) - unlike) / (1 - unlike + 1e-9) > _ALIKE)
        return bool(self._is_multilingual)

    def lift(
        self, may_embed: Callable[[Scope], bool], messages: Sequence[Entry]
    ) -> list[list[Statement]] | None:
        """None if the model fails."""
        asked = [_candidates(message.text) if may_embed(message.scope) else [] for message in messages]
        if not (texts := [text for each in asked for text in each]):
            return [[] for _ in messages]
        if (fitted := self._fit()) is None or (vectors := self._embed(texts)) is None:
            return None
        types, centre, weights = fitted
        scores = (vectors - centre) @ weights
        leads = scores - scores[:, [types.index(_NONE)]]
        found = {
            text: types[lead.argmax()]
            for text, lead in zip(texts, leads, strict=True)
            if lead.max() > _MARGIN
        }
        return [[Statement(text, found[text]) for text in each if text in found] for each in asked]

    def _fit(self) -> tuple[list[str], Vectors, Vectors] | None:
        if self._fitted is None:
            examples = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text(encoding="utf-8"))
            if (vectors := self._embed([text for texts in examples.values() for text in texts])) is None:
                return None
            wanted = np.repeat(np.eye(len(examples)), [len(texts) for texts in examples.values()], axis=0)
            centred = vectors - (centre := vectors.mean(axis=0))
            # Scaled, as models differ in how far apart they put any two texts.
            kernel = centred @ centred.T
            ridge = _RIDGE * np.trace(kernel) / len(kernel) * np.eye(len(kernel))
            self._fitted = (
                list(examples),
                centre,
                centred.T @ np.linalg.solve(kernel + ridge, wanted - wanted.mean(axis=0)),
            )
        return self._fitted


def _candidates(message: str) -> list[str]:
    """In any language, a colon hands over to other words, and a question states nothing."""
    own = re.split(r":\s|：", message, maxsplit=1)
    words = every_word(message[:2_000])
    if len(own) > 1 or len(message) > 2_000 or sum(word in _COMMON for word in words) > len(words) / 7:
        return []
    said = [each for each in own_sentences(message) if 5 <= len(each) <= LONGEST and each[-1] not in "?？؟"]
    return said[:_MOST_SENTENCES]
