"""The controls that the gates of rung 3 answer to."""

from contextlib import suppress

from memento_kit.errors import MementoError
from memento_kit.governance.control import Control
from memento_kit.governance.logbook import log_run
from memento_kit.governance.outcomes import Outcome
from memento_kit.records.store import Store


class GateControls:
    """The controls of one gate. Retiring them all stops it."""

    def __init__(self, store: Store, gate: str) -> None:
        self._workspace = store.workspace
        controls = [Control(record) for record in store.controls_of_gate(gate)]
        self.in_force = [control for control in controls if not control.retired]
        self.retired = bool(controls) and not self.in_force
        self.acts = gate in store.workspace.config.wired and not self.retired

    def log(self, outcome: Outcome) -> None:
        """Log a run for the newest control. A decision stands whether or not that succeeds."""
        if self.in_force:
            with suppress(MementoError, OSError):
                log_run(self._workspace, self.in_force[-1], outcome)
