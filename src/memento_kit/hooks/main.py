"""memento-hook GATE ASSISTANT | commit [FOLDER] | wired GATE

An assistant takes some exit codes as a denial, so there is no argument parser here, decisions go
out as JSON, and any trouble ends in "no opinion".
"""

import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memento_kit.governance.gates import Gate
from memento_kit.hooks.handlers import HANDLERS
from memento_kit.hooks.payload import Payload
from memento_kit.hooks.replies import NO_OPINION, Reply
from memento_kit.records.store import Store
from memento_kit.workspace.root import find_root, open_workspace
from memento_kit.workspace.text import printable

# Python exits 1 when it cannot even start, so only this code stops a commit.
COMMIT_REFUSED = 3
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")


def main() -> None:
    gc.disable()
    name, subject = [*sys.argv[1:], "", ""][:2]
    reply, code = NO_OPINION, 0
    try:
        if name == "commit":
            code = _commit(Path(subject))
        elif name == "wired":
            code = int(not Gate(Store(open_workspace(), controls_only=True), subject).acts)
        elif name in HANDLERS:
            reply = _answer(name, subject)
        else:
            print(f"usage: {__doc__.splitlines()[0]}", file=sys.stderr)
    except Exception as error:
        print(printable(f"memento-hook {name} did nothing: {error}"), file=sys.stderr)
    if name not in ("commit", "wired"):
        print(json.dumps(reply))
    gc.freeze()
    sys.exit(code)


@contextmanager
def _crashes_logged(gate: Gate) -> Iterator[None]:
    try:
        yield
    except Exception:
        gate.log("error")
        raise


def _answer(name: str, assistant: str) -> Reply:
    payload = Payload(json.loads(sys.stdin.buffer.read()), assistant)
    # A session may have wandered out of the project that wired this hook.
    starts = (
        payload.folder,
        *(Path(os.environ.get(variable, "")) for variable in _PROJECT_VARIABLES),
    )
    if not (root := next(filter(None, map(find_root, starts)), None)):
        return NO_OPINION
    workspace = open_workspace(root)
    has_own_hook = payload.sender != assistant and payload.sender in workspace.config.assistants
    gate = Gate(Store(workspace, controls_only=True), name)
    if has_own_hook or not gate.acts:
        return NO_OPINION
    with _crashes_logged(gate):
        reply, outcome = HANDLERS[name](workspace, payload)
    if outcome:
        gate.log(outcome)
    return reply


def _commit(folder: Path) -> int:
    if not find_root(folder):  # Hooks are shared by all branches, and this one has no memento.
        return 0
    workspace = open_workspace(folder)
    gate = Gate(Store(workspace, controls_only=True), "commit")
    if not gate.acts:
        return 0
    with _crashes_logged(gate):
        from memento_kit.reports.staged import check_staged

        errors = [finding for finding in check_staged(workspace) if finding.severity == "error"]
    gate.log("blocked" if errors else "passed")
    for finding in errors:
        print(printable(f"{finding}\n  {finding.hint}"), file=sys.stderr)
    if errors:
        print("memento: `memento check --staged` refused this commit.", file=sys.stderr)
    return COMMIT_REFUSED if errors else 0
