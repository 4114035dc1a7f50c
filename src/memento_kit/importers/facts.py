"""Folders with one fact in each file, as assistants keep them."""

from pathlib import Path
from typing import Any

from memento_kit.importers.drafts import Draft, Reading
from memento_kit.memory.targets import split_target
from memento_kit.records.document import Document
from memento_kit.records.record import read_record
from memento_kit.workspace.clock import parse_date
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.yaml_read import as_list, as_text

NOT_FACTS = ("memory.md", "readme.md", "schema.md", "_index.md", "index.md")
_TAKEN = {"title", "name", "description", "summary", "look_at", "paths", "status", "date"}


def read(reading: Reading, start: Path) -> None:
    for file in reading.markdown_files(start):
        source = reading.name(file)
        if file.name.lower() in NOT_FACTS:
            reading.skip(source, "it is an index or a guide")
        elif (text := reading.text(file)) is None:
            continue
        elif not text.strip():
            reading.skip(source, "it is empty")
        elif error := (document := Document(text)).loaded.error:
            reading.problems.append(error.at(source))
        else:
            reading.drafts.append(
                Draft("fact", _fields(reading, source, document), document.body, source)
            )


def _fields(reading: Reading, source: str, document: Document) -> dict[str, Any]:
    record, metadata = read_record(source, document), document.fields.get("metadata")
    said = (metadata if isinstance(metadata, dict) else {}) | record.fields
    fields: dict[str, Any] = {"title": record.title, "status": record.status}
    fields |= {"description": record.description, "type": as_text(said.get("type")), "look_at": []}
    for target in as_list(said.get("look_at")):
        try:
            reading.workspace.path(split_target(target)[0])
            fields["look_at"].append(target)
        except MementoError:
            reading.doubt(source, f"look_at leaves the repository, and was left out: {target}")
    if written := next(
        (as_text(said[key]) for key in ("date", "created", "since") if said.get(key)), ""
    ):
        try:
            fields["date"] = parse_date(written).isoformat()
        except MementoError as error:
            reading.doubt(source, f"its date was not read: {error.message}")
    # Under one key, so that a stranger's `id` or `history` cannot be taken for ours.
    rest = {key: value for key, value in document.fields.items() if key not in _TAKEN | {"type"}}
    return fields | {"imported_keys": rest}
