"""The report as CSV that Excel opens, and that `memento import` reads back."""

import csv
import io

from memento_kit.governance.terms import TERMS
from memento_kit.reports.report import Report, Row
from memento_kit.workspace.text import inert, printable
from memento_kit.workspace.yaml_read import as_text

_LEADING = (
    "id",
    "title",
    "state",
    "flags",
    "review_by",
    "days_overdue",
    "owner",
    "failure_criterion",
)
_TRAILING = ("date", "postponed", "runs", "passed", "blocked", "error", "retired_on", "reason")
COLUMNS = tuple(
    dict.fromkeys((*_LEADING, *TERMS, *_TRAILING, "lesson", "replaced_by", "body", "project"))
)


def _cells(row: Row) -> list[str]:
    one = row.control
    values = one.as_json()
    values |= values["runs"] | {"runs": values["runs"]["total"], "project": row.project}
    values |= {
        "body": row.store.body(one.record),
        "status": "retired" if one.control.retired else "active",
    }
    values["look_at"] = "\n".join(one.control.lives_in)
    texts = (str(v) if isinstance(v := values.get(key), int) else as_text(v) for key in COLUMNS)
    return [inert(printable(text)) for text in texts]


def render(report: Report) -> str:
    sheet = io.StringIO()
    csv.writer(sheet).writerows([COLUMNS, *map(_cells, report.rows)])
    return "\ufeff" + sheet.getvalue()  # Without the mark, Excel does not read UTF-8.
