"""Finding the files of ours that git ignores, and that no other clone will therefore get."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memento_kit.checks.findings import Finding, Severity, from_error, warning_in
from memento_kit.checks.our_files import installed_files
from memento_kit.governance.runs import SHARED_RUNS
from memento_kit.memory.inbox import INBOX
from memento_kit.records.kinds import MANUAL_TODO, Kind
from memento_kit.records.pack_notes import pack_note_folders
from memento_kit.records.scan import record_folders
from memento_kit.records.store import Store
from memento_kit.scaffold.lock import LOCK_PATH
from memento_kit.workspace.config import CONFIG_PATH
from memento_kit.workspace.git import YES_OR_NO, GitError, git, git_paths
from memento_kit.workspace.root import Workspace

# Git judges files, so each folder that we will write to is asked about by a name that stands for them.
_FILES_TO_COME = (
    f"{SHARED_RUNS}/*.tsv",
    f"{INBOX}/*.md",
    *dict.fromkeys(f"{kind.traits.folder}/*.md" for kind in Kind),
)
_FIELDS_OF_A_MATCH = 4


class _Rule(NamedTuple):
    file: str  # From the top of the repository, unless it lies outside.
    line: int
    pattern: str


def ignored_files(store: Store) -> Iterator[Finding]:
    """One warning for each ignore rule that hides something of ours."""
    workspace = store.workspace
    if not workspace.repository:
        return
    try:
        hidden = _hidden_by_rule(workspace, _candidates(store))
    except GitError as error:
        unknown = error.prefixed("Cannot tell whether git ignores our files").at(CONFIG_PATH)
        yield from_error("could-not-look", unknown, severity=Severity.WARNING)
        return
    for rule, paths in hidden.items():
        more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        message = f"The rule `{rule.pattern}` makes git ignore {paths[0]}{more}."
        hint = "No other clone gets what git ignores. Narrow the rule, or add a `!` line below it."
        yield warning_in(_shown(workspace, rule.file), rule.line, "ignored-file", message, hint)


def _candidates(store: Store) -> list[str]:
    """What we wrote or will write, without the records that git is known to see."""
    workspace = store.workspace
    written = {CONFIG_PATH, LOCK_PATH, MANUAL_TODO, *installed_files(workspace)}
    only_ignored = ("--others", "--ignored", "--exclude-standard")
    folders = [*record_folders(workspace), *pack_note_folders(workspace)]
    ignored = git_paths(workspace.root, "ls-files", *only_ignored, "--", *folders)
    written.update(record.path for record in store.at_paths(ignored))
    return [*sorted(filter(workspace.holds, written)), *_FILES_TO_COME]


def _hidden_by_rule(workspace: Workspace, paths: list[str]) -> dict[_Rule, list[str]]:
    top = workspace.boundary
    # Git refuses a path that leads through a link.
    real = {Path(os.path.realpath(workspace.root / path)): path for path in paths}
    asked = {
        file.relative_to(top).as_posix(): path
        for file, path in real.items()
        if file.is_relative_to(top)
    }
    # Tracked files are looked up apart, since `check-ignore` would take our names for patterns.
    tracked = set(git_paths(top, "ls-files", "--", *asked))
    command = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-v", "-z", "--stdin")
    names = "".join(f"./{name}\0" for name in asked if name not in tracked)
    fields = git(top, *command, stdin=names, ok=YES_OR_NO).split("\0")[:-1]
    hidden = defaultdict(list)
    for start in range(0, len(fields), _FIELDS_OF_A_MATCH):
        file, line, pattern, name = fields[start : start + _FIELDS_OF_A_MATCH]
        if not pattern.startswith("!"):
            hidden[_Rule(file, int(line), pattern)].append(asked[name.removeprefix("./")])
    return hidden


def _shown(workspace: Workspace, file: str) -> str:
    if os.path.isabs(file):
        return file
    return Path(os.path.relpath(workspace.boundary / file, workspace.root)).as_posix()
