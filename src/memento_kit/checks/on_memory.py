"""Checks on notes, plans and evidence."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from memento_kit.checks.findings import (
    Finding,
    Severity,
    conflict_in,
    error_at,
    from_error,
    warning_at,
    warning_in,
)
from memento_kit.checks.on_secrets import possible_secrets
from memento_kit.errors import CONFLICT, MementoError
from memento_kit.markdown import Link, local_links
from memento_kit.memory.areas import is_known_area
from memento_kit.memory.evidence import is_tampered
from memento_kit.memory.note_fields import NOTE_KEYS
from memento_kit.memory.plans import edited_since_approval, status_unrecorded
from memento_kit.records.history import written_entries
from memento_kit.records.ids import normal_id
from memento_kit.records.index import INDEX_PATH, index_has_drifted, keeps_index
from memento_kit.records.kinds import Kind, Status
from memento_kit.records.pack_notes import is_pack_id
from memento_kit.records.record import Record
from memento_kit.records.selection import Selection
from memento_kit.records.slips import slipped_keys
from memento_kit.records.sources import names_an_adr
from memento_kit.records.store import Store
from memento_kit.workspace.root import Workspace

_POINTERS = ("superseded_by", "supersedes", "replaced_by", "evidence")
_NOTE_KEYS = (*NOTE_KEYS, "superseded_by", "supersedes", "never_stale")
_READABLE = Selection(readable_only=True, ours_only=True)


def unreadable_files(store: Store) -> Iterator[Finding]:
    for record in store.unreadable():
        if (problem := record.problem) and not record.is_in_place:
            code = "conflict-markers" if problem.message == CONFLICT else "unreadable"
            finding = from_error(code, problem, record.id)
            if record.pack and code == "unreadable":  # A pack's fault must not stop a commit here.
                hint = f"Mend it in {store.origin_of(record)}, then run `memento upgrade`."
                finding = finding._replace(severity=Severity.WARNING, hint=hint)
            yield finding


def duplicate_ids(store: Store) -> Iterator[Finding]:
    for record_id in store.shared_ids():
        first, *others = store.with_id(record_id)
        for record in others:
            message = f"{record.id} is also the id of {first.path}."
            hint = f"Give the newer one its own id: `memento renumber {record.path}`."
            yield error_at(store, record, "id", "duplicate-id", message, hint)


def front_matter(store: Store) -> Iterator[Finding]:
    """Pointers must lead somewhere, and a status, date or area that is unknown is likely a slip."""
    names = store.names()
    known_area = cache(partial(is_known_area, store.workspace))
    statuses = {kind: {*kind.known_statuses, Status.SUPERSEDED} for kind in Kind}
    for record in store.each(_READABLE):
        for key, target in _pointers(record):
            is_for_sources = key == "superseded_by" and names_an_adr(target)
            if normal_id(target).lower() not in names and not is_for_sources:
                message = f"{key} points at {target}, and no record has that id."
                hint = "Correct the id, or restore the record from git."
                # A pack may drop a note at any upgrade, which must not stop a commit.
                finding_at = warning_at if is_pack_id(target) else error_at
                yield finding_at(store, record, key, "dangling-pointer", message, hint)
        if record.status not in statuses[record.kind]:
            yield _unknown_status(store, record)
        for key in _keys_with_rival_values(record):
            message = f"{key} stands twice, and only the last counts."
            hint = "Delete the one that is wrong."
            yield warning_at(store, record, key, "repeated-key", message, hint)
        if record.kind.traits.is_note:
            for key, message in slipped_keys(record, _NOTE_KEYS).items():
                yield warning_at(store, record, key, "misspelt-key", message, "Correct the key.")
        if record.date and not re.fullmatch(r"\d{4}-\d\d(-\d\d)?", record.date):
            message = f"The date {record.date!r} is unclear."
            yield warning_at(store, record, "date", "bad-date", message, "Write it as 2027-01-31.")
        if record.area and record.standing and not known_area(record.area):
            message = f"The area {record.area!r} is neither a folder nor a label."
            hint = f"Run `memento edit {record.id} --area AREA`, or add the label to config.yml."
            yield warning_at(store, record, "area", "unknown-area", message, hint)


def _unknown_status(store: Store, record: Record) -> Finding:
    if record.standing:
        message = f"The status {record.status!r} is not one of ours, so it counts as standing."
    else:
        message = f"{record.kind.with_article.capitalize()} is never {record.status}."
    hint = f"Keep it, or use one of: {', '.join(record.kind.known_statuses)}."
    return warning_at(store, record, "status", "unknown-status", message, hint)


def _keys_with_rival_values(record: Record) -> list[str]:
    if record.kind is Kind.CONTROL:  # Checked with its history, which may settle it.
        return []
    return [
        key
        for key, values in record.repeats.items()
        if key != "history" and any(value != values[0] for value in values)
    ]


def _pointers(record: Record) -> Iterator[tuple[str, str]]:
    """Each key that names another record, with the name."""
    for key in _POINTERS:
        if key in record.fields and (key != "evidence" or record.kind is Kind.PLAN):
            yield from ((key, target) for target in record.items(key))
    for entry in written_entries(record.fields):
        if entry.get("replaced_by"):
            yield "history", str(entry["replaced_by"])


def bodies(store: Store) -> Iterator[Finding]:
    """A record's text must be free of conflict markers, and its links must lead somewhere."""
    for record in store.each(_READABLE):
        with suppress(MementoError, OSError):
            text = store.text(record)
            if record.kind is not Kind.EVIDENCE:  # A filed command's output may hold anything.
                yield from conflict_in(record.path, text, record.id)
            yield from possible_secrets(record.path, text, record.id)
            is_sealed = record.kind is Kind.EVIDENCE and record.text("digest")
            links = [] if is_sealed else list(local_links(text))
            if links and not _from_elsewhere(record):
                yield from _broken_links(store.workspace, record, links)


