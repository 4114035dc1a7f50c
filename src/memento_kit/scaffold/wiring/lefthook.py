"""memento's command in lefthook.yml. Lefthook would rename a hook that it did not write."""

import json
import re

from memento_kit.scaffold.wiring.marked import marked, with_block, without_block
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import slug
from memento_kit.workspace.yaml_read import load_value

_PARENTS = ("pre-commit", "commands")


def _block(line: str, folder: str, missing: int) -> str:
    """The command, under as many of its parent keys as the file lacks."""
    keys = (*_PARENTS[len(_PARENTS) - missing :], slug(f"memento {folder}"))
    lines = [f"{'  ' * depth}{key}:\n" for depth, key in enumerate(keys)]
    return marked("".join(lines) + f"{'  ' * len(keys)}run: {json.dumps(line)}\n", folder)


def with_command(text: str, line: str, folder: str) -> str | None:
    """None if the result would not hold the command beside all that was there."""
    ending = r":[ \t]*(?:#.*)?\r?\n"
    first_child = r"(?=(?:[ \t]*(?:#.*)?\r?\n)*( +))"
    section = re.search(rf"(?m)^pre-commit{ending}{first_child}", text)
    if not section:
        after = with_block(text, _block(line, folder, 2))
    else:
        inside = r"(?:(?:[ \t#].*)?\r?\n)*?"
        commands = re.compile(rf"{inside}{section[1]}commands{ending}{first_child}").match(
            text, section.end()
        )
        place = commands or section
        after = with_block(text, _block(line, folder, 0 if commands else 1), place.end(), place[1])
    try:
        old, new = load_value(text) or {}, load_value(after)
        del new["pre-commit"]["commands"][slug(f"memento {folder}")]
    except (MementoError, KeyError, TypeError):
        return None
    for parent, key in ((new["pre-commit"], "commands"), (new, "pre-commit")):
        if not parent[key]:
            del parent[key]
    return after if new == old else None


def without_command(text: str, line: str, folder: str) -> str:
    for missing in range(len(_PARENTS) + 1):
        text = without_block(text, _block(line, folder, missing))
    return text
