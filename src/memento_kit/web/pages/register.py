"""The form that registers a control."""

from memento_kit.governance.scan.candidates import Candidate, drafted_terms
from memento_kit.governance.scan.found_rule import FoundRule
from memento_kit.records.store import Store
from memento_kit.reports.scan import Scan
from memento_kit.web.pages.page import Page
from memento_kit.web.terms import term_as_text


def register(store: Store, place: str) -> Page:
    """The form is filled in for what the scan finds at `place`, if one is given.

    An address names only the place, so that a link cannot put terms into the form.
    """
    found = _candidate_at(store, place) if place else None
    draft = drafted_terms(found) if found else {}
    values = {
        "place": place,
        "draft": {key: term_as_text(key, value) for key, value in draft.items()},
        "rule": found if isinstance(found, FoundRule) else None,
    }
    return Page("register.html", "/", values)


def _candidate_at(store: Store, place: str) -> Candidate | None:
    return next((found for found in Scan(store).candidates() if found.look_at == place), None)
