"""One record in full."""

from typing import Any, NamedTuple

from memento_kit.memory.freshness import Freshness, freshness_of
from memento_kit.memory.lineage import chain
from memento_kit.records.history import events
from memento_kit.records.ids import normal_id
from memento_kit.records.kinds import NOTE_KINDS
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.workspace.clock import today
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import one_line

_SHOWN_ELSEWHERE = {
    "id",
    "title",
    "name",
    "status",
    "date",
    "history",
    "_repeats",
    "paths",
    "summary",
}
_SHOWN_ELSEWHERE |= {"fingerprints", "digest", "code", "proposal", "import_digest", "import_key"}
_STATUS_IN_FULL = {
    "claimed": "claimed, not yet accepted by the user",
    "accepted": "accepted by the user",
}


class Detail(NamedTuple):
    record: Record
    body: str
    cited_by: list[Record]
    chain: list[Record]
    freshness: Freshness | None
    warnings: list[str]
    assessment: dict[str, Any]  # For a control.

    def facts(self) -> list[tuple[str, str]]:
        record = self.record
        lines = [
            ("kind", record.kind),
            (
                "status",
                record.status
                if self.warnings and record.status == "accepted"
                else _STATUS_IN_FULL.get(record.status, record.status),
            ),
        ]
        lines += [("state", ", ".join(self.assessment.get("flags", ()))), ("date", record.date)]
        lines += [(key, record.text(key)) for key in record.fields if key not in _SHOWN_ELSEWHERE]
        if self.freshness and self.freshness.targets:
            lines.append(("freshness", self.freshness.state))
        lines.append(("path", record.path))
        try:
            lines += [("history", str(event)) for event in events(record.fields)]
        except MementoError:
            lines.append(("history", record.text("history")))
        return [(label, one_line(text)) for label, text in lines if text]

    def as_json(self) -> dict[str, Any]:
        return (
            self.record.as_json()
            | self.assessment
            | {
                "body": self.body,
                "cited_by": [record.id for record in self.cited_by],
                "freshness": self.freshness and self.freshness.state,
                "superseded_by": normal_id(self.record.text("superseded_by")) or None,
                "chain": [record.id for record in self.chain],
                "warnings": self.warnings,
            }
        )


def detail(store: Store, record: Record) -> Detail:
    """What only some kinds need is imported late, to keep `show` quick."""
    body, freshness, warnings, assessment = store.body(record), None, [], {}
    if record.kind in NOTE_KINDS:
        freshness = freshness_of(store.workspace, [record])[record.path]
        if freshness.targets and freshness.state != "fresh":
            from memento_kit.memory.movement import Explainer

            warnings = Explainer(store.workspace, name_files=True).explain(record, freshness)
    elif record.kind == "control":
        from memento_kit.governance.register import assess

        assessment = assess(store, record, today()).as_json()
    else:
        from memento_kit.memory import evidence, plans

        warnings = plans.doubts(store, record)
        warnings += ["Its text was changed after it was filed."] * evidence.is_tampered(
            store, record
        )
    cited_by = store.citing(record.id)
    return Detail(record, body, cited_by, chain(store, record), freshness, warnings, assessment)
