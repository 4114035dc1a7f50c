"""Whether the code under a note has moved since the note was verified."""

import math
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from memento_kit.memory.fingerprints import (
    MISSING,
    UNPARSED,
    definition_digest,
    files_digest,
    watch_fields,
)
from memento_kit.memory.notes import not_removed
from memento_kit.memory.recent import commit_ages
from memento_kit.memory.targets import Paths, split_target
from memento_kit.memory.tree import Tree
from memento_kit.records.kinds import NOTE_KINDS
from memento_kit.records.record import Record
from memento_kit.records.store import STANDING, Store
from memento_kit.workspace.clock import today
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.git import staged_paths
from memento_kit.workspace.root import Workspace

WORST_FIRST = ("gone", "stale", "unverified", "fresh")
MOVED = ("gone", "stale")
_PARSED = "cache/definitions.json"
_MOST_REMEMBERED = 20_000


class Freshness(NamedTuple):
    state: str
    targets: dict[str, str]


def watching(store: Store) -> Iterator[Record]:
    """The standing notes that name some code."""
    names_code = """instr(front, '"look_at"')"""
    found = store.each(f"kind IN {NOTE_KINDS} AND {STANDING} AND {names_code}")
    return (note for note in found if note.watches)


def survey(store: Store) -> Iterator[tuple[Record, Freshness]]:
    """Every such note with its freshness, a few at a time to keep a huge workspace out of memory."""
    judge, notes = _Judge(Tree(store.workspace), math.inf), watching(store)
    while batch := list(islice(notes, 2000)):
        yield from zip(batch, judge.notes(batch), strict=True)
    judge.save()


def freshness_of(
    workspace: Workspace,
    notes: Sequence[Record],
    tree: Tree | None = None,
    seconds: float = math.inf,
) -> dict[str, Freshness]:
    """By path. Definitions that cannot be parsed within `seconds` are left unverified."""
    targets = {target for note in notes for target in note.watches}
    judge = _Judge(tree or Tree(workspace, targets), seconds)
    found = dict(zip((note.path for note in notes), judge.notes(notes), strict=True))
    judge.save()
    return found


class _Judge:
    def __init__(self, tree: Tree, seconds: float) -> None:
        self.tree, self._workspace, self._seconds = tree, tree.workspace, seconds
        self._has_parsed = False
        self._digests: dict[str, str] = {}

    def notes(self, notes: Sequence[Record]) -> list[Freshness]:
        if notes and self.tree.dirty:
            self.tree.prepare(
                {split_target(target)[0] for note in notes for target in note.watches}
            )
        return list(map(self._note, notes))

    def _note(self, note: Record) -> Freshness:
        targets = {
            target: self._target(note, target, stored) for target, stored in note.watches.items()
        }
        return Freshness(
            min(targets.values(), key=WORST_FIRST.index, default="unverified"), targets
        )

    def _target(self, note: Record, target: str, stored: str) -> str:
        path, name = split_target(target)
        if not (contents := self.tree.contents(path)):
            return "gone"
        if path not in self._digests:
            self._digests[path] = files_digest(contents)
        whole, _, part = stored.partition(" ")
        if whole == self._digests[path]:
            return "fresh"
        now = self._definition(path, contents[0][1], name) if name else ""
        if now == MISSING:
            return "gone"
        if not stored.startswith("sha256-v1:"):
            return self._by_history(note, path)
        if now == UNPARSED:
            return "unverified"
        return "fresh" if name and now == part else "stale"

    @cached_property
    def _parsed(self) -> dict[str, str]:
        known = self._workspace.recall(_PARSED)
        return known if isinstance(known, dict) else {}

    def _definition(self, path: str, blob: str, name: str) -> str:
        key = f"{blob}{path[-3:]}:{name}"
        if key not in self._parsed and self._seconds > 0:
            start = time.perf_counter()
            self._parsed[key] = definition_digest(self._workspace, path, name)
            self._has_parsed = True
            self._seconds -= time.perf_counter() - start
        return self._parsed.get(key, UNPARSED)

    def save(self) -> None:
        if self._has_parsed:
            self._workspace.remember(_PARSED, dict(list(self._parsed.items())[-_MOST_REMEMBERED:]))

    @cached_property
    def _history(self) -> tuple[dict[str, int], Paths, Paths]:
        ages = commit_ages(self._workspace)
        return ages, Paths(ages), Paths([*self.tree.dirty, *staged_paths(self._workspace.root)])

    @cached_property
    def _notes(self) -> Tree:
        return Tree(self._workspace, self.tree.own_folders)

    def _by_history(self, note: Record, path: str) -> str:
        if not self._notes.tracks(note.path):
            return "unverified"
        ages, committed, uncommitted = self._history
        if uncommitted.covered_by(note.path):
            return "unverified"
        if self.tree.matches(path, uncommitted):
            return "stale"
        code = min((ages[name] for name in self.tree.matches(path, committed)), default=math.inf)
        written = ages.get(note.path, math.inf)
        if code < written:
            return "stale"
        return "fresh" if written < math.inf and self.tree.paths.covered_by(path) else "unverified"


def verify(store: Store, names: Sequence[str]) -> list[Record]:
    """Record that these notes hold for the code as it is now."""
    with store.writing():
        notes, edits = [not_removed(store.get(name, *NOTE_KINDS)) for name in names], []
        tree = Tree(store.workspace, [t for note in notes for t in note.items("look_at")])
        for note in notes:
            targets = note.items("look_at")
            fields = watch_fields(store.workspace, targets, tree=tree) | {"verified": str(today())}
            if lost := [
                target for target in targets if target not in (fields["fingerprints"] or {})
            ]:
                raise MementoError(
                    f"{note.id} depends on {', '.join(lost)}, which is gone or cannot be parsed.",
                    hint=f"Point it at the right place: `memento edit {note.id} --look-at PATH`.",
                )
            edits.append((note.path, store.document(note).with_fields(fields)))
        return [store.save(path, document) for path, document in edits]
