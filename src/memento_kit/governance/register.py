"""All of a workspace's controls, judged together."""

from datetime import date
from typing import NamedTuple

from memento_kit.governance.assessment import NEEDS_ATTENTION, Assessment
from memento_kit.governance.control import Control
from memento_kit.governance.runs import Runs, load_runs
from memento_kit.records.record import Record
from memento_kit.records.store import Store


class Register(NamedTuple):
    controls: list[Assessment]  # Worst first.
    runs: Runs

    def to_review(self, until: date | None = None) -> list[Assessment]:
        """Those that need a verdict now, or will by `until`."""

        def falls_due(one: Assessment) -> bool:
            return bool(until and one.state == "ok" and one.review_by and one.review_by <= until)

        return [one for one in self.controls if one.state in NEEDS_ATTENTION or falls_due(one)]


def _assess(store: Store, record: Record, runs: Runs, day: date) -> Assessment:
    tallies = runs.by_control.get(record.id, [])
    # Runs under a former id follow a renumbered control, unless another control still has that id.
    if (former := record.fields.get("renumbered_from")) and not store.with_id(str(former)):
        tallies = tallies + runs.by_control.get(str(former), [])
    return Assessment(Control(record), tallies, day)


def assess(store: Store, record: Record, day: date) -> Assessment:
    return _assess(store, record, load_runs(store.workspace), day)


def assess_all(store: Store, day: date, owner: str | None = None) -> Register:
    runs = load_runs(store.workspace)
    judged = [_assess(store, record, runs, day) for record in store.records("control")]
    if owner:
        # A file that cannot be read may be anyone's.
        wanted = owner.strip().casefold()
        judged = [
            a for a in judged if a.control.text("owner").casefold() == wanted or a.record.problem
        ]
    return Register(sorted(judged, key=lambda one: one.rank), runs)
