"""The brief, as an assistant gets it."""

from collections.abc import Mapping

from memento_kit.brief import DEFAULT_BUDGET
from memento_kit.brief.gather import gather_brief
from memento_kit.brief.relevance import Request
from memento_kit.brief.render import brief_as_text
from memento_kit.errors import MementoError
from memento_kit.memory.related_notes import typed_paths
from memento_kit.records.store import Store
from memento_kit.web.pages.page import Page
from memento_kit.workspace.clock import today


def brief(store: Store, parameters: Mapping[str, str]) -> Page:
    """A refusal is shown beside the form, so that what was typed can be corrected."""
    task, paths = parameters.get("task", "").strip(), parameters.get("paths", "").strip()
    text, refusal = "", None
    try:
        names = typed_paths(store.workspace, paths.splitlines(), store.workspace.root)
        text = brief_as_text(gather_brief(store, today(), Request(names, task)))
    except MementoError as error:
        refusal = error
    values = {
        "task": task,
        "paths": paths,
        "text": text,
        "budget": DEFAULT_BUDGET,
        "refusal": refusal,
    }
    return Page("brief.html", "/memory", values)
