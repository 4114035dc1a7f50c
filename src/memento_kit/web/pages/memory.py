"""The list of notes."""

from collections import Counter

from memento_kit.freshness.judge import NoteFreshness, unjudged
from memento_kit.memory.context import Context
from memento_kit.memory.left_out import memory_left_out
from memento_kit.records.store import Store
from memento_kit.reports.tiers import tier_counts
from memento_kit.web.note_list import MEMORY_KINDS, SHOW_CHOICES, ListQuery, note_list
from memento_kit.web.pages.page import Page


def memory(store: Store, query: ListQuery, judged: dict[str, NoteFreshness]) -> Page:
    context, standing = Context(store.workspace), store.standing_counts()
    freshness = {path: found.state for path, found in judged.items()}
    unknown = [*context.problems, *memory_left_out(store.workspace), *unjudged(judged.values())]
    values = {
        "unknown": list(map(str, unknown)),
        "query": query,
        "note_list": note_list(store, query, freshness),
        "standing_count": sum(standing[kind] for kind in MEMORY_KINDS),
        "freshness_counts": Counter(freshness.values()),
        "tier_counts": tier_counts(context, standing),
        "kinds": MEMORY_KINDS,
        "show_choices": list(SHOW_CHOICES),
        "context": context,
    }
    return Page("memory.html", "/memory", values)
