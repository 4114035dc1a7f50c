"""The notes that match a text well enough to be offered unasked."""

import math
from typing import NamedTuple

from memento_kit.records.selection import Selection
from memento_kit.records.store import Store
from memento_kit.search.terms import loose_terms
from memento_kit.search.words import expression, ranked

_MOST_CHARACTERS = 4000
_MOST_TERMS = 32
_MOST_SCORED = 200


class Bar(NamedTuple):
    """How good a match must be."""

    # A word that only one record has scores about log(records) in its text, and more in its title.
    rare_words: float
    share_of_best: float


# For somebody who asked, a note too many costs less than a note missed.
ASKED_FOR = Bar(rare_words=0.6, share_of_best=0.3)
UNASKED = Bar(rare_words=1.3, share_of_best=0.55)
_INTERRUPTING = Bar(rare_words=2.2, share_of_best=0.7)
_CHANCE_PER_ROOT_OF_TERMS = 0.75


def _terms_of(text: str) -> list[str]:
    return loose_terms(text[:_MOST_CHARACTERS].encode(errors="replace").decode())[:_MOST_TERMS]


def word_scores(store: Store, text: str, among: Selection) -> dict[str, float]:
    """The records that share words with `text`, by path, best first."""
    return ranked(store, expression(_terms_of(text)), among, _MOST_SCORED)


def clearing(store: Store, scores: dict[str, float], bar: Bar) -> list[str]:
    """The paths whose scores clear the bar."""
    if not scores:
        return []
    lowest = max(bar.rare_words * math.log(store.total()), bar.share_of_best * max(scores.values()))
    return [path for path, score in scores.items() if score >= lowest]


def strong_matches(store: Store, text: str, among: Selection) -> list[str]:
    """The paths of the records that are worth interrupting for, best first."""
    # The more words a text has, the more of them a record shares by chance.
    by_chance = _CHANCE_PER_ROOT_OF_TERMS * math.sqrt(len(_terms_of(text)))
    bar = _INTERRUPTING._replace(rare_words=max(_INTERRUPTING.rare_words, by_chance))
    return clearing(store, word_scores(store, text, among), bar)
