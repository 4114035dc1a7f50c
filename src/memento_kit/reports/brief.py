"""What a new session needs to know, within a budget of characters."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple, TypeVar

from memento_kit.governance.register import assess_all
from memento_kit.memory.context import Commits, Context
from memento_kit.memory.freshness import MOVED, freshness_of
from memento_kit.memory.tree import Tree
from memento_kit.records.index import index_line
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.reports.attention import controls_in_trouble, waiting_for_the_user
from memento_kit.reports.mismatches import mismatches
from memento_kit.reports.relevance import by_relevance
from memento_kit.workspace.git import meanwhile, staged_paths
from memento_kit.workspace.text import count, printable, shorten

T = TypeVar("T")
DEFAULT_BUDGET = 8000
_PARSING_SECONDS = 0.01
_SHORTEST_LINE = 40
_ATTENTION_FIRST = 1500  # Of a small budget, this much goes to attention before all else.


class Brief(NamedTuple):
    attention: list[str]
    context: dict[str, str]
    notes: list[Record]  # The most relevant first.
    freshness: dict[str, str]

    def _line(self, note: Record) -> str:
        state = self.freshness.get(note.path, "")
        return index_line(note, state.upper() if state in MOVED else "")

    def _fitted(self, room: int) -> "Brief":
        """Each part leaves some room for those after it, and takes what they do not need."""
        for_notes = min(room // 4, sum(len(self._line(note)) + 1 for note in self.notes[:200]))
        for_context = min(room * 2 // 5, sum(len(p) + len(t) + 6 for p, t in self.context.items()))
        attention = _leading(
            self.attention,
            [len(x) + 3 for x in self.attention],
            max(room - for_notes - for_context, min(room, _ATTENTION_FIRST)),
        )
        room -= sum(len(line) + 3 for line in attention)
        context: dict[str, str] = {}
        for path in sorted(self.context, key=lambda path: len(self.context[path])):
            share = (room - for_notes) // (len(self.context) - len(context)) - len(path) - 6
            context[path] = shorten(self.context[path], share) if share > _SHORTEST_LINE else ""
            room -= len(context[path]) + len(path) + 6 if context[path] else 0
        candidates = self.notes[: max(room // 8, 0)]
        notes = _leading(candidates, (len(self._line(note)) + 1 for note in candidates), room)
        in_order = {path: context[path] for path in self.context if context[path]}
        return Brief(attention, in_order, notes, self.freshness)

    def _left_out(self, shown: "Brief") -> list[str]:
        parts = []
        if missed := len(self.attention) - len(shown.attention):
            parts.append(f"{count(missed, 'item')} needing attention (raise --budget)")
        parts += [
            f"the rest of {path}"
            for path, text in self.context.items()
            if shown.context.get(path) != text
        ]
        if missed := len(self.notes) - len(shown.notes):
            parts.append(f"{count(missed, 'note')} (`memento index`, `memento search`)")
        return parts

    def _text(self, shown: "Brief") -> str:
        sections = [f"## {path}\n{text}" for path, text in shown.context.items()]
        if shown.attention:
            sections.insert(0, "\n- ".join(["## Needs attention", *shown.attention]))
        if shown.notes:
            sections.append(
                "\n".join(["## Notes (`memento show ID`)", *map(self._line, shown.notes)])
            )
        if left_out := self._left_out(shown):
            sections.append(f"Left out: {'; '.join(left_out)}.")
        return (
            printable("\n\n".join(sections) or "There are no notes and no working context yet.")
            + "\n"
        )

    def _json(self, shown: "Brief") -> str:
        notes = [
            {"id": n.id, "kind": n.kind, "title": n.title, "freshness": self.freshness.get(n.path)}
            for n in shown.notes
        ]
        context = [{"path": path, "text": text} for path, text in shown.context.items()]
        whole = {"attention": shown.attention, "working_context": context, "notes": notes}
        return json.dumps(whole | {"left_out": self._left_out(shown)}) + "\n"

    def within(self, budget: int, as_json: bool = False) -> str:
        render, room = self._json if as_json else self._text, budget
        while len(text := render(self._fitted(room))) > budget and room > 0:
            room = min(room - 10, room * budget // len(text))
        if len(text) <= budget:
            return text
        too_small = (
            json.dumps({"left_out": ["all: raise --budget"]})
            if as_json
            else "Left out: all. Raise --budget."
        )
        return f"{too_small}\n" if len(too_small) < budget else ""


def _leading(items: list[T], sizes: Iterable[int], room: int) -> list[T]:
    for number, size in enumerate(sizes):
        if (room := room - size) < 0:
            return items[:number]
    return items


def _changes(context: Context, tree: Tree) -> tuple[set[str], Commits]:
    workspace = context.workspace
    staged = meanwhile(lambda: staged_paths(workspace.root) if workspace.repository else [])
    uncommitted = tree.dirty | set(staged())
    return uncommitted, context.commits_since(uncommitted=bool(uncommitted & set(context.paths)))


def brief(
    store: Store, day: date, paths: Sequence[str] = (), budget: int = DEFAULT_BUDGET
) -> Brief:
    workspace = store.workspace
    context, tree = Context(workspace), Tree(workspace)
    # Git works in other processes, so the records are read meanwhile.
    ask_git = meanwhile(lambda: _changes(context, tree))
    waiting, controls = waiting_for_the_user(store), controls_in_trouble(assess_all(store, day))
    standing = store.notes()
    uncommitted, commits = ask_git()
    attention = [*waiting, *mismatches(store, context, commits, tree)]
    # A long tail of controls must not push out the news that the context is wrong.
    attention = [shorten(line, 400) for line in controls[:8] + attention + controls[8:]]
    written = context.written()
    notes = by_relevance(
        store, standing, paths, [*uncommitted, *commits.files], "\n".join(written.values())
    )
    likely = Brief([], {}, notes, {})._fitted(budget).notes  # Only these can be shown.
    watched = [note for note in likely if note.items("look_at")]
    judged = freshness_of(workspace, watched, tree, _PARSING_SECONDS)
    return Brief(attention, written, notes, {path: found.state for path, found in judged.items()})
