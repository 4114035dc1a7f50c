"""One function for each hook of an assistant. Each imports only what it needs."""

from collections.abc import Callable
from contextlib import suppress

from memento_kit.hooks import replies
from memento_kit.hooks.payload import Payload
from memento_kit.hooks.replies import NO_OPINION, Reply
from memento_kit.hooks.session import Session
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import printable, shorten

Result = tuple[Reply, str | None]  # The reply, and the outcome to log if there was a decision.
_NOTES_AT_ONCE = 5


def brief(workspace: Workspace, payload: Payload) -> Result:
    from memento_kit.reports import brief as briefing
    from memento_kit.workspace.clock import today

    if payload.text("source") != "resume":
        Session(workspace, payload.session).start_afresh()
    text = briefing.brief(Store(workspace), today()).within(briefing.DEFAULT_BUDGET)
    return replies.context(payload, "brief", text), "passed"


def doors(workspace: Workspace, payload: Payload) -> Result:
    from memento_kit.governance.doors import door_in

    if not (command := payload.command):
        return NO_OPINION, None
    if why := door_in(command, workspace.config.one_way_doors, payload.folder):
        return replies.stop(payload, why, shorten(command, 2000)), "blocked"
    return NO_OPINION, "passed"


def notes(workspace: Workspace, payload: Payload) -> Result:
    from memento_kit.memory.bearing import bearing_on
    from memento_kit.records.index import index_line

    paths = []
    for file in payload.files:
        with suppress(MementoError):
            paths.append(workspace.relative(file))
    if not (paths := [path for path in paths if not path.startswith("memento/")]):
        return NO_OPINION, None
    session = Session(workspace, payload.session)
    if not (paths := session.first_time(paths, len(paths))):
        return NO_OPINION, None
    found = {note.path: note for note, _ in bearing_on(Store(workspace), paths)}
    if not (new := session.first_time(list(found), _NOTES_AT_ONCE)):
        return NO_OPINION, "passed"
    lines = [f"Notes that bear on {shorten(', '.join(paths), 200)} (`memento show ID`):"]
    lines += [shorten(index_line(found[path]), 300) for path in new]
    if len(found) > len(new):
        lines.append(f"`memento why PATH` lists all {len(found)}.")
    return replies.context(payload, "notes", printable("\n".join(lines))), "passed"


def handover(workspace: Workspace, payload: Payload) -> Result:
    from memento_kit.memory.context import Context

    session = Session(workspace, payload.session)
    if payload.text("trigger") != "manual" or not Context(workspace).is_behind():
        return NO_OPINION, "passed"
    if not session.first_time(["/handover"]):
        return NO_OPINION, "passed"
    text = (
        "memento: the working context is behind the work. Have the assistant run `memento handover` "
        "and rewrite it. This is the only reminder: compact again to go on."
    )
    return replies.before_compaction(payload, text), "blocked"


HANDLERS: dict[str, Callable[[Workspace, Payload], Result]] = {
    handler.__name__: handler for handler in (brief, doors, notes, handover)
}
