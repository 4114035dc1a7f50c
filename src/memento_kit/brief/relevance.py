"""Which notes a session should hear of, and why."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from memento_kit.memory.context import answers_in
from memento_kit.memory.lineage import standing_at
from memento_kit.memory.related_notes import NoteFinder, RelatedNote, Relation
from memento_kit.mentions import mentioned_paths
from memento_kit.records.ids import ids_cited_in
from memento_kit.records.index import index_line
from memento_kit.records.kinds import CHARTER, NOTE_KINDS
from memento_kit.records.record import Record, readable_date
from memento_kit.records.selection import STANDING_NOTES, Selection
from memento_kit.records.store import Store
from memento_kit.search.matches import ASKED_FOR, UNASKED, clearing, word_scores
from memento_kit.search.terms import words
from memento_kit.text import shorten

_SMALL_INDEX = 1500  # Characters. A memory this small costs less to read than to search.
_SHORTEST_INDEX_LINE = 8
_MOST_CITED = 40
_MOST_FOR_TASK = 10
_MOST_LONG_SHOTS = 6
_MOST_WEIGHED = 60
_MOST_FOR_FOCUS = 4
_MOST_FOR_FILES = 12
_MOST_LOOSELY_TIED = 3
_LOOSE = (Relation.AREA, Relation.COMMITTED_WITH)
_TIE_WORDS = {
    Relation.LOOK_AT: "watches",
    Relation.CITED: "cited in",
    Relation.MENTIONS: "mentions",
    Relation.AREA: "in the area of",
    Relation.COMMITTED_WITH: "committed with",
}


class Request(NamedTuple):
    paths: Sequence[str] = ()
    task: str = ""
    everything: bool = False  # Fill the budget, also with notes that have no reason to be there.


class Choice(NamedTuple):
    note: Record
    because: str = ""
    is_for_the_job: bool = False  # Pinned, or found by the task or the paths that were asked for.
    is_long_shot: bool = False  # Its title is enough.


class Chooser:
    def __init__(self, store: Store, request: Request, focus: str) -> None:
        self._store, self._request = store, request
        self._focus = "\n".join(line for line in focus.split("\n") if not line.startswith("#"))
        self._cited = ids_cited_in(store.workspace, focus)
        self._finder = NoteFinder(store, may_walk=False)
        # Closed notes are searched too, since the words may fit one whose successor stands.
        self._scores = word_scores(store, request.task or self._focus, Selection(NOTE_KINDS))

    @cached_property
    def _blank_charter(self) -> set[str]:
        charters = self._store.at_paths([CHARTER])
        return {
            charter.path
            for charter in charters
            if charter.standing and not answers_in(self._store.body(charter))
        }

    @cached_property
    def total(self) -> int:
        """How many notes there are to choose from."""
        return self._store.total(STANDING_NOTES) - len(self._blank_charter)

    def choose(self, uncommitted: Sequence[str], committed: Sequence[str]) -> list[Choice]:
        """The most relevant first. `committed` changed since the working context did."""
        chosen: dict[str, Choice] = {}
        for choice in self._candidates(uncommitted, committed):
            note = choice.note
            if note.standing and note.kind in NOTE_KINDS and note.path not in self._blank_charter:
                chosen.setdefault(note.path, choice)
        return list(chosen.values())

    def _candidates(self, uncommitted: Sequence[str], committed: Sequence[str]) -> Iterator[Choice]:
        store, request = self._store, self._request
        for_the_job = [
            *(Choice(note, "pinned") for note in store.pinned_notes()),
            *self._for_files(self._finder.related(request.paths)),
            *self._cited_in("the task", ids_cited_in(store.workspace, request.task)),
            *self._for_files(self._finder.related(mentioned_paths(request.task))),
            *(self._for_task() if request.task else ()),
        ]
        yield from (choice._replace(is_for_the_job=True) for choice in for_the_job)
        yield from self._cited_in("the working context", self._cited)
        in_play = [*uncommitted, *mentioned_paths(self._focus)]
        yield from self._for_files(
            self._finder.related(in_play, read_files=False),
            self._finder.related(committed, read_files=False),
        )
        if not request.task:
            matching = standing_at(store, clearing(store, self._scores, UNASKED))
            for note in islice(matching, _MOST_FOR_FOCUS):
                yield Choice(note, "matches the focus")
        yield from (Choice(note, "the charter") for note in store.at_paths([CHARTER]))
        if request.everything or self._is_small():
            yield from map(Choice, sorted(store.standing_notes(), key=self._weight, reverse=True))

    def _weight(self, note: Record) -> tuple[float, int, str]:
        return self._scores.get(note.path, 0), note.kind.traits.weight, readable_date(note.date)

    def _is_small(self) -> bool:
        if self.total * _SHORTEST_INDEX_LINE >= _SMALL_INDEX:
            return False
        notes = [one for one in self._store.standing_notes() if one.path not in self._blank_charter]
        return sum(len(index_line(note)) + 1 for note in notes) < _SMALL_INDEX

    def _cited_in(self, where: str, ids: list[str]) -> Iterator[Choice]:
        for record_id in ids[:_MOST_CITED]:
            for note in self._store.with_id(record_id):
                yield Choice(note, f"cited in {where}")

    def _for_files(self, *groups: list[RelatedNote]) -> Iterator[Choice]:
        """Where a file has many notes, those that share words with the job come first."""
        related: dict[str, RelatedNote] = {}
        for group in groups:
            for one in sorted(group, key=self._closeness):
                related.setdefault(one.note.path, one)
        close = [one for one in related.values() if one.because not in _LOOSE]
        loose = [one for one in related.values() if one.because in _LOOSE]
        if not self._request.everything:
            close, loose = close[:_MOST_FOR_FILES], loose[:_MOST_LOOSELY_TIED]
        for note, because, place in (*close, *loose):
            yield Choice(note, f"{_TIE_WORDS[because]} {shorten(place, 60)}")

    def _closeness(self, related: RelatedNote) -> tuple[int, float]:
        return list(Relation).index(related.because), -self._scores.get(related.note.path, 0)

    def _for_task(self) -> Iterator[Choice]:
        paths = clearing(self._store, self._scores, ASKED_FOR)
        if self._store.workspace.config.search == "meaning":
            from memento_kit.search.meaning import mixed

            paths = list(mixed(self._store, self._request.task, self._scores, STANDING_NOTES, iter))
        matching = islice(standing_at(self._store, paths), _MOST_FOR_TASK + _MOST_LONG_SHOTS)
        told = set()
        for rank, note in enumerate(matching):
            yield Choice(note, "matches the task", is_long_shot=rank >= _MOST_FOR_TASK)
            told.add(note.path)
        untold = (one for one in self._watching_what_the_task_names() if one.note.path not in told)
        yield from islice(untold, _MOST_LOOSELY_TIED)

    def _watching_what_the_task_names(self) -> Iterator[Choice]:
        """A task about the audit log is likely to touch audit/events.py, whatever its notes say."""
        named = set(words(self._request.task))
        for note in self._store.at_paths(islice(self._scores, _MOST_WEIGHED)):
            for target in note.items("look_at"):
                if not named.isdisjoint(words(target)):
                    yield Choice(note, f"watches {shorten(target, 60)}", is_long_shot=True)
                    break
