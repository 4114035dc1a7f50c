"""The notes for a prompt. Nobody asked for them, so a weak match is worse than none."""

from memento_kit.memory.lineage import standing_at
from memento_kit.mentions import mentioned_paths
from memento_kit.records.ids import ids_cited_in
from memento_kit.records.kinds import CHARTER, NOTE_KINDS
from memento_kit.records.record import Record
from memento_kit.records.selection import Selection
from memento_kit.records.store import Store
from memento_kit.search.matches import strong_matches

_LONGEST_PROMPT = 4000  # What is pasted below a request says little about it.
_MOST_MATCHES = 3


def notes_for_prompt(store: Store, prompt: str) -> list[Record]:
    """Those that it cites, those that match its words, and those on the files that it names."""
    prompt = prompt[:_LONGEST_PROMPT]
    notes = Selection(NOTE_KINDS)
    ids = ids_cited_in(store.workspace, prompt)
    paths = [note.path for cited in ids for note in store.with_id(cited, notes)]
    paths += strong_matches(store, prompt, notes)[:_MOST_MATCHES]
    if files := [path for path in mentioned_paths(prompt) if store.workspace.holds(path)]:
        from memento_kit.memory.related_notes import NoteFinder, Relation

        related = NoteFinder(store, may_walk=False).related(files, read_files=False)
        paths += [one.note.path for one in related if one.because is Relation.LOOK_AT]
    return [note for note in standing_at(store, dict.fromkeys(paths)) if note.path != CHARTER]
