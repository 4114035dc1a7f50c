"""The kinds of record, and the folders that hold them."""

from typing import NamedTuple

from memento_kit.workspace.errors import one_of

MEMORY = "memento/memory-prosthesis"
WORKING_CONTEXT = f"{MEMORY}/working-context"
ACTIVE = f"{MEMORY}/active-knowledge"
INSTITUTIONAL = f"{MEMORY}/institutional-memory"
ARCHIVE = f"{MEMORY}/evidence-archive"
CONTROLS = "memento/controls"
MANUAL_TODO = "memento/MANUAL_TODO.md"


class Kind(NamedTuple):
    name: str
    prefix: str
    folder: str
    statuses: tuple[str, ...]  # The first is the default.


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "decision", "D", f"{ACTIVE}/decisions", ("active", "proposed", "superseded", "rejected")
        ),
        Kind("fact", "K", f"{ACTIVE}/facts", ("active", "superseded")),
        Kind("todo", "T", f"{ACTIVE}/todos", ("open", "done", "abandoned")),
        Kind("friction", "F", f"{INSTITUTIONAL}/frictions", ("open", "resolved")),
        Kind("lesson", "L", f"{INSTITUTIONAL}/lessons", ("active", "superseded")),
        Kind(
            "plan",
            "P",
            f"{ARCHIVE}/plans",
            ("draft", "approved", "claimed", "accepted", "abandoned"),
        ),
        Kind("evidence", "E", ARCHIVE, ("frozen",)),
        Kind("control", "C", CONTROLS, ("active", "retired")),
    )
}
NOTE_KINDS = ("decision", "fact", "todo", "friction", "lesson")
# Each folder that holds records, with the kind of a file that sits directly in it.
RECORD_FOLDERS = {ACTIVE: "fact", INSTITUTIONAL: "lesson", ARCHIVE: "evidence", CONTROLS: "control"}
CLOSED = (
    "done",
    "abandoned",
    "superseded",
    "rejected",
    "accepted",
    "retired",
    "archived",
    "removed",
)
_ALIASES = {"insight": "lesson", "maintenance": "todo", "context": "fact"}
_BY_FOLDER = {f"{name}s": name for name in (*NOTE_KINDS, "plan")}


def kind_named(word: str, among: tuple[str, ...] = tuple(KINDS)) -> str:
    singular = word.strip().lower().removesuffix("s")
    singular = _ALIASES.get(singular, singular)
    return singular if singular in among else one_of(word, among, "kind")


def default_status(kind: str) -> str:
    return KINDS[kind].statuses[0]


def known_statuses(kind: str) -> tuple[str, ...]:
    if kind in NOTE_KINDS:
        return (*KINDS[kind].statuses, "archived", "removed")
    return (*KINDS[kind].statuses, "removed") if kind == "evidence" else KINDS[kind].statuses


def kind_at(path: str, record_id: str) -> str:
    """The folder gives the kind. In a tier's own folder, an id of that tier's kinds does."""
    if path.startswith(f"{CONTROLS}/"):
        return "control"
    for folder in path.rpartition("memento/")[2].lower().split("/")[:-1]:
        if folder in _BY_FOLDER:
            return _BY_FOLDER[folder]
    tier = next((tier for tier in RECORD_FOLDERS if path.startswith(f"{tier}/")), "")
    for name in _BY_FOLDER.values():
        if record_id.startswith(f"{KINDS[name].prefix}-") and KINDS[name].folder.startswith(tier):
            return name
    return RECORD_FOLDERS.get(tier, "fact")
