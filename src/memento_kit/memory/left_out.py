"""The notes and the working context that a sparse checkout leaves out, and missing sources."""

import re

from memento_kit.errors import MementoError
from memento_kit.records.kinds import MEMORY, NOTE_KINDS, PACKS
from memento_kit.records.sources import unreadable_sources
from memento_kit.text import count
from memento_kit.workspace.blind_spots import BlindSpot
from memento_kit.workspace.git import GitError, outside_sparse_checkout
from memento_kit.workspace.root import Workspace

_QUESTION = "what the whole memory holds"
_NOTE_BESIDE_CODE = rf".+/memento/({'|'.join(kind.plural for kind in NOTE_KINDS)})/.*\.md"


def is_note_beside_code(path: str) -> bool:
    return bool(re.fullmatch(_NOTE_BESIDE_CODE, path)) and not path.startswith(f"{PACKS}/")


def memory_left_out(workspace: Workspace, *more_folders: str) -> list[BlindSpot]:
    """A blind spot for each source that cannot be read, and one if files are not checked out."""
    unread = [BlindSpot("what the ADRs say", error) for error in unreadable_sources(workspace)]
    return unread + _not_checked_out(workspace, more_folders)


def _not_checked_out(workspace: Workspace, more_folders: tuple[str, ...]) -> list[BlindSpot]:
    folders = tuple(f"{folder}/" for folder in (MEMORY, PACKS, *more_folders))
    # A package that is not checked out has no folder to find, so only git can name its notes.
    places = (".",) if workspace.config.packages else folders
    try:
        absent = outside_sparse_checkout(workspace.root, *places)
    except GitError as error:
        return [BlindSpot(_QUESTION, error)]
    ours = [path for path in absent if path.startswith(folders) or is_note_beside_code(path)]
    if not ours:
        return []
    cause = MementoError(
        f"the sparse checkout leaves out {count(len(ours), 'file')}, starting with {ours[0]}.",
        hint="Bring them in with `git sparse-checkout add FOLDER`.",
    )
    return [BlindSpot(_QUESTION, cause)]
