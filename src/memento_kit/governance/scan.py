"""Finding the hooks and workflows that a repository relies on, registered or not."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from memento_kit.assistants import managers
from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.governance.control import Control
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.git import hooks_folder
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import one_line, shorten
from memento_kit.workspace.yaml_read import load_value

_UNEXPECTED_SHAPE = (
    MementoError,
    OSError,
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    RecursionError,
)


class Mechanism(NamedTuple):
    kind: str
    name: str
    path: str
    part: str = ""  # Which one, where a file holds several.
    control: str | None = None

    @property
    def look_at(self) -> str:
        return f"{self.path}::{self.part}" if self.part else self.path


def _files(workspace: Workspace, folder: str, pattern: str = "*") -> list[str]:
    found = sorted((workspace.root / folder).glob(pattern)) if workspace.holds(folder) else []
    return [f"{folder}/{file.name}" for file in found if file.is_file() and file.name[0] != "."]


def _git_hooks(workspace: Workspace) -> Iterator[Mechanism]:
    place = hooks_folder(workspace.root) if workspace.repository else None
    if (
        place
        and place.inside
        and place.folder.is_dir()
        and managers.HUSKY not in place.folder.parts
    ):
        for file in sorted(place.folder.iterdir()):
            if (
                file.is_file()
                and file.suffix in ("", ".legacy", ".before-memento")
                and os.access(file, os.X_OK)
            ):
                with open(file, errors="replace", encoding="utf-8") as script:
                    start = script.read(4000)
                if not any(mark in start for mark in managers.GENERATED_MARKS):
                    yield Mechanism("git hook", file.name, f"{place.label}/{file.name}")
    for path in _files(workspace, managers.HUSKY):
        yield Mechanism("husky", path.rpartition("/")[2], path)


def _pre_commit_parts(text: str) -> list[str]:
    return [hook["id"] for repo in load_value(text)["repos"] for hook in repo["hooks"]]


def _lefthook_parts(text: str) -> list[str]:
    parts = []
    for hook, section in load_value(text).items():
        if isinstance(section, dict):
            jobs = (job.get("name") or job.get("run") or "job" for job in section.get("jobs") or ())
            names = (*(section.get("commands") or ()), *(section.get("scripts") or ()), *jobs)
            parts += [f"{hook} {name}" for name in names]
    return parts


def _assistant_parts(text: str) -> list[str]:
    def commands(entry: dict[str, Any]) -> list[str]:
        return [
            one.get("command") or one.get("bash") or one["type"]
            for one in entry.get("hooks", [entry])
        ]

    events = json.loads(text).get("hooks", {}).items() if text.strip() else ()
    entries = (
        (event, entry) for event, listed in events if isinstance(listed, list) for entry in listed
    )
    return [f"{event} {command}" for event, entry in entries for command in commands(entry)]


def _configured(workspace: Workspace) -> Iterator[Mechanism]:
    readers: list[tuple[str, str, Callable[[str], list[str]]]] = [
        *(("pre-commit", path, _pre_commit_parts) for path in managers.PRE_COMMIT),
        *(("lefthook", path, _lefthook_parts) for path in managers.LEFTHOOK),
    ]
    for assistant in ASSISTANTS.values():
        folder = assistant.hooks_file.rpartition("/")[0]
        many = assistant.layout == "copilot"
        paths = _files(workspace, folder, "*.json") if many else [assistant.hooks_file]
        readers += [(f"{assistant.label} hook", path, _assistant_parts) for path in paths]
    for kind, path, read_parts in readers:
        if workspace.holds(path):
            try:
                parts = read_parts(workspace.read(path).removeprefix("\ufeff"))
            except _UNEXPECTED_SHAPE:
                yield Mechanism(kind, "(the file could not be read in detail)", path)
                continue
            for part in dict.fromkeys(map(one_line, parts)):
                yield Mechanism(kind, part, path, shorten(part, 120))


def _workflows(workspace: Workspace) -> Iterator[Mechanism]:
    for path in (
        *_files(workspace, managers.WORKFLOWS, "*.y*ml"),
        *filter(workspace.holds, managers.OTHER_CI),
    ):
        yield Mechanism("CI workflow", path.rpartition("/")[2], path)


def _answers_for(control: Control, mechanism: Mechanism, text: str) -> bool:
    places = [place.rstrip("/") for place in control.lives_in]
    in_its_file = any(f"{mechanism.path}/".startswith(f"{place}/") for place in places)
    if not (gate := control.text("gate")):
        return in_its_file or mechanism.look_at in places or f"control run {control.id}" in text
    # A gate shares its file with the user's own hooks, and answers only for its own lines.
    if gate == "ci" or (mechanism.kind == "lefthook" and " memento" in text):
        return in_its_file
    theirs = [
        line for line in text.splitlines() if not re.match(r"\s*(#|$)|.*(memento|\$earlier)", line)
    ]
    return f"memento-hook {gate}" in text and not theirs


def scan(store: Store) -> list[Mechanism]:
    workspace = store.workspace
    controls = [
        control for control in map(Control, store.records("control")) if not control.retired
    ]
    found = (*_git_hooks(workspace), *_configured(workspace), *_workflows(workspace))

    def owner(mechanism: Mechanism) -> str | None:
        text = mechanism.name
        if not mechanism.part:
            with suppress(MementoError, OSError):
                text = workspace.read(mechanism.path)
        return next(
            (control.id for control in controls if _answers_for(control, mechanism, text)), None
        )

    return [mechanism._replace(control=owner(mechanism)) for mechanism in found]
