"""The controls that the gates of rung 3 answer to."""

from memento_kit.governance.control import Control
from memento_kit.records.store import Store


class GateControls:
    """The controls of one gate. Retiring them all stops it."""

    def __init__(self, store: Store, gate: str) -> None:
        controls = [Control(record) for record in store.controls_of_gate(gate)]
        self.in_force = [control for control in controls if not control.retired]
        self.retired = bool(controls) and not self.in_force
        self.acts = gate in store.workspace.config.wired and not self.retired
