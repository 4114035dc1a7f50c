"""One record as the cache knows it: everything but its body."""

import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from memento_kit.records.document import Document, heading_and_prose
from memento_kit.records.ids import is_id, normal_id
from memento_kit.records.kinds import CLOSED, default_status, kind_at
from memento_kit.workspace.clock import parse_date
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import one_line, shorten
from memento_kit.workspace.yaml_read import as_line, as_list, as_text

COLUMNS = "path, id, kind, title, status, date, area, description, trouble, front"
ALIASES = {"title": "name", "description": "summary", "look_at": "paths"}
_LIST_KEYS = ("look_at", "supersedes", "evidence")


class Record:
    def __init__(self, *row: str) -> None:
        self.row = row
        self.path, self.id, self.kind, self.title, self.status = row[:5]
        self.date, self.area, self.description, self._trouble, self._front = row[5:]

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The whole front matter. Decoded late, since most listings never look."""
        fields: dict[str, Any] = json.loads(self._front)
        return fields

    @property
    def problem(self) -> MementoError | None:
        """Why the file cannot be read, if it cannot."""
        if not self._trouble:
            return None
        message, hint, line = json.loads(self._trouble)
        return MementoError(message, hint=hint, path=self.path, line=line)

    @property
    def standing(self) -> bool:
        return self.status not in CLOSED

    @cached_property
    def watches(self) -> dict[str, str]:
        """Each `look_at` target with its stored fingerprint, which may be empty."""
        stored = self.fields.get("fingerprints")
        stored = stored if isinstance(stored, dict) else {}
        return {target: as_text(stored.get(target, "")) for target in self.items("look_at")}

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key, ""))

    def items(self, key: str) -> list[str]:
        return as_list(self.fields.get(key))

    def as_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "id": self.id,
            "kind": self.kind,
            "title": self.title,
            "status": self.status,
            "date": self.date or None,
            "area": self.area or None,
            "description": self.description or None,
            "path": self.path,
            "look_at": [],
        }
        own = {key: value for key, value in self.fields.items() if key not in shown}
        own.pop("_repeats", None)
        shown |= own | {key: self.items(key) for key in _LIST_KEYS if key in self.fields}
        if self.kind == "evidence" and "dirty" in shown:
            shown["dirty"] = shown["dirty"] == "true"
        if self.kind == "evidence" and re.fullmatch("[0-9]{1,10}", self.text("exit_code")):
            shown["exit_code"] = int(shown["exit_code"])
        if problem := self.problem:
            shown["problem"] = problem.message
        return shown


def file_stem(path: str) -> str:
    return path.rpartition("/")[2].rsplit(".", 1)[0]


def read_record(path: str, document: Document, problem: MementoError | None = None) -> Record:
    """What a file says of itself. A hand-written one may say very little."""
    problem = problem or document.loaded.error
    fields = dict(document.fields)
    fields |= {
        key: fields[alias]
        for key, alias in ALIASES.items()
        if alias in fields and not fields.get(key)
    }
    fields.pop("_repeats", None)
    if document.loaded.repeats:
        fields["_repeats"] = document.loaded.repeats

    def line(key: str) -> str:
        return as_line(fields.get(key, ""))

    title, description = line("title"), line("description")
    if not title or not (description or "id" in fields):
        heading, prose = heading_and_prose(document.body)
        title, description = (
            title or one_line(heading),
            description or shorten(one_line(prose), 200),
        )
    record_id = normal_id(line("id")) or _id_in_name(file_stem(path))
    kind = kind_at(path, record_id if is_id(record_id) else "")
    date = line("date")
    with suppress(MementoError):
        date = date and parse_date(date).isoformat()
    trouble = json.dumps([problem.message, problem.hint, problem.line]) if problem else ""
    status = line("status").lower() or default_status(kind)
    area = line("area").replace("\\", "/").rstrip("/")
    head = (path, record_id, kind, title or file_stem(path), status, date, area, description)
    return Record(*head, trouble, json.dumps(fields))


def _id_in_name(stem: str) -> str:
    """A file called D-018-prices.md is D-018, even when its front matter is lost."""
    match = re.match(r"[A-Za-z]-\w+", stem)
    return normal_id(match[0]) if match and is_id(match[0].capitalize()) else stem
