"""Telling git's own options from its subcommand."""

from pathlib import Path
from typing import NamedTuple

from memento_kit.approvals.paths import located

_FLAGS_WITH_VALUE = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}


class GitCommand(NamedTuple):
    folder: Path | None  # Where to ask git about the repository. None if it cannot be known.
    subcommand: str
    arguments: list[str]


def git_command(arguments: list[str], folder: Path | None = None, git_dir: str = "") -> GitCommand:
    """What `git` with these arguments does, and where. `git_dir` is the value of GIT_DIR."""
    while arguments and arguments[0].startswith("-"):
        word, *arguments = arguments
        flag, _, value = word.partition("=")
        if word in _FLAGS_WITH_VALUE and arguments:
            value, *arguments = arguments
        if flag == "-C":
            folder = located(value, folder)
        elif flag == "--git-dir":
            git_dir = value
    return GitCommand(located(git_dir, folder), arguments[0] if arguments else "", arguments[1:])
