"""The front page, the page of one control, and the form that amends it."""

from collections.abc import Mapping
from typing import NamedTuple

from memento_kit.governance.control import Control
from memento_kit.governance.register import assess
from memento_kit.governance.verdicts import Verdict, allowed_verdicts, obstacle
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.records.versions import file_version
from memento_kit.reports.control_remarks import what_remains
from memento_kit.reports.lines import Line
from memento_kit.reports.remedies import remedies
from memento_kit.reports.report import Report
from memento_kit.reports.review_evidence import review_evidence
from memento_kit.web.control_filters import read_filters
from memento_kit.web.forms import TERM_FIELDS
from memento_kit.web.pages.page import Page
from memento_kit.web.terms import control_as_shown, term_as_text, terms_as_shown
from memento_kit.workspace.clock import today


class HandEdit(NamedTuple):
    label: str
    recorded: str
    present: str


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
        "terms": _labelled_terms(judged),
        "hand_edits": _hand_edits(judged),
        "remedies": remedies(assessment),
        "remains": what_remains(store.workspace, judged) if judged.retired else "",
        "offered": allowed_verdicts(judged),
        "version": file_version(store, found),
        "also_seen": assessment.counted_against,
    }
    return Page("control.html", "/", values)


def amend(store: Store, found: Record) -> Page:
    control = Control(found)
    if error := obstacle(control, Verdict.AMEND):
        raise error
    values = {
        "record": found,
        "shown": control_as_shown(store, control),
        "hand_edits": _hand_edits(control),
    }
    return Page("amend.html", "/", values)


def _labelled_terms(control: Control) -> list[Line]:
    """None are known of a file that cannot be read."""
    if control.record.problem:
        return []
    return [Line(TERM_FIELDS[key].label, text) for key, text in terms_as_shown(control).items()]


def _hand_edits(control: Control) -> list[HandEdit]:
    present = terms_as_shown(control)
    edits = []
    for key in control.altered:
        if key == "status":
            edits.append(HandEdit("Status", control.recorded.status, control.terms.status))
        else:
            recorded = term_as_text(key, control.recorded.stored(key))
            edits.append(HandEdit(TERM_FIELDS[key].label, recorded, present[key]))
    return edits
