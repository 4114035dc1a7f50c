"""The front page, and the page of one control."""

from collections.abc import Mapping

from memento_kit.governance.control import Control
from memento_kit.governance.register import assess
from memento_kit.governance.verdicts import allowed_verdicts
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.records.versions import file_version
from memento_kit.reports.control_remarks import what_remains
from memento_kit.reports.report import Report
from memento_kit.reports.review_evidence import review_evidence
from memento_kit.web.control_filters import read_filters
from memento_kit.web.forms import TERM_FIELDS
from memento_kit.web.pages.page import Page
from memento_kit.workspace.clock import today


def controls(store: Store, query: Mapping[str, str]) -> Page:
    filters = read_filters(query)
    report = Report(
        today(),
        states=[filters.state],
        owner=filters.owner,
        only_without_evidence=filters.only_without_evidence,
    )
    return Page("controls.html", "/", {"report": report.add(store), "filters": filters})


def control(store: Store, found: Record) -> Page:
    assessment = assess(store, found.path, today())
    judged = assessment.control
    values = {
        "assessment": assessment,
        "body": store.body(found),
        "review_evidence": review_evidence(store, assessment),
        "terms": terms_as_shown(judged),
        "remains": what_remains(store.workspace, judged) if judged.retired else "",
        "offered": allowed_verdicts(judged),
        "version": file_version(store, found),
    }
    return Page("control.html", "/", values)


def terms_as_shown(control: Control) -> dict[str, str]:
    """What the fields of the form that amends a control hold at first."""
    return {key: control.record.text(key) for key in TERM_FIELDS}
