"""Telling whether a shell line is a one-way door, or is the user's own to run.

This runs before every shell command, so what reads a line is imported only for one that may matter.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memento_kit.approvals.publishing import may_publish, publishes
from memento_kit.approvals.users_decisions import is_users_decision, may_be_users_decision
from memento_kit.approvals.word_test import WordTest
from memento_kit.workspace.git import find_repository

if TYPE_CHECKING:
    from memento_kit.approvals.shell import Command


class _Branches:
    """The branch that the earlier commands of a line have led to, in each work tree."""

    def __init__(self) -> None:
        self._current: dict[Path, str | None] = {}
        self._previous: dict[Path, str | None] = {}

    def current(self, folder: Path) -> str | None:
        """None until the line switches to another."""
        return self._current.get(_work_tree(folder))

    def switch(self, folder: Path, name: str) -> None:
        tree = _work_tree(folder)
        target = self._previous.get(tree) if name == "-" else name
        self._previous[tree], self._current[tree] = self._current.get(tree), target


def _work_tree(folder: Path) -> Path:
    repository = find_repository(folder)
    return repository.top if repository else folder


def why_it_needs_the_user(
    line: str, named_doors: Sequence[str], folder: Path, root: Path | None = None
) -> str | None:
    """The reason, in words that follow "This". None if the line can run unasked.

    The line starts in `folder`. The workspace's `root` is where the doors' paths start, and stands
    in for a folder that the line does not show. It defaults to `folder`.
    """
    test = WordTest(line)
    doors = _doors_in_question(test, named_doors)
    may_push = test.may_hold("git", "push")
    if not (doors or may_push or may_publish(test) or may_be_users_decision(test)):
        return None
    from memento_kit.approvals.shell import commands

    branches = _Branches()
    for command in commands(line, folder):
        if reason := _reason(command, doors, root or folder, branches):
            return reason
    return None


def _doors_in_question(line: WordTest, named_doors: Sequence[str]) -> list[str]:
    if not named_doors:
        return []
    from memento_kit.approvals.named_commands import may_run

    return [door for door in named_doors if may_run(line, door)]


def _reason(command: "Command", doors: list[str], root: Path, branches: _Branches) -> str | None:
    from memento_kit.approvals.named_commands import runs_command

    program, *arguments = command.words
    if program == "memento" and is_users_decision(arguments):
        return "is a decision that only the user may record"
    if "--help" in arguments:
        return None
    for door in doors:
        if runs_command(command, door, root):
            return f"runs `{door}`, a one-way door of this project"
    if publishes(command.words):
        return "publishes a package, which is a one-way door"
    if program == "git" and (danger := _follow_git(command, root, branches)):
        return f"{danger}, which is a one-way door"
    return None


def _follow_git(command: "Command", root: Path, branches: _Branches) -> str | None:
    """Note a switch of branch, or return the danger of a push."""
    from memento_kit.approvals.git_commands import git_command
    from memento_kit.approvals.pushes import branch_switched_to, danger_of_push

    git = git_command(command.words[1:], command.folder, command.environment.get("GIT_DIR", ""))
    folder = git.folder or root
    if git.subcommand == "push":
        return danger_of_push(git, folder, branches.current(folder))
    if name := branch_switched_to(git, folder):
        branches.switch(folder, name)
    return None
