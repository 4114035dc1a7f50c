"""The freshness of every note, for a program that keeps running and asks again and again."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from memento_kit.freshness.judge import Freshness, follows_from_content, freshness_of, unjudged
from memento_kit.freshness.tree import FileContent, Tree
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.records.targets import split_target
from memento_kit.workspace.blind_spots import BlindSpot
from memento_kit.workspace.git import GitError, in_background
from memento_kit.workspace.root import Workspace


class _Code(NamedTuple):
    tree: Tree
    contents: dict[str, list[FileContent]]  # For each watched path.


def _read_code(workspace: Workspace, paths: Collection[str]) -> _Code:
    tree = Tree(workspace, paths)
    tree.prepare(paths)
    return _Code(tree, {path: tree.contents(path) for path in paths})


class Survey(NamedTuple):
    states: dict[str, Freshness]  # By path, for each standing note that names code.
    blind_spots: list[BlindSpot]


class RunningSurvey:
    """Looks at all watched code each time, and judges only the notes that a change could affect."""

    def __init__(self) -> None:
        self._version: object = None
        self._front_matter: dict[str, str] = {}  # Of each note that names code, by its path.
        self._watchers: dict[str, set[str]] = {}  # The paths of the notes, by the watched path.
        self._contents: dict[str, list[FileContent]] = {}
        # Each note is in one of these two. A settled state holds until the note or its code changes.
        self._settled: dict[str, Freshness] = {}
        self._unsettled: dict[str, Record] = {}

    def take(self, store: Store) -> Survey:
        """The freshness of the notes as they and their code are now."""
        workspace = store.workspace
        # Git works in other processes, so the records are looked at in the meantime.
        wait_for_code = in_background(partial(_read_code, workspace, list(self._watchers)))
        self._catch_up_with_notes(store)
        try:
            code = wait_for_code()
            if self._watchers.keys() - code.contents.keys():
                code = _read_code(workspace, self._watchers)
        except GitError:  # Judging the notes will say why.
            code = _Code(Tree(workspace, self._watchers), {})
        self._catch_up_with_code(store, code.contents)
        judged = freshness_of(workspace, list(self._unsettled.values()), code.tree)
        for path, found in judged.items():
            if code.contents and follows_from_content(self._unsettled[path], found):
                self._settled[path] = found.state
                del self._unsettled[path]
        states = self._settled | {path: found.state for path, found in judged.items()}
        return Survey(states, unjudged(judged.values()))

    def _catch_up_with_notes(self, store: Store) -> None:
        version = store.version()
        if version == self._version:
            return
        before, now = self._front_matter, store.front_matter_of_notes_watching_code()
        changed = {path for path, _ in before.items() ^ now.items()}
        notes = store.at_paths(changed & now.keys())
        for path in changed:
            self._settled.pop(path, None)
            self._unsettled.pop(path, None)
        watchers = {path: rest for path, old in self._watchers.items() if (rest := old - changed)}
        for note in notes:
            self._unsettled[note.path] = note
            for target in note.watches:
                watchers.setdefault(split_target(target).path, set()).add(note.path)
        self._version, self._front_matter, self._watchers = version, now, watchers

    def _catch_up_with_code(self, store: Store, contents: dict[str, list[FileContent]]) -> None:
        affected: set[str] = set()
        for path, watchers in self._watchers.items():
            if contents.get(path) != self._contents.get(path):
                affected |= watchers
        for note in store.at_paths(affected & self._settled.keys()):
            del self._settled[note.path]
            self._unsettled[note.path] = note
        self._contents = contents