def _from_elsewhere(record: Record) -> bool:
    return record.text("imported_from").startswith("../")


def _broken_links(workspace: Workspace, record: Record, links: list[Link]) -> Iterator[Finding]:
    # An imported text's links were written from where it used to be.
    homes = [posixpath.dirname(path) for path in (record.path, record.text("imported_from"))]
    for link in links:
        places = (posixpath.join(home, link.path.lstrip("/")) for home in (*homes, ""))
        if not any(workspace.holds(posixpath.normpath(place)) for place in places):
            message = f"The link to {link.path} leads nowhere in this repository."
            hint = "Correct the path. To point at a record, its id is enough."
            finding = warning_in(record.path, link.line, "broken-link", message, hint)
            yield finding._replace(id=record.id)


def changed_evidence(store: Store) -> Iterator[Finding]:
    for record in store.each(Selection((Kind.EVIDENCE,), readable_only=True)):
        if is_tampered(store, record):
            message = f"The text of {record.id} was changed after it was filed."
            hint = f"Restore it from git, or `memento evidence amend {record.id} --reseal --note TEXT`."
            yield error_at(store, record, "digest", "evidence-changed", message, hint)


def changed_plans(store: Store) -> Iterator[Finding]:
    for plan in store.each(Selection((Kind.PLAN,), readable_only=True)):
        if status_unrecorded(plan):
            message = f"{plan.id} says {plan.status}, but its history does not."
            hint = "Put the status back, and take each step with `memento plan`."
            yield warning_at(store, plan, "status", "plan-edited", message, hint)
        if edited_since_approval(store, plan):
            message = f"{plan.id} was edited after its approval."
            hint = f"Undo the edit, or have the user run `memento plan approve {plan.id}` again."
            yield warning_at(store, plan, "status", "plan-edited", message, hint)


def drifted_index(store: Store) -> Iterator[Finding]:
    if keeps_index(store.workspace) and index_has_drifted(store.workspace, store.standing_notes()):
        message, hint = "The index no longer matches the notes.", "Run `memento check --fix`."
        yield Finding("index-drift", Severity.ERROR, None, INDEX_PATH, 1, message, hint)
