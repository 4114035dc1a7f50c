"""Checks on the config, the lock and the installed text."""

from collections.abc import Iterator
from contextlib import suppress

from memento_kit.records.kinds import WORKING_CONTEXT
from memento_kit.records.store import Store
from memento_kit.reports.findings import Finding, conflict_in, from_error
from memento_kit.scaffold.blocks import find_block
from memento_kit.scaffold.changes import current_text
from memento_kit.scaffold.lock import read_lock
from memento_kit.scaffold.reconcile import is_host
from memento_kit.workspace.config import CONFIG_PATH, Config
from memento_kit.workspace.errors import MementoError, nearest
from memento_kit.workspace.yaml_read import load_mapping


def settings(store: Store) -> Iterator[Finding]:
    for key, line in load_mapping(store.workspace.read(CONFIG_PATH)).lines.items():
        if key not in Config._fields:
            message = f"{key} is not a setting, so it has no effect."
            hint = f"{nearest(key, Config._fields)}The settings are: {', '.join(Config._fields)}."
            yield Finding("unknown-setting", "warning", None, CONFIG_PATH, line, message, hint)


def installed_text(store: Store) -> Iterator[Finding]:
    root, paths = store.workspace.root, {"AGENTS.md"}
    try:
        if lock := read_lock(store.workspace):
            paths.update(lock.files)
    except MementoError as error:
        yield from_error("bad-lock", error)
    for folder in filter(store.workspace.holds, ("memento/protocols", WORKING_CONTEXT)):
        paths.update(file.relative_to(root).as_posix() for file in (root / folder).rglob("*.md"))
    for path in paths - {record.path for record in store.where("stem = 'CHARTER'")}:
        with suppress(MementoError):
            text = current_text(store.workspace, path) or ""
            yield from conflict_in(path, text)
            yield from _unpaired_markers(path, text) if is_host(path) else ()


def _unpaired_markers(path: str, text: str) -> Iterator[Finding]:
    try:
        find_block(path, text)
    except MementoError as error:
        yield from_error("broken-block", error.at(path))._replace(severity="warning")
