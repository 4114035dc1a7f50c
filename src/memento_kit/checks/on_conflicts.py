"""Looking for merge conflict markers wherever the checks on records do not."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memento_kit.checks.findings import Finding, Severity, conflict_in
from memento_kit.checks.our_files import installed_files
from memento_kit.errors import MementoError
from memento_kit.governance.runs import SHARED_SUFFIXES
from memento_kit.markdown import conflict_line
from memento_kit.records.kinds import Kind
from memento_kit.records.scan import package_folders
from memento_kit.records.selection import EVERY_RECORD, Selection
from memento_kit.records.store import Store
from memento_kit.scaffold.changes import current_text
from memento_kit.workspace.root import Workspace


def conflicts_outside_records(store: Store) -> Iterator[Finding]:
    workspace = store.workspace
    paths = {*installed_files(workspace), *_texts_in_our_folders(workspace)}
    # No other check reads the text of a pack's note, and a merge here can leave markers in one.
    pack_notes = {note.path for note in store.read_only() if note.pack and not note.problem}
    checked_as_records = {outline.path for outline in store.outlines(EVERY_RECORD)} - pack_notes
    for path in sorted(paths - checked_as_records):
        with suppress(MementoError, OSError):
            yield from conflict_in(path, current_text(workspace, path) or "")


def _texts_in_our_folders(workspace: Workspace) -> Iterator[str]:
    """Markdown and run counts. Anything else there is the user's, and may hold anything."""
    beside_code = [f"{package}/memento" for package in package_folders(workspace)]
    ours = [folder for folder in beside_code if not workspace.holds(f"{folder}/config.yml")]
    for top in filter(workspace.holds, ("memento", *ours)):
        for folder, inner_folders, names in os.walk(workspace.root / top):
            inner_folders[:] = [name for name in inner_folders if not name.startswith(".")]
            prefix = Path(folder).relative_to(workspace.root).as_posix()
            yield from (
                f"{prefix}/{name}" for name in names if name.endswith((".md", *SHARED_SUFFIXES))
            )


def conflicts_in_unsealed_evidence(store: Store) -> Iterator[Finding]:
    """A conflict breaks a seal, but hand-written evidence has none. Its fences may quote one."""
    for record in store.each(Selection((Kind.EVIDENCE,), readable_only=True)):
        if record.text("digest"):
            continue
        with suppress(MementoError, OSError):
            text = store.text(record)
            for finding in conflict_in(record.path, text, record.id):
                if line := conflict_line(text, in_fences=False):
                    yield finding._replace(line=line)
                else:
                    yield finding._replace(severity=Severity.WARNING)
