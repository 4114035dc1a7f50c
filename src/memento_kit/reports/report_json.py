"""The report as JSON. These keys are public."""

from typing import Any

from memento_kit.reports.control_json import control_json
from memento_kit.reports.report import Report
from memento_kit.reports.report_text import summary
from memento_kit.reports.row import Row
from memento_kit.reports.shared_json import shared_json


def _row_json(row: Row) -> dict[str, Any]:
    shown = control_json(row.assessment)
    return shown | {"project": row.project} if row.project else shown


def report_json(report: Report) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "as_of": report.as_of.isoformat(),
        "controls": [_row_json(row) for row in report.rows],
        "shared": [shared_json(shared) for shared in report.shared],
        "summary": summary(report),
        "without_evidence": report.without_evidence,
        "runs_from": report.run_sources,
        "errors": [{"path": error.path, "message": error.message} for error in report.problems],
    }
    if report.owner or report.states:
        shown["filter"] = {"owner": report.owner, "states": sorted(report.states)}
    if report.shallow:
        shown["shallow"] = True
    if report.since:
        shown["since"] = report.since.isoformat()
        shown["verdicts"] = [{"id": row.label} | entry.values for row, entry in report.verdicts]
    return shown
