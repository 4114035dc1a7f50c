"""This clone's log of runs. Hooks append to it, so it loads nothing that reads a control."""

import errno
import os
from pathlib import Path
from typing import NamedTuple

from memento_kit.errors import MementoError
from memento_kit.governance.outcomes import Outcome
from memento_kit.text import one_line, shorten
from memento_kit.workspace.clock import instant, now, today
from memento_kit.workspace.root import Workspace

# Set while a drill runs, so that its staged refusals do not count as real ones.
DRILLING = "MEMENTO_DRILL"
_PASSES_SINCE = "runs/passes-since.json"


class RunSubject(NamedTuple):
    """The control and the review period that a run belongs to."""

    control_id: str
    verdict_seen: str
    mark: str


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """Unlike a glob, this raises if the folder is there and cannot be listed."""
    if not os.path.lexists(folder):
        return []
    return sorted(file for file in folder.iterdir() if file.suffix in suffixes)


def log_files(workspace: Workspace) -> list[Path]:
    # A sandbox that cannot write to .git logs in the work tree's ignored folder instead.
    folders = [place / "runs" for place in workspace.state_places(shared=True)]
    logs = [log for folder in folders for log in files_in(folder, ".log")]
    return [log for log in logs if log.is_file() and log.resolve() == log]


def _instant_for_a_pass(workspace: Workspace) -> str:
    """Passes are many, so those of one day share the instant of the first and add up to one count."""
    first, present = workspace.recall(_PASSES_SINCE, shared=True), instant(now())
    if isinstance(first, dict) and first.get("day") == str(today()):
        return min(str(first.get("at")), present)
    workspace.remember(_PASSES_SINCE, {"day": str(today()), "at": present}, shared=True)
    return present


def count_passes_afresh(workspace: Workspace) -> None:
    """Call this when a review period begins, so that later passes fall inside it."""
    workspace.remember(_PASSES_SINCE, None, shared=True)


def append_run(workspace: Workspace, subject: RunSubject, outcome: Outcome, note: str = "") -> None:
    if os.environ.get(DRILLING):
        return
    fresh = workspace.state_file(f"runs/{os.urandom(6).hex()}.log", shared=True)
    if not fresh:
        raise MementoError("There is nowhere to write the run log.", hint="Is this read-only?")
    log = next((log for log in log_files(workspace) if log.parent == fresh.parent), fresh)
    at = _instant_for_a_pass(workspace) if outcome == Outcome.PASSED else instant(now())
    key = (subject.control_id, subject.verdict_seen, f"{at}/{subject.mark}", outcome)
    line = "\t".join((*key, shorten(one_line(note), 1000)))
    # One appending write needs no lock. The leading line end fences off a line torn by a crash.
    data = f"\n{line}\n".encode(errors="replace")
    with open(log, "ab", buffering=0) as file:
        if file.write(data) < len(data):
            raise OSError(errno.ENOSPC, "There was no room to log the run", str(log))
