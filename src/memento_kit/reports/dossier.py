"""What a review needs to know about a control, beyond its line in the report."""

from memento_kit.governance.assessment import Assessment
from memento_kit.governance.logbook import notes_logged
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.workspace.text import one_line


def testimony(store: Store, one: Assessment) -> list[Record]:
    """The notes that cite a control since its last verdict. For a written rule, the evidence."""
    verdict = one.control.last("kept", "amended")
    since = verdict.day if verdict else ""
    citing = (record for record in store.citing(one.id) if record.kind != "control")
    return [record for record in citing if not record.date or record.date >= since]


def dossier(store: Store, one: Assessment) -> list[tuple[str, str]]:
    control = one.control
    lines = [
        ("Review when", control.text("review_when")),
        ("Lives in", ", ".join(control.lives_in)),
    ]
    lines += [("Cited by", f"{note.id} {note.date} {note.title}") for note in testimony(store, one)]
    lines += [("Logged", note) for note in notes_logged(store.workspace, control)[-10:]]
    lines += [("History", str(event)) for event in control.history]
    return [(label, one_line(text)) for label, text in lines if text]
