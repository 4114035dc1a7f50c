"""Pairing drafts with the records that were made from them before.

Each imported record keeps two digests: of its draft, which tells whether the source has changed,
and of itself as written, which tells whether anyone has edited it here.
"""

import json
from collections import defaultdict
from typing import Any, NamedTuple

from memento_kit.governance.terms import TERMS
from memento_kit.importers.drafts import Draft, Identity, Reading
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import digest, within_limit
from memento_kit.workspace.yaml_read import as_text

FROM_SOURCE = (*TERMS, "date", "type", "link", "closed", "superseded_by", "imported_keys")
_ROOM_FOR_OUR_KEYS = 2000


class Known(NamedTuple):
    id: str
    path: str
    digests: str


def state(fields: dict[str, Any], body: str) -> str:
    lines = [line.rstrip() for line in body.strip().split("\n")]
    return digest(json.dumps([[as_text(fields.get(key)) for key in FROM_SOURCE], lines]).encode())


def links(draft: Draft) -> list[str]:
    """Kept apart from the source's digest, since ids are not known when sources are matched."""
    ids = [draft.fields.get("superseded_by", ""), *draft.fields.get("supersedes", ())]
    return [",".join(ids)] if any(ids) else []


def source_digest(draft: Draft) -> str:
    return state(draft.fields | {"superseded_by": ""}, draft.body)


class Matching:
    def __init__(self, store: Store, reading: Reading) -> None:
        """Problems found here are added to the reading's."""
        self._store, self._reading = store, reading
        self.known: dict[Identity, Known] = {}
        self.ids: dict[Identity, str] = {}
        self.drafts = self._match(reading.drafts)

    def _match(self, drafts: list[Draft]) -> list[Draft]:
        """Pair each draft with the record made from it before, even if its source has moved."""
        by_content = defaultdict(list)
        present = {draft.identity for draft in drafts}
        for record in self._store.each("""instr(front, '"imported_from"')"""):
            identity = record.text("imported_from"), record.text("import_key")
            self.known[identity] = earlier = Known(
                record.id, record.path, record.text("import_digest")
            )
            if identity not in present:
                by_content[earlier.digests.partition(" ")[0]].append(earlier)
        taken = dict(self._store.rows("SELECT id, path FROM records"))
        controls = {control.title.casefold(): control for control in self._store.records("control")}
        wanted = []
        for draft in drafts:
            self._check_size(draft)
            if (
                by_content
                and draft.identity not in self.known
                and (same := by_content.get(source_digest(draft)))
            ):
                self.known[draft.identity] = same.pop()
            if known := self.known.get(draft.identity):
                self.ids[draft.identity] = known.id
            elif draft.kind == "control" and (
                twin := controls.get(draft.fields.get("title", "").casefold())
            ):
                self.ids[draft.identity] = twin.id
                if not (known := self._untouched_starter(draft, twin)):
                    self._reading.skip(
                        draft.source, f"{twin.id} is already here, with the same title", draft.line
                    )
                    continue
                self.known[draft.identity] = known
            self._claim_id(draft, taken, known)
            wanted.append(draft)
        return wanted

    def _untouched_starter(self, draft: Draft, twin: Record) -> Known | None:
        """Every workspace has the starters, so a register's verdict on one must not be passed over."""
        differs = any(
            draft.fields.get(key) != twin.text(key)
            for key in ("status", "review_by", "failure_criterion")
        )
        if not (differs and twin.text("starter") and len(twin.fields.get("history") or ()) == 1):
            return None
        return Known(twin.id, twin.path, f"- {state(twin.fields, self._store.body(twin))}")

    def _check_size(self, draft: Draft) -> None:
        try:
            front = json.dumps(draft.fields, ensure_ascii=False, default=str)
            within_limit((front + draft.body).encode() + bytes(_ROOM_FOR_OUR_KEYS))
        except (MementoError, UnicodeError) as error:
            problem = (
                error
                if isinstance(error, MementoError)
                else MementoError("The text is not valid Unicode.")
            )
            self._reading.problems.append(problem.at(draft.source, draft.line))

    def _claim_id(self, draft: Draft, taken: dict[str, str], known: Known | None) -> None:
        if not draft.id:
            return
        if (
            draft.id not in taken
            or (known and taken[draft.id] == known.path)
            or (known and known.id != draft.id)
        ):
            self.ids.setdefault(draft.identity, draft.id)
            taken[draft.id] = f"{draft.source}:{draft.line}"
        elif draft.kind == "control":
            self._reading.doubt(
                draft.source, f"{draft.id} is taken, so it gets a new id", draft.line
            )
        else:
            hint = "Citations need the id kept. Give the other record a new one with `memento renumber PATH`."
            message = f"{draft.id} is already the id of {taken[draft.id]}."
            self._reading.problems.append(
                MementoError(message, hint=hint, path=draft.source, line=draft.line)
            )
