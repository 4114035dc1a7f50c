"""When each assistant last ran a hook in this clone.

An assistant that does not trust a folder or a hook skips it without a word, so its settings cannot
show that the hooks work. Only a run can.
"""

import os
from contextlib import suppress
from datetime import UTC, datetime

from memento_kit.assistants.dialects import Gate
from memento_kit.workspace.root import Workspace


def _file_name(assistant: str, gate: str) -> str:
    return f"seen/{assistant}-{gate}"


def note_sighting(workspace: Workspace, assistant: str, gate: str) -> None:
    with suppress(OSError):
        if file := workspace.state_file(_file_name(assistant, gate), shared=True):
            file.touch()


def last_runs(workspace: Workspace, assistant: str) -> dict[Gate, datetime]:
    """The last run of each gate that has had one. A sandbox may keep its state in a second place."""
    runs: dict[Gate, datetime] = {}
    for place in workspace.state_places(shared=True):
        for gate in Gate:
            with suppress(OSError):
                seconds = os.stat(place / _file_name(assistant, gate)).st_mtime
                moment = datetime.fromtimestamp(seconds, UTC)
                runs[gate] = max(moment, runs.get(gate, moment))
    return runs
