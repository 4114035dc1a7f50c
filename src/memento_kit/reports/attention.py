"""What somebody should act on, one line each."""

from memento_kit.governance.register import Register
from memento_kit.workspace.text import shorten


def controls_in_trouble(register: Register, also_due: bool = False) -> list[str]:
    lines = []
    for one in register.to_review():
        if also_due or one.state != "due":
            why = shorten("; ".join(one.reasons.values()), 160)
            lines.append(f"{one.id} is {one.state}: {shorten(one.record.title, 80)} ({why})")
    return lines
