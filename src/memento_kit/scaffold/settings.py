"""Writing config.yml."""

from collections.abc import Mapping
from typing import Any

from memento_kit.workspace.config import Config, read_config, read_setting
from memento_kit.workspace.text import newline_of
from memento_kit.workspace.yaml_read import load_mapping
from memento_kit.workspace.yaml_write import inline, set_keys

_HEADER = "# Settings for memento. Edit them freely, then run `memento upgrade`.\n"
_COMMENTS = {
    "rung": "1 essentials, 2 memory, 3 enforced. `memento guide ladder` says when to move.",
    "assistants": "Any of claude, codex, cursor, gemini and copilot.",
    "one_way_doors": "Commands that need your approval each time.",
    "ids": "sequential, or random for teams that add records from many clones.",
    "areas": "Labels for notes that belong to no one folder.",
    "packages": "Folder globs, such as packages/*, whose notes are filed beside their code.",
    "working_context": "shared, or branch for a pair of files on each branch.",
    "search": "words, or meaning, which needs the [meaning] extra.",
    "wire": "What rung 3 connects. `memento guide enforcement` describes each.",
    "install_from": "Where CI installs memento from, such as git+https://HOST/memento@TAG.",
}


def with_answers(config: Config, answers: Mapping[str, Any]) -> Config:
    return config._replace(**{key: read_setting(key, value) for key, value in answers.items()})


def config_text(config: Config, existing: str | None) -> str:
    """A commented new file, or the existing one with only the changed keys rewritten."""
    wanted = config._asdict()
    if existing is None:
        comments = {key: f"\n# {comment}\n" for key, comment in _COMMENTS.items()}
        lines = (
            f"{comments.get(key, '')}{key}: {inline(value)}\n" for key, value in wanted.items()
        )
        return _HEADER + "".join(lines)
    present = read_config(load_mapping(existing).values, {})._asdict()
    changes = {key: value for key, value in wanted.items() if value != present[key]}
    return set_keys(existing, changes, newline_of(existing)) if changes else existing
