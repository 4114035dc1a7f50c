"""Answering a query."""

import re
import unicodedata
from typing import Any, NamedTuple

from memento_kit.records.record import Record
from memento_kit.records.selection import Selection
from memento_kit.records.store import Store
from memento_kit.search.terms import loose_terms, query_terms, words
from memento_kit.search.words import NO_LIMIT, about, expression, ranked
from memento_kit.text import one_line, shorten
from memento_kit.workspace.progress import Progress

_WEAKEST_SHARE = 0.2  # Of the best score. Below it, a hit shares only a common word with the query.
_SNIPPET = 160
_LEAD_IN = 40  # The characters shown before the first word that was looked for.
_MARKUP = r"(?m)<!--.*?-->|^#+ |^```.*|\*\*|(?<=\])\([^()\s]*\)"


class Hit(NamedTuple):
    record: Record
    score: float
    snippet: str

    def as_json(self) -> dict[str, Any]:
        found = {"score": round(self.score, 4), "snippet": self.snippet}
        return self.record.as_json() | {"standing": self.record.standing} | found


def search(
    store: Store,
    query: str,
    among: Selection,
    limit: int,
    by_meaning: bool | None = None,
    progress: Progress = iter,
) -> list[Hit]:
    """The best records for `query`, each with a stretch of its text."""
    scores = scored(store, query, among, limit, by_meaning, progress)
    return [
        Hit(record, scores[record.path], snippet(store, record, query))
        for record in store.at_paths(list(scores)[:limit])
    ]


def scored(
    store: Store,
    query: str,
    among: Selection,
    limit: int = NO_LIMIT,
    by_meaning: bool | None = None,
    progress: Progress = iter,
) -> dict[str, float]:
    """The score of each match by its path, best first. Those beyond `limit` may be left out.

    Unless `by_meaning` says how to search, the config decides.
    """
    if by_meaning is None:
        by_meaning = store.workspace.config.search == "meaning"
    query = query.encode(errors="replace").decode()
    terms = loose_terms(query)
    scores = ranked(store, expression(terms), among, NO_LIMIT if by_meaning else limit)
    if not scores:
        scores = ranked(store, expression(terms, suffix="*"), among, limit)
    if by_meaning:
        from memento_kit.search.meaning import mixed

        scores = mixed(store, query, scores, among, progress)
    elif len(terms) > 1:
        scores = _without_weak_hits(store, query, scores)
    # Someone who types an id wants that record before those that mention it.
    best = max(scores.values(), default=1.0)
    named = {record.path: best for record in store.with_id(query, among)}
    return named | {path: score for path, score in scores.items() if path not in named}


def _without_weak_hits(store: Store, query: str, scores: dict[str, float]) -> dict[str, float]:
    """A long record scores low even if it holds every word, so such a one always stays."""
    weakest = _WEAKEST_SHARE * max(scores.values(), default=0)
    weak = {path for path, score in scores.items() if score < weakest}
    if weak:
        weak -= _paths_with_every_word(store, query)
    return {path: score for path, score in scores.items() if path not in weak}


def _paths_with_every_word(store: Store, query: str) -> set[str]:
    return set(ranked(store, expression(query_terms(query), "AND", "*")))


def with_every_word(store: Store, query: str, records: list[Record]) -> list[Record]:
    """Those of `records` that hold each word of `query`, or a word that starts with it."""
    paths = _paths_with_every_word(store, query)
    return [record for record in records if record.path in paths]


def _folded(text: str) -> str:
    """Lower case without accents, at the same length."""
    if text.isascii():
        return text.lower()
    return "".join(unicodedata.normalize("NFD", char)[0].lower()[0] for char in text)


def snippet(store: Store, record: Record, query: str) -> str:
    """The stretch of a record that holds the most words of the query."""
    body = re.sub(r"\A\s*# .*", "", store.body(record)[:50_000])  # The title is shown already.
    text = one_line(re.sub(_MARKUP, " ", f"{body}\n{about(record)}"))
    folded = _folded(text)
    stems = [_folded(word[:-2] if len(word) > 5 else word) for word in words(query)[:12]]
    starts = [at for stem in stems if len(stem) > 1 and (at := folded.find(stem)) >= 0]

    def stems_near(start: int) -> int:
        return sum(stem in folded[start : start + _SNIPPET - _LEAD_IN] for stem in stems)

    first = max(sorted(starts), key=stems_near, default=0)
    if first < _LEAD_IN:
        return shorten(text, _SNIPPET)
    space = text.find(" ", first - _LEAD_IN, first)
    start = space + 1 if space >= 0 else first
    return "…" + shorten(text[start:], _SNIPPET)
