"""Whether each assistant really runs the hooks that are wired for it."""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.assistants.dialects import Gate
from memento_kit.governance.gate_health import why_assistant_skips
from memento_kit.text import listed
from memento_kit.workspace.clock import stamp
from memento_kit.workspace.config import is_ci
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.sightings import last_runs

# The doors hook runs before each command, but the user may then take a while to allow that.
_LONGEST_WAIT_FOR_A_COMMAND = timedelta(minutes=30)


class HookRuns(NamedTuple):
    """The names of these members are public keys of `status --json`."""

    last_ran: str | None  # In UTC. None if no hook ever has.
    gates: dict[Gate, str | None]  # The same for each wired gate.


def hook_runs(workspace: Workspace) -> dict[str, HookRuns]:
    """For each assistant that has hooks wired."""
    found = {}
    for name in workspace.config.assistants:
        dialect, runs = ASSISTANTS[name].dialect, last_runs(workspace, name)
        if gates := [gate for gate in workspace.config.wired if dialect.triggers_of(gate)]:
            times = {gate: stamp(runs[gate]) if gate in runs else None for gate in gates}
            found[name] = HookRuns(stamp(max(runs.values())) if runs else None, times)
    return found


def switched_off(workspace: Workspace, runs: dict[str, HookRuns]) -> list[str]:
    """A line for each assistant whose files show that it skips a gate, though others may run it."""
    lines = []
    for name, one in runs.items():
        with suppress(OSError):  # The gate's control names a file that cannot be read.
            reasons = {gate: why_assistant_skips(workspace, name, gate) for gate in one.gates}
            if skipped := [gate for gate, why in reasons.items() if why]:
                label = ASSISTANTS[name].label
                lines.append(f"{label} does not run {listed(skipped)}: {reasons[skipped[0]]}.")
    return lines


def never_run(runs: dict[str, HookRuns]) -> list[str]:
    """A line for each assistant whose hooks have never run, though it may be in use here.

    A team wires more assistants than one person uses. So once some assistant has run, only those
    that are installed on this machine are named.
    """
    from shutil import which

    has_any_run = any(one.last_ran for one in runs.values())
    return [
        f"{ASSISTANTS[name].label} has never run its hooks in this clone. "
        f"{ASSISTANTS[name].trust_steps}".strip()
        for name, one in runs.items()
        if not one.last_ran and not is_ci() and (not has_any_run or which(name))
    ]


def unguarded_session(workspace: Workspace) -> list[str]:
    """A warning if an assistant started this very command, and ran no doors hook before it."""
    callers = [
        name
        for name, assistant in ASSISTANTS.items()
        if assistant.shell_variable and os.environ.get(assistant.shell_variable)
    ]
    wired = [name for name in callers if name in workspace.config.assistants]
    if not wired or Gate.DOORS not in workspace.config.wired:
        return []
    # One assistant may have started another, and then the variables of both are set.
    times = [last_runs(workspace, name).get(Gate.DOORS) for name in callers]
    if any(time and datetime.now(UTC) - time < _LONGEST_WAIT_FOR_A_COMMAND for time in times):
        return []
    return [
        f"{ASSISTANTS[name].label} ran no hook before this command, so one-way doors may be open. "
        f"Ask before you go through one, and tell the user: {ASSISTANTS[name].trust_steps}"
        for name in wired
    ]
