"""What a scan found, as a register to fill in and hand to `memento import`."""

from collections.abc import Iterable
from typing import Any

from memento_kit.governance.scan.candidates import Candidate
from memento_kit.governance.terms import DEFAULT_REVIEW_EVERY
from memento_kit.importers.control_columns import SCAN_COLUMNS
from memento_kit.reports.sheets import as_sheet
from memento_kit.workspace.clock import typed_date

_TO_FILL_IN = ("title", "failure_criterion", "review_by", "owner", "broken_by", "fails_when")
COLUMNS = (*_TO_FILL_IN, "look_at", "written", "runs_in", *SCAN_COLUMNS)


def _cells(found: Candidate) -> list[Any]:
    values = found.as_json() | found.known_terms()
    values |= {
        "found_as": found.kind,
        "review_by": typed_date(DEFAULT_REVIEW_EVERY).isoformat(),
        "look_at": found.look_at,
        "broken_by": "\n".join(values.get("broken_by", ())),
    }
    return [values.get(column) for column in COLUMNS]


def scan_sheet(found: Iterable[Candidate]) -> str:
    return as_sheet(COLUMNS, map(_cells, found))
