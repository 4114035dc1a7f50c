"""What an id looks like, and how the next one is chosen."""

import re
from collections.abc import Iterable
from contextlib import suppress

from memento_kit.adrs.names import cited_adr_ids
from memento_kit.records.kinds import ID_LETTERS, Kind
from memento_kit.records.pack_notes import cited_pack_ids, packs_with_folders, possible_pack_ids
from memento_kit.records.scan import record_folders
from memento_kit.workspace.git import GitError, git, head_commit
from memento_kit.workspace.root import Workspace

# A random id starts with a digit, which keeps T-shirt and K-means from reading as citations.
_TAIL = r"(?:[0-9]{3,9}|[0-9][a-z0-9]{4})"
CITATION = rf"(?<![A-Za-z0-9_-])[{ID_LETTERS}]-{_TAIL}(?![A-Za-z0-9_])"
_AS_TYPED = (
    rf"(?ia)(?P<letter>[{ID_LETTERS}])-(?:(?P<number>\d{{1,9}})|(?P<random>\d[a-z0-9]{{4}}))"
)
_HISTORY_SEEN = "ids/history-seen.json"
_LETTERS = "abcdefghjkmnpqrstvwxyz"


def normal_id(text: str) -> str:
    """`d-18` as `D-018`. Anything that is not shaped like our ids is left alone."""
    text = text.strip()
    match = re.fullmatch(_AS_TYPED, text)
    if not match:
        return text
    tail = f"{int(match['number']):03}" if match["number"] else match["random"].lower()
    return f"{match['letter'].upper()}-{tail}"


def is_id(text: str) -> bool:
    return bool(re.fullmatch(CITATION, text))


def cited_ids(text: str) -> list[str]:
    """Our ids, and then those of ADRs."""
    return [*dict.fromkeys(map(normal_id, re.findall(CITATION, text))), *cited_adr_ids(text)]


def ids_cited_in(workspace: Workspace, text: str) -> list[str]:
    """As `cited_ids`, and then the notes of the packs that this workspace has."""
    return [*cited_ids(text), *cited_pack_ids(text, packs_with_folders(workspace))]


def ids_to_cache(text: str, pack: str = "") -> list[str]:
    """What a record may cite. In the note of a `pack`, an id like ours is another project's.

    All that looks like `PACK/NAME` is kept, so that no file is read again when a pack arrives.
    """
    return [*([] if pack else cited_ids(text)), *possible_pack_ids(text)]


def issue_ids(workspace: Workspace, kind: Kind, taken: Iterable[str], how_many: int) -> list[str]:
    """New ids for `kind`. The caller holds the workspace's lock."""
    prefix = kind.traits.prefix + "-"
    tails = {known.removeprefix(prefix) for known in taken if known.startswith(prefix)}
    if workspace.config.ids == "random":
        return [prefix + tail for tail in _random_tails(tails, how_many)]
    numbers = [int(tail) for tail in tails if tail.isdecimal() and len(tail) < 10]
    _mark_ids_in_history(workspace)
    highest = max([*numbers, _highest_issued(workspace, kind)])
    _raise_mark(workspace, kind, highest + how_many)
    return [f"{prefix}{highest + step:03}" for step in range(1, how_many + 1)]


def _highest_issued(workspace: Workspace, kind: Kind) -> int:
    """The mark is shared by the clone's branches and worktrees, which cannot see each other's files."""
    mark = workspace.recall(f"ids/{kind}.json", shared=True)
    return mark if isinstance(mark, int) else 0


def _raise_mark(workspace: Workspace, kind: Kind, number: int) -> None:
    if number > _highest_issued(workspace, kind):
        workspace.remember(f"ids/{kind}.json", number, shared=True)


def _mark_ids_in_history(workspace: Workspace) -> None:
    """Raise the marks past every record that was ever committed, since a deleted one may be cited."""
    if not workspace.repository:
        return
    seen = workspace.recall(_HISTORY_SEEN, shared=True)
    unseen = [f"^{seen}"] if isinstance(seen, str) and seen.isalnum() else []
    walk = ("log", "--full-history", "--ignore-missing", "--no-renames", "--name-only", "-z")
    with suppress(GitError):  # The files and the marks must then do.
        head = head_commit(workspace.root)
        if not head or head == seen:
            return
        folders = record_folders(workspace)
        paths = git(workspace.root, *walk, "--format=", head, *unseen, "--", *folders)
        for kind in Kind:
            numbers = re.findall(rf"/{kind.traits.prefix}-(\d{{3,9}})(?:-[^/\0]*)?\.md\0", paths)
            _raise_mark(workspace, kind, max(map(int, numbers), default=0))
        if not workspace.repository.is_shallow:
            workspace.remember(_HISTORY_SEEN, head, shared=True)


def _random_tails(taken: set[str], how_many: int) -> set[str]:
    from secrets import choice

    tails: set[str] = set()
    while len(tails) < how_many:
        tail = choice("0123456789") + "".join(choice(_LETTERS + "0123456789") for _ in range(4))
        if not tail.isdecimal() and tail not in taken:
            tails.add(tail)
    return tails
