"""Which notes a session should hear of first."""

from collections.abc import Iterable, Sequence

from memento_kit.memory.bearing import bearing_on, tie
from memento_kit.memory.targets import Paths
from memento_kit.records.ids import cited_ids
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.reports.mismatches import mentioned_paths
from memento_kit.search.terms import words
from memento_kit.search.words import expression, ranked

# Each tier of weights outranks all those below it put together.
_ASKED = {"look_at": 400, "cited": 300, "area": 200}
_CITED_IN_FOCUS = 80
_IN_PLAY = {"look_at": 40, "area": 8, "": 0}
_SHARED_WORDS = 20
_KIND = {"decision": 3, "fact": 3, "lesson": 2, "friction": 1, "todo": 1}


def by_relevance(
    store: Store, notes: list[Record], asked: Sequence[str], changed: Iterable[str], focus: str
) -> list[Record]:
    for_asked = {note.path: _ASKED[why] for note, why in bearing_on(store, asked)} if asked else {}
    in_play, cited = Paths([*changed, *mentioned_paths(focus)]), set(cited_ids(focus))
    prose = "\n".join(line for line in focus[:4000].split("\n") if not line.startswith("#"))
    alike = dict(ranked(store, expression(words(prose)[:24]), limit=100))
    best = max(alike.values(), default=0) or 1

    def weight(note: Record) -> tuple[float, str]:
        score = (
            for_asked.get(note.path, 0) + _CITED_IN_FOCUS * (note.id in cited) + _KIND[note.kind]
        )
        score += _IN_PLAY[tie(note, in_play)] if in_play else 0
        return score + _SHARED_WORDS * alike.get(note.path, 0) / best, note.date

    return sorted(notes, key=weight)[::-1]
