"""Showing that a control works: one command must be refused, and another must go through."""

import os
import subprocess
from typing import NamedTuple

from memento_kit.governance.control import Control
from memento_kit.governance.logbook import DRILLING, log_run, outcome_of
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace

HALVES = {"drill_blocks": "blocked", "drill_passes": "passed"}
_PATIENCE_SECONDS = 300


class Half(NamedTuple):
    command: str
    expected: str
    outcome: str
    exit_code: int | None  # None: it did not finish.
    output: str

    @property
    def held(self) -> bool:
        return self.outcome == self.expected


def half_missing(control: Control) -> MementoError | None:
    for key in HALVES:
        if not control.text(key):
            flag = key.replace("_", "-")
            return MementoError(
                f"{control.id} has no {key}. A drill needs both: a broken tool refuses everything.",
                hint=f"Run `memento control amend {control.id} --{flag} COMMAND --reason TEXT`.",
            )
    return None


def with_drills(store: Store) -> list[Control]:
    controls = map(Control, store.records("control"))
    return [c for c in controls if not c.retired and any(map(c.text, HALVES))]


def drill(workspace: Workspace, control: Control) -> list[Half]:
    """Runs commands that the repository's files name, so the caller must have asked the user."""
    halves = [_try(workspace, control, key) for key in HALVES]
    log_run(workspace, control, "drill-held" if all(h.held for h in halves) else "drill-failed")
    return halves


def _try(workspace: Workspace, control: Control, key: str) -> Half:
    command, expected = control.text(key), HALVES[key]
    try:
        result = subprocess.run(
            command,
            shell=True,
            cwd=workspace.root,
            env=os.environ | {DRILLING: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_PATIENCE_SECONDS,
        )
    except (subprocess.TimeoutExpired, ValueError) as error:
        return Half(command, expected, "error", None, str(error))
    outcome = outcome_of(result.returncode, control.terms["blocks_on"])
    output = result.stdout[-600:].decode(errors="replace").strip()
    return Half(command, expected, outcome, result.returncode, output)
