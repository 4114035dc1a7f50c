"""A control's terms as the text of a form's fields, and back. A list has one item a line."""

from collections.abc import Mapping
from typing import Any

from memento_kit.frontmatter.read import as_line, as_list, as_text
from memento_kit.governance.control import Control
from memento_kit.governance.terms import LIST_TERMS, rule_texts
from memento_kit.records.store import Store
from memento_kit.text import with_line_feeds
from memento_kit.web.forms import TERM_FIELDS


def term_as_text(key: str, value: Any) -> str:
    """As a browser will send it back, or it would pass for the user's change."""
    if key in LIST_TERMS:
        return "\n".join(as_list(value, commas=False))
    return with_line_feeds(as_text(value)) if TERM_FIELDS[key].rows else as_line(value)


def terms_as_shown(control: Control) -> dict[str, str]:
    """Every term. One that cannot be read is shown as it is written, so that it can be mended."""
    shown = dict.fromkeys(TERM_FIELDS, "")
    for key in shown.keys() & control.written.keys():
        value = control.written[key] if key in control.faults else control.terms.stored(key)
        shown[key] = term_as_text(key, value)
    return shown


def control_as_shown(store: Store, control: Control) -> dict[str, str]:
    """What the fields of the form that amends a control hold at first."""
    return terms_as_shown(control) | {"body": with_line_feeds(store.body(control.record))}


def typed_terms(typed: Mapping[str, str]) -> dict[str, Any]:
    """The terms among a form's fields, as the command line's flags give them."""
    return {key: _as_given(key, text) for key, text in typed.items() if key in TERM_FIELDS}


def _as_given(key: str, text: str) -> str | list[str]:
    if key == "fails_when":
        return rule_texts(text)
    return text.split("\n") if key in LIST_TERMS else text
