"""What `check` and `audit` report."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from memento_kit.records.document import Document
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.workspace.errors import CONFLICT, MementoError, place
from memento_kit.workspace.files import conflict_line


class Finding(NamedTuple):
    code: str
    severity: str
    id: str | None
    path: str
    line: int
    message: str
    hint: str

    def __str__(self) -> str:
        return f"{place(self.path, self.line)}: {self.severity} [{self.code}] {self.message}"

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def from_error(code: str, error: MementoError, record_id: str | None = None) -> Finding:
    hint = error.hint or "Mend the file, or restore it from git."
    return Finding(code, "error", record_id, error.path, error.line or 1, error.message, hint)


def at_key(
    store: Store,
    record: Record,
    key: str,
    code: str,
    message: str,
    hint: str,
    severity: str = "error",
) -> Finding:
    """A finding placed on the line of a front matter key, or on the first line without it."""
    line = 1
    with suppress(MementoError, OSError):
        line = Document(store.text(record)).loaded.lines.get(key, 1)
    return Finding(code, severity, record.id, record.path, line, message, hint)


def conflict_in(path: str, text: str, record_id: str | None = None) -> Iterator[Finding]:
    if line := conflict_line(text):
        hint = "Keep the lines that you want, and delete the three marker lines."
        yield Finding("conflict-markers", "error", record_id, path, line, CONFLICT, hint)


def in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda found: (found.severity, found.path, found.line))


def has_errors(findings: list[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)
