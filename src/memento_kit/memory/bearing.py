"""Which notes bear on a file."""

import os
from collections.abc import Sequence
from contextlib import suppress

from memento_kit.memory.targets import Paths, split_target
from memento_kit.records.ids import cited_ids
from memento_kit.records.kinds import NOTE_KINDS
from memento_kit.records.record import Record
from memento_kit.records.store import STANDING, Store
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import MIB, read_bytes

REASONS = ("look_at", "cited", "area")  # The closest tie first.


def tie(note: Record, paths: Paths, folders: tuple[str, ...] = ()) -> str:
    """How a note's own keys tie it to any of `paths`, or to what is in `folders`."""
    for target in note.items("look_at"):
        path = split_target(target)[0]
        if paths.covered_by(path) or path.startswith(folders):
            return "look_at"
    in_area = note.area and (paths.covered_by(note.area) or note.area.startswith(folders))
    return "area" if in_area else ""


def bearing_on(store: Store, names: Sequence[str]) -> list[tuple[Record, str]]:
    """The standing notes for these paths, each with the reason, the closest first."""
    workspace, paths, cited = store.workspace, Paths(names), set()
    folders = tuple("" if n == "." else f"{n}/" for n in names if os.path.isdir(workspace.root / n))
    for name in names:
        with suppress(MementoError, OSError):
            if (file := workspace.path(name)).is_file():
                cited.update(cited_ids(read_bytes(file, 4 * MIB).decode(errors="replace")))
    found = []
    for note in store.each(f"kind IN {NOTE_KINDS} AND {STANDING}"):
        reason = tie(note, paths, folders)
        if reason := "cited" if note.id in cited and reason != "look_at" else reason:
            found.append((note, reason))
    found.sort(key=lambda pair: (pair[0].date, pair[0].id), reverse=True)
    return sorted(found, key=lambda pair: REASONS.index(pair[1]))
