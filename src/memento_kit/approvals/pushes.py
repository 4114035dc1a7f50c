"""The pushes that cannot be taken back."""

import os
import re
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from memento_kit.approvals.git_commands import GitCommand
from memento_kit.approvals.words import UNKNOWN
from memento_kit.workspace.git import (
    GitError,
    current_branch,
    default_branch,
    find_repository,
    git_line,
)

_PUSH_FLAGS_WITH_VALUE = {"-o", "--push-option", "--repo", "--receive-pack", "--exec"}
_FORCING = {"-f", "--force", "--force-with-lease", "--mirror"}
_EVERY_BRANCH = {"--all", "--branches"}
_LONG_FLAGS = (
    *("--force", "--force-with-lease", "--mirror"),
    *("--all", "--branches", "--tags", "--dry-run", "--no-dry-run"),
)
_NEW_BRANCH_FLAGS = {"-b", "-B", "-c", "-C", "--create"}


def branch_switched_to(command: GitCommand, folder: Path) -> str | None:
    """The branch that the command goes to, where `-` is the previous one. None if it stays."""
    flags = set(command.arguments)
    names = [word for word in command.arguments if word == "-" or not word.startswith("-")]
    if command.subcommand == "branch" and flags & {"-m", "-M", "--move"} and len(names) == 1:
        return names[0]
    if command.subcommand not in ("switch", "checkout") or not names:
        return None
    if flags & _NEW_BRANCH_FLAGS:
        return names[0]
    if flags & {"-t", "--track"}:
        return names[0].split("/", 1)[-1]
    restores_files = len(names) > 1 or "--" in flags or os.path.exists(folder / names[0])
    return None if restores_files else names[0]


def danger_of_push(command: GitCommand, folder: Path, branch: str | None) -> str | None:
    """What the push does, in words that follow "This". `branch` is one just switched to.

    `folder` is the command's own, or the one to judge by if that is not known.
    """
    pairs = pairwise(["", *command.arguments])
    words = [word for before, word in pairs if before not in _PUSH_FLAGS_WITH_VALUE]
    flags = _flags(words)
    remote_and_refspecs = [word for word in words if not word.startswith("-")]
    refspecs = remote_and_refspecs[1:]
    if "-h" in flags or (flags & {"-n", "--dry-run"} and "--no-dry-run" not in flags):
        return None
    if flags & _FORCING or any(refspec.startswith("+") for refspec in refspecs):
        return "is a force-push"
    if flags & _EVERY_BRANCH or ":" in refspecs:
        return "pushes to the default branch"
    if not refspecs and "--tags" in flags:
        return None
    try:
        if not _reaches_default_branch(refspecs, folder, branch):
            return None
    except GitError as error:
        return f"may push to the default branch ({error.message.removesuffix('.')})"
    return "pushes to the default branch" if command.folder else "may push to the default branch"


def _flags(words: list[str]) -> set[str]:
    """The flags one by one, with the abbreviations that git takes spelt out."""
    flags: set[str] = set()
    for word in words:
        if re.fullmatch("-[a-z46]+", word):
            flags.update(f"-{letter}" for letter in word[1:].partition("o")[0])  # -o takes a value.
        elif re.match("--.", word):
            flags.update(flag for flag in _LONG_FLAGS if flag.startswith(word.partition("=")[0]))
    return flags


def _reaches_default_branch(refspecs: list[str], folder: Path, branch: str | None) -> bool:
    targets = {re.sub("^(refs/)?heads/", "", refspec.rpartition(":")[2]) for refspec in refspecs}
    if not refspecs or targets & {"HEAD", "@"} or any(UNKNOWN in target for target in targets):
        targets.add(branch or current_branch(folder))
    if not refspecs and not branch:
        targets.add(_push_target(folder, current_branch(folder)))
    # An earlier command of the same line may be about to make the repository.
    known_default = default_branch(folder) if find_repository(folder.resolve()) else ""
    defaults = [known_default] if known_default else ["main", "master"]
    return any(fnmatchcase(default, target) for default in defaults for target in targets)


def _push_target(folder: Path, branch: str) -> str:
    """The remote's branch that a bare `git push` reaches from `branch`. Empty if none is set."""
    if not branch:
        return ""
    return git_line(folder, "for-each-ref", "--format=%(push:lstrip=3)", f"refs/heads/{branch}")
