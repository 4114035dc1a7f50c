"""Ranking by BM25, in a full-text table that follows the record cache."""

import sqlite3
from collections.abc import Sequence

from memento_kit.frontmatter.read import as_text
from memento_kit.records.derived import DerivedTable
from memento_kit.records.history import written_entries
from memento_kit.records.kinds import Status
from memento_kit.records.record import Record
from memento_kit.records.selection import EVERY_RECORD, Selection
from memento_kit.records.store import Store
from memento_kit.search.terms import indexed, without_accents

NO_LIMIT = -1  # As SQLite spells it.
_MOST_TERMS = 64
_TOLD_KEYS = (
    *("look_at", "errors", "failure_criterion", "review_when"),
    *("reason", "lesson", "note", "command"),
)
_TOLD_IN_HISTORY = ("reason", "lesson", "evidence", "note")
_WORDS = DerivedTable(
    "words",
    create=(
        "CREATE VIRTUAL TABLE IF NOT EXISTS words USING "
        "fts5(title, about, body, tokenize = 'porter unicode61')",
    ),
    forget_gone="DELETE FROM words WHERE rowid IN "
    "(SELECT id FROM words_docsize WHERE id NOT IN (SELECT n FROM records))",
)


def about(record: Record) -> str:
    """What a record says outside its title and body, such as a retired control's lesson."""
    entries = written_entries(record.fields)
    told = [as_text(entry.get(key)) for entry in entries for key in _TOLD_IN_HISTORY]
    return "\n".join(filter(None, [record.description, *map(record.text, _TOLD_KEYS), *told]))


def _catch_up(store: Store, db: sqlite3.Connection) -> None:
    def add(number: int, record: Record) -> None:
        texts = (
            f"{record.id} {record.title}",
            f"{record.area} {about(record)}",
            store.body(record),
        )
        insert = "INSERT INTO words (rowid, title, about, body) VALUES (?, ?, ?, ?)"
        db.execute(insert, (number, *map(indexed, texts)))

    _WORDS.catch_up(db, add)


def expression(terms: Sequence[str], joiner: str = "OR", suffix: str = "") -> str:
    """A term of several words matches a record that has them all.

    Words hold no punctuation and are quoted, so nothing that is typed can be query syntax.
    """
    quoted = (
        " AND ".join(f'"{without_accents(word)}"{suffix}' for word in term.split(" "))
        for term in terms[:_MOST_TERMS]
    )
    return f" {joiner} ".join(f"({term})" for term in quoted)


def ranked(
    store: Store, match: str, among: Selection = EVERY_RECORD, limit: int = NO_LIMIT
) -> dict[str, float]:
    """The score of each record that matches, by its path, best first."""
    condition = among.condition()
    sql = (
        "SELECT path, -bm25(words, 4, 2, 1) AS score FROM words CROSS JOIN records ON n = words.rowid "
        f"WHERE words MATCH ? AND status != ? AND {condition.sql} ORDER BY score DESC, path LIMIT ?"
    )

    def query(db: sqlite3.Connection) -> dict[str, float]:
        _catch_up(store, db)
        return dict(db.execute(sql, (match, Status.REMOVED, *condition.values, limit)))

    return store.cache.use(query) if match else {}
