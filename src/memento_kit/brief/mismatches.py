"""Where the working context disagrees with the files and with git."""

import posixpath
import re
from collections.abc import Iterator

from memento_kit.freshness.commit_ages import commit_ages
from memento_kit.freshness.globs import Paths
from memento_kit.memory.context import Commits, Context
from memento_kit.memory.left_out import memory_left_out
from memento_kit.mentions import mentioned_paths
from memento_kit.records.ids import ids_cited_in
from memento_kit.records.kinds import MEMORY
from memento_kit.records.store import Store
from memento_kit.text import count
from memento_kit.workspace.blind_spots import BlindSpot
from memento_kit.workspace.git import GitError, git
from memento_kit.workspace.root import Workspace

_FILE_IN_FOLDER = r"(?!\w[\w-]*\.\w+/)(?:[\w.-]+/)+[\w.-]*\.[a-z]\w{0,5}"
_MOST_MENTIONS = 200


def mismatches(store: Store, context: Context, commits: Commits) -> Iterator[str]:
    written, focus = context.written(), context.paths[0]
    left_out = memory_left_out(store.workspace)
    yield from map(str, [*context.problems, *left_out])
    expected = store.workspace.config.rung > 1 or focus in context.texts
    if expected and focus not in written and not context.problems and not left_out:
        yield f"The focus was never filled in: ask the user, then write {focus}."
    if not written:
        return
    text = "\n".join(written.values())
    yield from _against_git(context, commits, text)
    for record_id in ids_cited_in(store.workspace, text)[:_MOST_MENTIONS]:
        for record in store.with_id(record_id)[:1]:
            # A line that itself says "T-003 is done" is not out of date.
            lines = (line.lower() for line in text.split("\n") if record_id in line)
            says_so = all(record.status in line or "closed" in line for line in lines)
            if not record.standing and not says_so:
                yield f"The working context cites {record.id}, which is {record.status_and_successor}."


def _against_git(context: Context, commits: Commits, text: str) -> Iterator[str]:
    if commits.number:
        many = count(commits.number, "commit")
        if commits.hindrance:
            many = f"at least {many}"
        yield f"The working context is behind: {many} since it last changed. See `git log`."
    elif commits.hindrance:
        yield str(BlindSpot("whether the working context is behind", commits.hindrance))
    try:
        if gone := _gone_paths(context, text):
            yield f"The working context names paths that are gone: {', '.join(gone)}."
    except GitError as error:
        yield str(BlindSpot("whether the working context names paths that are gone", error))


def _gone_paths(context: Context, text: str) -> list[str]:
    workspace = context.workspace
    homes = (".", "memento", MEMORY, posixpath.dirname(context.paths[0]))
    missing = [
        path
        for path in mentioned_paths(text)
        if not any(workspace.holds(f"{home}/{path}") for home in homes)
    ]
    missing = _ending_no_file(workspace, missing, "--cached")
    # "and/or" and "Node.js" look like paths too, so the doubtful ones must once have been in git.
    doubtful = [path for path in missing if not re.fullmatch(_FILE_IN_FOLDER, path)]
    former = Paths(commit_ages(workspace) if doubtful else ())
    gone = [path for path in missing if path not in doubtful or former.covered_by(path)]
    # Last, since git must look through every folder for these.
    return _ending_no_file(workspace, gone, "--others", "--exclude-standard")


def _ending_no_file(workspace: Workspace, paths: list[str], *listing: str) -> list[str]:
    """Those of `paths` that are not a short way to name a file that git lists, as `cart.py` may be."""
    if not paths or not workspace.repository:
        return paths
    command = ("--no-literal-pathspecs", "ls-files", "-z", *listing)
    names = git(workspace.root, *command, "--", *(f"*/{path}" for path in paths)).split("\0")
    return [
        path
        for path in paths
        if not any(name.endswith(f"/{path}") and workspace.holds(name) for name in names)
    ]
