"""The hooks and the workflow of rung 3, each of which answers to a control."""

from contextlib import suppress

from memento_kit.governance.control import Control
from memento_kit.governance.logbook import log_run
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError


class Gate:
    def __init__(self, store: Store, name: str) -> None:
        self._workspace = store.workspace
        records = store.where("""kind = 'control' AND instr(front, '"gate"')""")
        controls = [Control(record) for record in records if record.text("gate") == name]
        self.in_force = [control for control in controls if not control.retired]
        self.retired = bool(controls) and not self.in_force
        self.acts = name in store.workspace.config.wired and not self.retired

    def log(self, outcome: str) -> None:
        with suppress(MementoError, OSError):  # A decision stands whether or not it can be logged.
            for control in self.in_force[-1:]:
                log_run(self._workspace, control, outcome)
