"""The list of notes."""

from memento_kit.freshness.running_survey import Survey
from memento_kit.memory.context import Context
from memento_kit.memory.left_out import memory_left_out
from memento_kit.records.selection import Selection
from memento_kit.records.store import Store
from memento_kit.reports.tiers import CONTEXT_TIER
from memento_kit.web.list_query import MEMORY_KINDS, SHOW_CHOICES, ListQuery
from memento_kit.web.note_list import note_list
from memento_kit.web.pages.page import Page


def memory(store: Store, query: ListQuery, survey: Survey) -> Page:
    context = Context(store.workspace)
    unknown = [*context.problems, *memory_left_out(store.workspace), *survey.blind_spots]
    listed = note_list(store, query, survey.states)
    values = {
        "unknown": list(map(str, unknown)),
        "query": query,
        "note_list": listed,
        "has_records": listed.total > 0 or store.total(Selection(MEMORY_KINDS)) > 0,
        "kinds": MEMORY_KINDS,
        "show_choices": list(SHOW_CHOICES),
        "context": context,
        "context_tier": CONTEXT_TIER,
    }
    return Page("memory.html", "/memory", values)
