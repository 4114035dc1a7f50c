"""Ranking by meaning, mixed with the ranking by words."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from memento_kit.records.store import Store
from memento_kit.search.model import Model
from memento_kit.search.words import about

Progress = Callable[[Sequence[Any]], Iterable[Any]]
_PASSAGE_WORDS = 120
_MOST_PASSAGES = 8
_WEIGHT_OF_WORDS = 0.3
# Keyed by content, so that a checkout or a rename embeds nothing again.
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (model, checksum, data, PRIMARY KEY (model, checksum))"
_JOIN = (
    "SELECT path, files.checksum, {} FROM records JOIN files USING (path) LEFT JOIN vectors ON "
    "model = ? AND vectors.checksum = files.checksum WHERE status != 'removed' AND trouble = ''"
)


def passages(title: str, text: str) -> list[str]:
    """The model reads only a couple of paragraphs at once, so a long record gets several vectors."""
    prose = re.sub(
        r"(?s)```.*?```|<!--.*?-->|\]\([^)]*\)|https?://\S+|[#*`|>\[]", " ", text[:100_000]
    ).split()
    starts = range(0, max(len(prose), 1), _PASSAGE_WORDS)[:_MOST_PASSAGES]
    return [f"{title}. {' '.join(prose[start : start + _PASSAGE_WORDS])}" for start in starts]


def _embed_what_is_new(store: Store, model: Model, progress: Progress) -> None:
    def work(db: sqlite3.Connection) -> None:
        db.execute(_TABLE)
        missing = db.execute(f"{_JOIN.format('1')} AND data IS NULL", (model.name,)).fetchall()
        for path, checksum, _ in progress(missing):
            for record in store.at(path):
                vectors = model.embed(
                    passages(record.title, f"{about(record)}\n{store.body(record)}")
                )
                # Each is saved by itself, so that an interrupted run keeps its work.
                db.execute(
                    "REPLACE INTO vectors VALUES (?, ?, ?)",
                    (model.name, checksum, vectors.tobytes()),
                )

    store.cache.use(work)


def mixed(
    store: Store,
    query: str,
    by_words: dict[str, float],
    condition: str,
    values: Sequence[str],
    progress: Progress,
) -> list[tuple[str, float]]:
    """Every record's path and score, best first."""
    model = Model()
    import numpy

    _embed_what_is_new(store, model, progress)
    asked = model.embed([query])[0]
    closeness = {}
    for path, _, data in store.rows(
        f"{_JOIN.format('data')} AND data NOT NULL AND {condition}", model.name, *values
    ):
        each = numpy.frombuffer(data, numpy.float32).reshape(-1, len(asked)) @ asked
        closeness[path] = float(each.max() + each[0]) / 2
    low, high = min(closeness.values(), default=0), max(closeness.values(), default=0)
    best = max(by_words.values(), default=0) or 1
    scores = {path: _WEIGHT_OF_WORDS * score / best for path, score in by_words.items()}
    for path, near in closeness.items():
        scores[path] = scores.get(path, 0) + (1 - _WEIGHT_OF_WORDS) * (near - low) / (
            high - low or 1
        )
    return sorted(scores.items(), key=lambda pair: -pair[1])
