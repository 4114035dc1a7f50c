"""Advice on a memory that is going to seed. None of it is certain, so none of it is an error."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from memento_kit.governance.control import Control
from memento_kit.memory.citations import citations
from memento_kit.memory.freshness import MOVED, survey
from memento_kit.memory.movement import Explainer
from memento_kit.records.kinds import NOTE_KINDS
from memento_kit.records.scan import record_folders
from memento_kit.records.store import STANDING, Store
from memento_kit.reports.findings import Finding, at_key, in_order
from memento_kit.workspace.git import git_paths

_TOO_LONG_OPEN = timedelta(days=90)


def _advice(
    code: str, record_id: str | None, path: str, line: int, message: str, hint: str
) -> Finding:
    return Finding(code, "warning", record_id, path, line, message, hint)


def bad_citations(store: Store, day: date) -> Iterator[Finding]:
    known = {row[0] for row in store.rows("SELECT id FROM records")}
    replaced = {old.id: old for old in store.where("kind = 'decision' AND status = 'superseded'")}
    # What is closed or frozen speaks of the past, and rightly names what held then.
    past = {
        row[0]
        for row in store.rows(f"SELECT path FROM records WHERE kind = 'evidence' OR NOT {STANDING}")
    }
    for cited in citations(store.workspace):
        if cited.id not in known:
            message, hint = (
                f"No record has the id {cited.id}.",
                "If it is meant as one, correct it.",
            )
            yield _advice("dangling-citation", *cited, message, hint)
        elif (old := replaced.get(cited.id)) and cited.path not in past:
            later = old.text("superseded_by")
            if all(record.path != cited.path for record in store.with_id(later)):
                message = f"{cited.id} is superseded" + (f" by {later}." if later else ".")
                hint = "See whether this still holds, then cite what is current."
                yield _advice("superseded-citation", *cited, message, hint)


def duplicate_titles(store: Store, day: date) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for note in store.each(f"kind IN {NOTE_KINDS} AND {STANDING}"):
        if (other := first.setdefault(note.title.casefold().rstrip("."), note.id)) != note.id:
            message = f"{note.id} has the same title as {other}."
            hint = (
                f"Retitle one, or merge them: `memento close {other} --by {note.id} --reason TEXT`."
            )
            yield at_key(store, note, "title", "duplicate-title", message, hint, "warning")


def retired_but_in_place(store: Store, day: date) -> Iterator[Finding]:
    rewired = {control.text("gate") for control in store.records("control", standing=True)} - {""}
    for record in store.where("kind = 'control' AND status = 'retired'"):
        if record.text("gate") not in rewired and (
            places := Control(record).still_in(store.workspace)
        ):
            message = f"{record.id} is retired, and {', '.join(places)} is still there."
            hint = "Take the rule or hook out. If the file stays anyway, delete `look_at` from the control."
            yield at_key(store, record, "look_at", "retired-in-place", message, hint, "warning")


def long_open(store: Store, day: date) -> Iterator[Finding]:
    old = (
        "kind IN ('friction', 'todo') AND status = 'open' AND date BETWEEN '1' AND ? AND date != ?"
    )
    for note in store.each(old, *[str(day - _TOO_LONG_OPEN)] * 2):
        message = f"{note.id} has been open since {note.date}: {note.title}"
        hint = f"Close it with `memento close {note.id}`, or archive it."
        yield at_key(store, note, "date", "long-open", message, hint, "warning")


def moved_code(store: Store, day: date) -> Iterator[Finding]:
    explainer = Explainer(store.workspace)
    for note, found in survey(store):
        if found.state in MOVED:
            mend = "edit {} --look-at PATH" if found.state == "gone" else "verify {}"
            hint = f"Read it against the code. If it holds: `memento {mend.format(note.id)}`."
            message = f"{note.id}: {' '.join(explainer.explain(note, found))}"
            yield at_key(store, note, "look_at", found.state, message, hint, "warning")


def stranded_notes(store: Store, day: date) -> Iterator[Finding]:
    read = tuple(f"{folder}/" for folder in record_folders(store.workspace))
    for path in git_paths(store.workspace.root, "ls-files"):
        package, _, rest = path.rpartition("/memento/")
        filed = package and re.fullmatch(rf"({'|'.join(NOTE_KINDS)})s/.*\.md", rest)
        if filed and not path.startswith(read) and store.workspace.holds(path):
            message = (
                f"This note is not read, because {package} is not under `packages` in the config."
            )
            yield _advice(
                "stranded-note", None, path, 1, message, "Add the package, or move the note."
            )


AUDITS = (
    moved_code,
    stranded_notes,
    bad_citations,
    duplicate_titles,
    retired_but_in_place,
    long_open,
)


def audit(store: Store, day: date) -> list[Finding]:
    return in_order([finding for look in AUDITS for finding in look(store, day)])
