"""Answering a query."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from memento_kit.records.ids import normal_id
from memento_kit.records.record import Record
from memento_kit.records.selection import Selection
from memento_kit.records.store import Store
from memento_kit.search.terms import loose_terms, query_terms, words
from memento_kit.search.words import about, expression, ranked
from memento_kit.workspace.text import one_line, shorten

_SNIPPET = 160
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
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
) -> list[Hit]:
    """Unless `by_meaning` says, the config decides."""
    by_meaning = store.workspace.config.search == "meaning" if by_meaning is None else by_meaning
    query = query.encode(errors="replace").decode()
    terms, (condition, values) = loose_terms(query), among.as_sql()
    scores = ranked(store, expression(terms), condition, values, -1 if by_meaning else limit)
    scores = scores or ranked(store, expression(terms, suffix="*"), condition, values, limit)
    if by_meaning:
        from memento_kit.search.meaning import mixed

        scores = mixed(store, query, dict(scores), condition, values, progress)
    # Someone who types an id wants that record before those that mention it.
    named = [
        record.path for record in store.where(f"id = ? AND {condition}", normal_id(query), *values)
    ]
    best = scores[0][1] if scores else 1.0
    order = list((dict.fromkeys(named, best) | {p: s for p, s in scores if p not in named}).items())
    found = ((record, score) for path, score in order[:limit] for record in store.at(path))
    return [Hit(record, score, snippet(store, record, query)) for record, score in found]


def with_every_word(store: Store, query: str, records: list[Record]) -> list[Record]:
    paths = dict(ranked(store, expression(query_terms(query), "AND", "*")))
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

    def company(start: int) -> int:
        return sum(stem in folded[start : start + _SNIPPET - 40] for stem in stems)

    first = max(sorted(starts), key=company, default=0)
    start = 0 if first < 40 else text.find(" ", first - 40, first) + 1 or first
    return "…" * bool(start) + shorten(text[start:], _SNIPPET)
