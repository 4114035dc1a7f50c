"""Turning drafts into records: all of them or none, and none twice."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from memento_kit.governance import verdicts
from memento_kit.governance.terms import TERMS
from memento_kit.importers.drafts import Draft, Reading
from memento_kit.importers.matching import FROM_SOURCE, Known, Matching, links, source_digest, state
from memento_kit.records.document import Document
from memento_kit.records.kinds import MANUAL_TODO, default_status
from memento_kit.records.record import Record
from memento_kit.records.store import Store, file_name
from memento_kit.workspace.clock import today
from memento_kit.workspace.text import newline_of, with_newline

_REASON = "Its row in the imported register changed."
Progress = Callable[[Sequence[Draft]], Iterable[Draft]]


class Outcome(NamedTuple):
    action: str  # added, updated or unchanged
    id: str | None
    title: str
    imported_from: str


class Importer:
    def __init__(self, store: Store, reading: Reading, dated_today: bool) -> None:
        """The caller holds the lock. Problems found here are added to the reading's."""
        self._store, self._reading, self._dated_today = store, reading, dated_today
        self._folder_for = cache(store.folder_for)
        matching = Matching(store, reading)
        self._drafts, self._known, self._ids = matching.drafts, matching.known, matching.ids

    def run(self, dry_run: bool, progress: Progress) -> list[Outcome]:
        if not dry_run:
            self._issue_ids()
        self._link()
        outcomes = [
            outcome for draft in progress(self._drafts) if (outcome := self._take(draft, dry_run))
        ]
        if not dry_run:
            self._add_manual_lines()
        return outcomes

    def _issue_ids(self) -> None:
        for kind in sorted({draft.kind for draft in self._drafts}):
            new = [
                d.identity for d in self._drafts if d.kind == kind and d.identity not in self._ids
            ]
            self._ids.update(
                zip(new, self._store.new_ids(kind, len(new), list(self._ids.values())), strict=True)
            )

    def _link(self) -> None:
        by_identity = {draft.identity: draft for draft in self._drafts}
        for draft in self._drafts:
            if not draft.successor:
                continue
            here = [] if draft.successor in by_identity else self._store.with_id(draft.successor[1])
            if later := self._ids.get(draft.successor) or "".join(record.id for record in here[:1]):
                draft.fields["replaced_by" if draft.kind == "control" else "superseded_by"] = later
            elif draft.successor not in by_identity:
                self._reading.doubt(
                    draft.source, f"its successor {draft.successor[1]} was not found", draft.line
                )
            if (
                draft.kind != "control"
                and draft.successor in by_identity
                and draft.identity in self._ids
            ):
                by_identity[draft.successor].fields.setdefault("supersedes", []).append(
                    self._ids[draft.identity]
                )

    def _take(self, draft: Draft, dry_run: bool) -> Outcome | None:
        known, action = self._known.get(draft.identity), "added"
        if known:
            action = (
                self._update(draft, self._store.at(known.path)[0], known, dry_run)
                if self._changed(draft, known)
                else "unchanged"
            )
        elif not dry_run:
            self._create(draft)
        return (
            Outcome(action, self._ids.get(draft.identity), draft.fields["title"], draft.source)
            if action
            else None
        )

    def _changed(self, draft: Draft, known: Known) -> bool:
        return known.digests.split(" ")[::2] != [source_digest(draft), *links(draft)]

    def _marks(self, draft: Draft, fields: dict[str, Any], body: str) -> dict[str, Any]:
        digests = " ".join([source_digest(draft), state(fields, body), *links(draft)])
        return {
            "source": "import",
            "imported_from": draft.source,
            "import_key": draft.key or None,
            "import_digest": digests,
        }

    def _create(self, draft: Draft) -> None:
        record_id = self._ids[draft.identity]
        fields: dict[str, Any] = {
            "id": record_id,
            "title": "",
            "status": default_status(draft.kind),
        }
        fields |= {"date": str(today()) if self._dated_today else ""} | {
            k: v for k, v in draft.fields.items() if v
        }
        fields |= self._marks(draft, fields, draft.body)
        if draft.kind == "control" and fields["status"] == "active":
            fields["history"] = verdicts.first_history(self._store, fields)
        folder = self._folder_for(draft.kind, fields.get("area", ""))
        path = f"{folder}/{file_name(draft.kind, record_id, fields['title'])}"
        self._store.workspace.write(path, Document.new(fields, draft.body).text)

    def _update(self, draft: Draft, record: Record, known: Known, dry_run: bool) -> str:
        store = self._store
        edited = record.problem or known.digests.split(" ")[1:2] != [
            state(record.fields, store.body(record))
        ]
        if edited or (draft.kind == "control" and record.status == "retired"):
            why = (
                f"its source changed, but {record.id} was {'edited' if edited else 'retired'} here"
            )
            self._reading.skip(draft.source, why, draft.line)
            return ""
        if dry_run:
            return "updated"
        if draft.kind == "control":
            document = store.document(self._update_control(draft, record))
        else:
            keys = ("status", "closed", "superseded_by") if draft.is_stub else FROM_SOURCE
            changes = {key: draft.fields.get(key) or None for key in keys}
            changes |= {
                "status": changes["status"] or default_status(draft.kind),
                "date": changes.get("date") or record.date or None,
            }
            changes["supersedes"] = (
                list(dict.fromkeys(record.items("supersedes") + draft.fields.get("supersedes", [])))
                or None
            )
            document = store.document(record).with_fields(changes)
            document = document if draft.is_stub else document.with_body(draft.body)
        store.workspace.write(
            record.path,
            document.with_fields(self._marks(draft, document.fields, document.body)).text,
        )
        return "updated"

    def _update_control(self, draft: Draft, record: Record) -> Record:
        if draft.fields["status"] == "retired":
            reason, lesson = (
                draft.fields.get(key) or "The register gives none." for key in ("reason", "lesson")
            )
            return verdicts.retire(self._store, record.path, reason, lesson)
        terms = {key: draft.fields.get(key) for key in TERMS if key != "status"}
        return verdicts.amend(self._store, record.path, _REASON, terms, draft.body)

    def _add_manual_lines(self) -> None:
        """The list is the user's own, so lines are only ever added to its end."""
        workspace = self._store.workspace
        present = (
            workspace.read(MANUAL_TODO)
            if self._reading.manual and workspace.holds(MANUAL_TODO)
            else ""
        )
        have = set(map(_unticked, present.split("\n")))
        if new := [line for line in self._reading.manual if _unticked(line) not in have]:
            text = "\n" * bool(present and not present.endswith("\n")) + "\n".join(new) + "\n"
            workspace.write(MANUAL_TODO, present + with_newline(text, newline_of(present)))


def _unticked(line: str) -> str:
    return re.sub(r"\[[ xX]\]", "", line).strip("\ufeff \r")
