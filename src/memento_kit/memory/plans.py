"""Plans: drafted, approved by the user, claimed with evidence, and accepted by the user."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from memento_kit.memory.evidence import code_state, is_tampered, seal
from memento_kit.memory.notes import Given
from memento_kit.records.document import Document
from memento_kit.records.history import Event, events, with_event
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError, required
from memento_kit.workspace.files import read_text, shipped
from memento_kit.workspace.root import Workspace

_PLAYBOOK = "playbooks/planning.md"
_OUTLINE = r"(?ms)^## Outline\s+```\w*\n(.*?)^```"
_NEXT = {
    "draft": "The user approves it with `memento plan approve {}`.",
    "approved": "When the work is done: `memento plan claim {} --evidence ID`.",
    "claimed": "The user accepts it with `memento plan accept {0}`, "
    "or runs `memento reopen {0} --reason TEXT`.",
}


def outline(workspace: Workspace) -> str:
    """From the project's own planning playbook if it has one, so that its edits count."""
    with suppress(MementoError, OSError):
        own = workspace.read(f"memento/protocols/{_PLAYBOOK}").replace("\r\n", "\n")
        if found := re.search(_OUTLINE, own):
            return found[1]
    return str(re.findall(_OUTLINE, read_text(shipped("framework") / _PLAYBOOK))[0])


def new_plan(store: Store, given: Given) -> Record:
    fields = given._replace(title=given.title or "").fields(store.workspace, "plan")
    fields["history"] = with_event(Document(""), "drafted", store.workspace.author).fields[
        "history"
    ]
    return store.create("plan", fields, given.body or outline(store.workspace))


def next_step(plan: Record) -> str:
    return _NEXT.get(plan.status, "").format(plan.id)


def last_event(plan: Record, action: str) -> Event | None:
    with suppress(MementoError):
        return next((e for e in reversed(events(plan.fields)) if e.action == action), None)
    return None


def _content(store: Store, plan: Record) -> str:
    return seal(f"{plan.title}\n{store.body(plan).strip()}")


def edited_since_approval(store: Store, plan: Record) -> bool:
    approval = last_event(plan, "approved") if plan.status not in ("draft", "abandoned") else None
    return bool(approval and approval.text("digest") not in ("", _content(store, plan)))


def status_unrecorded(plan: Record) -> bool:
    """A hand-written plan has no history, and is taken at its word."""
    stepped = plan.status in ("approved", "claimed", "accepted") and plan.fields.get("history")
    return bool(stepped and not last_event(plan, plan.status))


def _plan(store: Store, name: str, step: str, *statuses: str) -> Record:
    plan = store.get(name, "plan")
    if plan.status not in statuses:
        message = f"{plan.id} is {plan.status}, and only a plan that is {' or '.join(statuses)} can be {step}."
        raise MementoError(message, hint=next_step(plan))
    return plan


def _step(store: Store, plan: Record, action: str, changes: dict[str, Any], **why: Any) -> Record:
    document = store.document(plan).with_fields(changes)
    return store.save(plan.path, with_event(document, action, store.workspace.author, **why))


def approve(store: Store, name: str) -> Record:
    """Approving again accepts the edits made since."""
    with store.writing():
        plan = store.get(name, "plan")
        again = edited_since_approval(store, plan)
        status = plan.status if again else "approved"
        plan = plan if again or status_unrecorded(plan) else _plan(store, name, "approved", "draft")
        return _step(store, plan, "approved", {"status": status}, digest=_content(store, plan))


def _is_spoilt(store: Store, proof: Record) -> bool:
    return proof.status == "removed" or is_tampered(store, proof)


def claim(store: Store, name: str, evidence: Sequence[str]) -> Record:
    if not evidence:
        hint = "File some with `memento evidence run -- COMMAND`, then name it with --evidence ID."
        raise MementoError("A claim needs evidence.", hint=hint)
    with store.writing():
        plan = _plan(store, name, "claimed", "approved")
        proofs = [store.get(proof, "evidence") for proof in evidence]
        for proof in proofs:
            if _is_spoilt(store, proof):
                message = f"{proof.id} was removed or altered, so it shows nothing."
                raise MementoError(message, hint="File new evidence.")
        ids = list(dict.fromkeys(proof.id for proof in proofs))
        return _step(store, plan, "claimed", {"status": "claimed", "evidence": ids}, evidence=ids)


def accept(store: Store, name: str) -> Record:
    with store.writing():
        plan = _plan(store, name, "accepted", "claimed")
        return _step(store, plan, "accepted", {"status": "accepted"})


def abandon(store: Store, name: str, reason: str | None) -> Record:
    reason = required(reason, "A reason", "--reason")
    with store.writing():
        plan = _plan(store, name, "abandoned", "draft", "approved", "claimed")
        return _step(store, plan, "abandoned", {"status": "abandoned"}, reason=reason)


def reopen(store: Store, name: str, reason: str | None) -> Record:
    """A claim goes back to approved; an abandoned plan must be approved anew."""
    reason = required(reason, "A reason", "--reason")
    with store.writing():
        plan = _plan(store, name, "reopened", "claimed", "accepted", "abandoned")
        status = "draft" if plan.status == "abandoned" else "approved"
        return _step(store, plan, "reopened", {"status": status, "evidence": None}, reason=reason)


def waiting(store: Store) -> list[Record]:
    """The plans whose next step is the user's."""
    open_plans = store.where("kind = 'plan' AND status IN ('draft', 'approved', 'claimed')")
    return [
        plan
        for plan in open_plans
        if plan.status != "approved" or edited_since_approval(store, plan)
    ]


def proofs_of(store: Store, plan: Record) -> list[Record]:
    return [proof for name in plan.items("evidence") for proof in store.with_id(name)]


def doubts(store: Store, plan: Record, against_code: bool = True) -> list[str]:
    """What the user should know before relying on a plan or its claim."""
    found = ["It was edited after its approval."] * edited_since_approval(store, plan)
    found += [f"It says {plan.status}, but its history does not."] * status_unrecorded(plan)
    if plan.kind == "plan" and store.body(plan).split() == outline(store.workspace).split():
        found.append("It is still the blank outline.")
    proofs = proofs_of(store, plan) if plan.status == "claimed" else []
    code = code_state(store.workspace).get("code") if proofs and against_code else None
    for proof in proofs:
        if _is_spoilt(store, proof):
            found.append(f"{proof.id} was removed or altered after the claim.")
        if proof.text("exit_code") not in ("", "0"):
            found.append(f"{proof.id} is a failed run (exit code {proof.text('exit_code')}).")
        if code and proof.text("code") not in ("", code):
            found.append(f"{proof.id} predates later changes to the code.")
    return found
