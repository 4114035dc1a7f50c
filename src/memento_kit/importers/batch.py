"""A JSON or YAML list of notes, held to the same rules as `add`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memento_kit.importers.drafts import Draft, Reading, unique_key
from memento_kit.memory.fingerprints import watch_fields
from memento_kit.memory.guess import guess_kind
from memento_kit.memory.notes import Given
from memento_kit.memory.tree import Tree
from memento_kit.records.kinds import KINDS, NOTE_KINDS, kind_named
from memento_kit.workspace.clock import parse_date
from memento_kit.workspace.errors import MementoError, one_of
from memento_kit.workspace.files import digest
from memento_kit.workspace.text import line_at
from memento_kit.workspace.yaml_read import as_list, as_text, key_name, load_mapping, load_value

_TEXT_KEYS = ("title", "area", "description", "link")
_KEYS = ("kind", "body", "status", "date", "look_at", *_TEXT_KEYS)
_NOT_A_LIST = "This is not a list of notes."
_HINT = "Give a list whose entries have kind, title and body."


def read(reading: Reading, file: Path) -> None:
    source, text = reading.name(file), reading.text(file)
    tree, seen = Tree(reading.workspace), dict[str, int]()
    try:
        entries = (
            _entries(re.sub("\r\n?", "\n", text), file.suffix.lower() == ".json")
            if text is not None
            else ()
        )
        for number, (line, entry) in enumerate(entries, 1):
            errors: list[MementoError] = []
            if draft := _draft(reading, entry, errors, tree):
                draft.source, draft.line = source, line
                draft.key = unique_key(
                    digest(draft.fields["title"].encode(errors="replace"))[-12:], seen
                )
                reading.drafts.append(draft)
            for error in errors:
                message = f"entry {number}: {error.message}"
                reading.problems.append(
                    MementoError(
                        message,
                        hint=error.hint * ("--" not in error.hint),
                        path=source,
                        line=error.line or line,
                    )
                )
    except MementoError as error:
        reading.problems.append(error.at(source))


def _entries(text: str, is_json: bool) -> Iterator[tuple[int, Any]]:
    """Each entry with its line, where that is known."""
    first = re.match(r"(?:(?:[ \t]*(?:#.*)?|---[ \t]*)\r?\n)*( *)-\s", text)
    if is_json or not first:
        whole = _json(text) if is_json else load_value(text)
        if not isinstance(whole, list):
            raise MementoError(_NOT_A_LIST if text.strip() else "The file is empty.", hint=_HINT)
        whole.reverse()
        while whole:  # Let go of each, since the list may be huge.
            yield 0, whole.pop()
        return
    # Each entry is read like front matter, so that a title may hold ": " and " #" unquoted.
    starts = [match.start() for match in re.finditer(rf"(?m)^{first[1]}-\s", text)]
    line = line_at(text, starts[0])
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        item = text[start:end].replace("-", " ", 1)
        margin = len(re.split(r"\S", item, maxsplit=1)[0].rpartition("\n")[2])
        item = re.sub(rf"(?m)^ {{0,{margin}}}", "", item)
        if item.lstrip().startswith("{"):
            yield line, load_value(item)
        else:
            loaded = load_mapping(item, line)
            yield line, loaded.error or loaded.values
        line += text.count("\n", start, end)


def _json(text: str) -> Any:
    try:
        return json.loads(text or '""', parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise MementoError(f"This is not valid JSON: {error.msg}.", line=error.lineno) from None
    except RecursionError:
        raise MementoError("The JSON is nested past the limit of 20 levels.") from None


def _draft(reading: Reading, entry: Any, errors: list[MementoError], tree: Tree) -> Draft | None:
    """Every fault of the entry goes into `errors`, not only the first."""
    if not isinstance(entry, dict):
        errors.append(
            entry
            if isinstance(entry, MementoError)
            else MementoError("It has no keys.", hint=_HINT)
        )
        return None
    said = {key_name(key): value for key, value in entry.items() if value not in (None, "")}
    said = {"kind": "", "title": ""} | said
    fields: dict[str, Any] = {}
    kind, body = "", ""
    for key, value in said.items():
        try:
            if one_of(key, _KEYS, "key") != "look_at" and not isinstance(value, str):
                raise MementoError(f"{key} must be text.", hint="Put quotes round it.")
            if key == "kind":
                texts = (
                    text if isinstance(text := said.get(k), str) else "" for k in ("title", "body")
                )
                kind = kind_named(value, NOTE_KINDS) if value else guess_kind(*texts)
            elif key == "body":
                body = value
            elif key == "date":
                fields[key] = parse_date(value).isoformat()
            elif key == "status":
                fields[key] = (
                    one_of(value, KINDS[kind].statuses, f"status for a {kind}") if kind else ""
                )
            else:
                given: dict[str, Any] = {
                    key: as_list(value) if key == "look_at" else as_text(value)
                }
                fields |= Given(**given).fields(reading.workspace, kind)
        except MementoError as error:
            errors.append(error)
    if errors:
        return None
    if fields.get("look_at"):
        fields |= watch_fields(reading.workspace, fields["look_at"], tree=tree)
    return Draft(kind, fields, body, "")
