"""Telling whether a shell command is a one-way door, or is the user's own to run."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from memento_kit.governance.shell import commands
from memento_kit.workspace.git import current_branch, default_branch, git_line

_PUBLISHING = (
    *(
        f"{tool} publish"
        for tool in ("npm", "pnpm", "yarn", "bun", "deno", "cargo", "lerna", "changeset")
    ),
    *(
        f"{tool} publish"
        for tool in ("uv", "poetry", "hatch", "flit", "pdm", "maturin", "yarn npm")
    ),
    *(
        "twine upload",
        "gem push",
        "dotnet nuget push",
        "nuget push",
        "docker push",
        "docker image push",
    ),
)
# These take their goals in any order.
_PUBLISHING_GOALS = {"mvn*": "deploy", "gradle*": "publish(?!ToMavenLocal).*", "docker": "--push"}
_USERS_OWN = (
    *("plan approve", "plan accept", "inbox approve", "inbox reject", "uninstall"),
    *("review --keep", "review --postpone", "control retire", "control amend"),
    *("upgrade --rung", "upgrade wire=*", "upgrade one?way?doors=*", "upgrade assistants=*"),
    "edit --status active*",
)
_GIT_FLAGS_WITH_VALUE = {"-C", "-c", "--git-dir", "--work-tree", "--namespace"}
_PUSH_FLAGS_WITH_VALUE = {"-o", "--push-option", "--repo", "--receive-pack", "--exec"}


def _matches(words: list[str], door: list[str]) -> bool:
    """The same program, with the door's other words among its arguments in any order."""
    arguments = {*words[1:], *(p for w in words[1:] if w[:2] == "--" for p in w.split("=", 1))}
    # `rm -rf` is also `rm -fr` and `rm -r -f`.
    letters = {
        letter for word in words[1:] if re.fullmatch("-[A-Za-z]+", word) for letter in word[1:]
    }

    def present(wanted: str) -> bool:
        bundled = re.fullmatch("-[A-Za-z]{1,3}", wanted) and set(wanted[1:]) <= letters
        return bool(bundled) or any(fnmatchcase(argument, wanted) for argument in arguments)

    return fnmatchcase(words[0], door[0]) and all(map(present, door[1:]))


def _is_subcommand(words: list[str], wanted: list[str]) -> bool:
    """Whether `wanted` leads the line, with nothing between but flags and their values."""
    for before, word in zip(["", *words], words, strict=False):
        if wanted and word == wanted[0]:
            wanted = wanted[1:]
        elif wanted and not (word.startswith("-") or before.startswith("-")):
            return False
    return not wanted


def _publishes(words: list[str]) -> bool:
    if {"-h", "--dry-run"} & set(words) or (words[0] == "cargo" and "-n" in words):
        return False
    goals = [word for before, word in pairwise(words) if before != "-pl"]
    for program, goal in _PUBLISHING_GOALS.items():
        if fnmatchcase(words[0], program) and any(re.fullmatch(goal, word) for word in goals):
            return True
    return any(_is_subcommand(words, door.split()) for door in _PUBLISHING)


def door_in(line: str, named: Sequence[str], folder: Path) -> str | None:
    """What makes this line need the user, in words that follow "This"; None if nothing does."""
    doors = {door: words for door in named for words in list(commands(door))[-1:]}
    folders = [folder]
    branches: list[str | None] = [None, None]  # The previous and the present; None is git's own.
    for words in commands(line):
        if "--help" in words:
            continue
        if found := next((door for door in doors if _matches(words, doors[door])), None):
            return f"runs `{found}`, a one-way door of this project"
        if _publishes(words):
            return "publishes a package, which is a one-way door"
        if (
            words[0] == "memento"
            and not {"-h", "--dry-run"} & set(words)
            and _is_users_own(words[1:])
        ):
            return "is a decision that only the user may record"
        if words[0] in ("cd", "pushd") and words[1:]:
            folders[len(folders) - (words[0] == "cd") :] = [
                folders[-1] / os.path.expanduser(words[-1])
            ]
        elif words[0] == "popd":
            folders = folders[:-1] or folders
        elif words[0] == "git":
            place, action, arguments = _git_parts(words[1:], folders[-1])
            if action in ("switch", "checkout") and (target := _switched_to(arguments, place)):
                branches = [branches[1], branches[0] if target == "-" else target]
            elif action == "push" and (danger := _push(arguments, place, branches[1])):
                return f"{danger}, which is a one-way door"
    return None


def _switched_to(arguments: list[str], folder: Path) -> str | None:
    """None for a checkout of files."""
    plain = [word for word in arguments if word == "-" or not word.startswith("-")]
    if plain and {"-b", "-B", "-c", "-C", "--create"} & set(arguments):
        return plain[0]
    alone = len(plain) == 1 and "--" not in arguments and not os.path.exists(folder / plain[0])
    return plain[0] if alone else None


def _is_users_own(arguments: list[str]) -> bool:
    for own in map(str.split, _USERS_OWN):
        command = [word for word in own if word.isalpha()]
        if arguments[: len(command)] == command and _matches(arguments, own):
            return True
    return False


def _git_parts(words: list[str], folder: Path) -> tuple[Path, str, list[str]]:
    while words and words[0].startswith("-"):
        if words[0] == "-C" and words[1:]:
            folder = folder / words[1]
        words = words[2 if words[0] in _GIT_FLAGS_WITH_VALUE else 1 :]
    return folder, "".join(words[:1]), words[1:]


def _push(arguments: list[str], folder: Path, branch: str | None) -> str | None:
    own = [
        w
        for before, w in zip(["", *arguments], arguments, strict=False)
        if before not in _PUSH_FLAGS_WITH_VALUE
    ]
    flags = {word.partition("=")[0] for word in own if word.startswith("--")}
    letters = "".join(word[1:] for word in own if re.fullmatch("-[a-z46]+", word))
    specs = [word for word in own if not word.startswith("-")][1:]
    if "n" in letters or "h" in letters or "--dry-run" in flags:
        return None
    if (
        "f" in letters
        or flags & {"--force", "--force-with-lease", "--mirror"}
        or any(s[:1] == "+" for s in specs)
    ):
        return "is a force-push"
    if not specs and "--tags" in flags:
        return None
    targets = {spec.rpartition(":")[2].removeprefix("refs/heads/") for spec in specs}
    if not specs or targets & {"HEAD", "@"} or any("$" in target for target in targets):
        targets.add(branch or current_branch(folder))
    if not specs and not branch:
        targets.add(git_line(folder, "rev-parse", "--abbrev-ref", "@{push}").partition("/")[2])
    trunks = {trunk} if (trunk := default_branch(folder)) else {"main", "master"}
    reached = any(fnmatchcase(trunk, target) for trunk in trunks for target in targets)
    return "pushes to the default branch" if reached or flags & {"--all", "--branches"} else None
