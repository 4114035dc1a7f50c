"""Turning drafts into records: all of them or none, and none twice.

Each imported record keeps two digests: of its draft, which tells whether the source has changed,
and of itself as written, which tells whether anyone has edited it here.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from memento_kit.governance import verdicts
from memento_kit.governance.terms import TERMS
from memento_kit.importers.drafts import Draft, Identity, Reading
from memento_kit.records.document import Document
from memento_kit.records.kinds import MANUAL_TODO, default_status
from memento_kit.records.record import Record
from memento_kit.records.store import Store, file_name
from memento_kit.workspace.clock import today
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import RECORD_LIMIT, digest, within_limit
from memento_kit.workspace.text import newline_of, with_newline
from memento_kit.workspace.yaml_read import as_text

_FROM_SOURCE = (*TERMS, "date", "type", "link", "closed", "superseded_by", "imported_keys")
_FRONT_MATTER_ROOM = RECORD_LIMIT - 2000
_REASON = "Its row in the imported register changed."
Progress = Callable[[Sequence[Draft]], Iterable[Draft]]


class Outcome(NamedTuple):
    action: str  # added, updated or unchanged
    id: str | None
    title: str
    imported_from: str


class _Known(NamedTuple):
    id: str
    path: str
    digests: str


def _state(fields: dict[str, Any], body: str) -> str:
    lines = [line.rstrip() for line in body.strip().split("\n")]
    return digest(json.dumps([[as_text(fields.get(key)) for key in _FROM_SOURCE], lines]).encode())


class Importer:
    def __init__(self, store: Store, reading: Reading, dated_today: bool) -> None:
        """The caller holds the lock. Problems found here are added to the reading's."""
        self._store, self._reading, self._dated_today = store, reading, dated_today
        self._known: dict[Identity, _Known] = {}
        self._ids: dict[Identity, str] = {}
        self._folder_for = cache(store.folder_for)
        self._drafts = self._match(reading.drafts)

    def _match(self, drafts: list[Draft]) -> list[Draft]:
        """Pair each draft with the record made from it before, even if its source has moved."""
        by_content = defaultdict(list)
        present = {draft.identity for draft in drafts}
        for record in self._store.each("""instr(front, '"imported_from"')"""):
            identity = record.text("imported_from"), record.text("import_key")
            self._known[identity] = earlier = _Known(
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
                and draft.identity not in self._known
                and (same := by_content.get(_source_digest(draft)))
            ):
                self._known[draft.identity] = same.pop()
            if known := self._known.get(draft.identity):
                self._ids[draft.identity] = known.id
            elif draft.kind == "control" and (
                twin := controls.get(draft.fields.get("title", "").casefold())
            ):
                self._ids[draft.identity] = twin.id
                if not (known := self._untouched_starter(draft, twin)):
                    self._reading.skip(
                        draft.source, f"{twin.id} is already here, with the same title", draft.line
                    )
                    continue
                self._known[draft.identity] = known
            self._claim_id(draft, taken, known)
            wanted.append(draft)
        return wanted

    def _untouched_starter(self, draft: Draft, twin: Record) -> _Known | None:
        """Every workspace has the starters, so a register's verdict on one must not be passed over."""
        differs = any(
            draft.fields.get(key) != twin.text(key)
            for key in ("status", "review_by", "failure_criterion")
        )
        if not (differs and twin.text("starter") and len(twin.fields.get("history") or ()) == 1):
            return None
        return _Known(twin.id, twin.path, f"- {_state(twin.fields, self._store.body(twin))}")

    def _check_size(self, draft: Draft) -> None:
        try:
            front = json.dumps(draft.fields, ensure_ascii=False, default=str)
            within_limit((front + draft.body).encode() + bytes(RECORD_LIMIT - _FRONT_MATTER_ROOM))
        except (MementoError, UnicodeError) as error:
            problem = (
                error
                if isinstance(error, MementoError)
                else MementoError("The text is not valid Unicode.")
            )
            self._reading.problems.append(problem.at(draft.source, draft.line))

    def _claim_id(self, draft: Draft, taken: dict[str, str], known: _Known | None) -> None:
        if not draft.id:
            return
        if (
            draft.id not in taken
            or (known and taken[draft.id] == known.path)
            or (known and known.id != draft.id)
        ):
            self._ids.setdefault(draft.identity, draft.id)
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

    def _changed(self, draft: Draft, known: _Known) -> bool:
        return known.digests.split(" ")[::2] != [_source_digest(draft), *_links(draft)]

    def _marks(self, draft: Draft, fields: dict[str, Any], body: str) -> dict[str, Any]:
        digests = " ".join([_source_digest(draft), _state(fields, body), *_links(draft)])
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

    def _update(self, draft: Draft, record: Record, known: _Known, dry_run: bool) -> str:
        store = self._store
        edited = record.problem or known.digests.split(" ")[1:2] != [
            _state(record.fields, store.body(record))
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
            keys = ("status", "closed", "superseded_by") if draft.is_stub else _FROM_SOURCE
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


def _links(draft: Draft) -> list[str]:
    """Kept apart from the source's digest, since ids are not known when sources are matched."""
    ids = [draft.fields.get("superseded_by", ""), *draft.fields.get("supersedes", ())]
    return [",".join(ids)] if any(ids) else []


def _source_digest(draft: Draft) -> str:
    return _state(draft.fields | {"superseded_by": ""}, draft.body)
