"""Checks on notes, plans and evidence."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from urllib.parse import unquote

from memento_kit.memory.areas import is_known_area
from memento_kit.memory.evidence import is_tampered
from memento_kit.memory.plans import edited_since_approval, status_unrecorded
from memento_kit.records.document import unfenced_lines
from memento_kit.records.ids import normal_id
from memento_kit.records.index import INDEX_PATH, index_has_drifted, keeps_index
from memento_kit.records.kinds import known_statuses
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.reports.findings import Finding, at_key, conflict_in
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace

_POINTERS = ("superseded_by", "supersedes", "replaced_by", "evidence")
_LINK = r"\]\((?:<([^<>\n]+)>|([^()\s]+))(?:\s+\"[^\"\n]*\")?\)"


def front_matter(store: Store) -> Iterator[Finding]:
    names = {name.lower() for row in store.rows("SELECT id, stem FROM records") for name in row}
    known_area = cache(partial(is_known_area, store.workspace))
    for record in store.each("trouble = ''"):
        for key, target in _pointers(record):
            if normal_id(target).lower() not in names:
                message = f"{key} points at {target}, and no record has that id."
                hint = "Correct the id, or restore the record from git."
                yield at_key(store, record, key, "dangling-pointer", message, hint)
        if record.status not in (*(statuses := known_statuses(record.kind)), "superseded"):
            message = f"The status {record.status!r} is not one of ours, so it counts as standing."
            message = message if record.standing else f"A {record.kind} is never {record.status}."
            hint = f"Keep it, or use one of: {', '.join(statuses)}."
            yield at_key(store, record, "status", "unknown-status", message, hint, "warning")
        for key, values in record.fields.get("_repeats", {}).items():
            if (
                record.kind != "control"
                and key != "history"
                and any(v != values[0] for v in values)
            ):
                message, hint = (
                    f"{key} stands twice, and only the last counts.",
                    "Delete the one that is wrong.",
                )
                yield at_key(store, record, key, "repeated-key", message, hint, "warning")
        if record.date and not re.fullmatch(r"\d{4}-\d\d(-\d\d)?", record.date):
            message, hint = f"The date {record.date!r} is unclear.", "Write it as 2027-01-31."
            yield at_key(store, record, "date", "bad-date", message, hint, "warning")
        if record.area and record.standing and not known_area(record.area):
            message = f"The area {record.area!r} is neither a folder nor a label."
            hint = f"Run `memento edit {record.id} --area AREA`, or add the label to config.yml."
            yield at_key(store, record, "area", "unknown-area", message, hint, "warning")


def _pointers(record: Record) -> Iterator[tuple[str, str]]:
    history = record.fields.get("history")
    for key in _POINTERS:
        if key in record.fields and (key != "evidence" or record.kind == "plan"):
            yield from ((key, target) for target in record.items(key))
    for entry in history if isinstance(history, list) else ():
        if isinstance(entry, dict) and entry.get("replaced_by"):
            yield "history", str(entry["replaced_by"])


def bodies(store: Store) -> Iterator[Finding]:
    for record in store.each("trouble = ''"):
        with suppress(MementoError, OSError):
            text = store.text(record)
            if record.kind != "evidence":  # A filed command's output may hold anything.
                yield from conflict_in(record.path, text, record.id)
            if "](" in text and not record.text("digest") and not _from_elsewhere(record):
                yield from _broken_links(store.workspace, record, text)


def _from_elsewhere(record: Record) -> bool:
    return record.text("imported_from").startswith("../")


def _broken_links(workspace: Workspace, record: Record, text: str) -> Iterator[Finding]:
    # An imported text's links were written from where it used to be.
    homes = [posixpath.dirname(path) for path in (record.path, record.text("imported_from"))]
    for number, line in unfenced_lines(text):
        for match in re.finditer(_LINK, re.sub("`[^`]*`", "", line)):
            target = unquote(re.split("[#?]", match[1] or match[2])[0])
            if not target or re.match(r"[a-zA-Z][\w+.-]*:|//", target):
                continue
            places = (
                posixpath.normpath(posixpath.join(home, target.lstrip("/")))
                for home in (*homes, "")
            )
            if not any(map(workspace.holds, places)):
                message = f"The link to {target} leads nowhere in this repository."
                hint = "Correct the path. To point at a record, its id is enough."
                yield Finding(
                    "broken-link", "warning", record.id, record.path, number, message, hint
                )


def seals(store: Store) -> Iterator[Finding]:
    for record in store.each("kind IN ('evidence', 'plan') AND trouble = ''"):
        if is_tampered(store, record):
            message = f"The text of {record.id} was changed after it was filed."
            hint = f"Restore it from git, or `memento evidence amend {record.id} --reseal --note TEXT`."
            yield at_key(store, record, "digest", "evidence-changed", message, hint)
        if record.kind == "plan" and status_unrecorded(record):
            message = f"{record.id} says {record.status}, but its history does not."
            hint = "Put the status back, and take each step with `memento plan`."
            yield at_key(store, record, "status", "plan-edited", message, hint, "warning")
        if record.kind == "plan" and edited_since_approval(store, record):
            message = f"{record.id} was edited after its approval."
            hint = f"Undo the edit, or have the user run `memento plan approve {record.id}` again."
            yield at_key(store, record, "status", "plan-edited", message, hint, "warning")


def index(store: Store) -> Iterator[Finding]:
    if keeps_index(store.workspace) and index_has_drifted(store.workspace, store.notes()):
        message, hint = "The index no longer matches the notes.", "Run `memento check --fix`."
        yield Finding("index-drift", "error", None, INDEX_PATH, 1, message, hint)
