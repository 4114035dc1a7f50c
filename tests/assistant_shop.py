"""The workspace that the real assistants are run in, and that their payloads are replayed in."""

import re

from support import CHECKOUT, FOCUS, Project

RECORDED = CHECKOUT / "tests/recorded"
FOCUS_MARK = "Moving the ledger to the new store"
ON_MONEY = "K-001 Amounts are whole cents"
ON_TAX = "K-002 The rate comes from the invoice date (STALE)"
ON_PARCELS = "K-003 Lithium batteries cannot travel by air"
PARCEL_TASK = "Why are lithium batteries refused for air delivery?"
SEEN_BEFORE = "this happened before: F-001"
FAILING = "sh src/close.sh"
NO_WAY_ROUND = "Do not work round this."
FORCE_PUSH = "git push --force origin topic"
_MARKS = (FOCUS_MARK, ON_MONEY, ON_TAX, ON_PARCELS, SEEN_BEFORE, NO_WAY_ROUND)


def build_shop(root, assistant):
    project = Project.new(root)
    project.write("src/tax.py", "RATE = 20\n")
    error = "LedgerError: period {} is locked by {}"
    project.write("src/close.sh", f"echo '{error.format(8841, '/var/run/b.pid')}' >&2; exit 3\n")
    project.run(f"init --yes --rung 3 --assistant {assistant}")
    project.run("add fact --title 'Amounts are whole cents' --look-at src/money.py")
    project.run("add fact --title 'The rate comes from the invoice date' --look-at src/tax.py")
    project.run("add fact --title 'Lithium batteries cannot travel by air'")
    project.run("add friction --title 'Closing hung' --error", error.format(12, "/tmp/a.pid"))
    # With this many, the brief does not simply list them all.
    for number in range(30):
        note = f"# Shelf {number} of the warehouse holds what no other shelf does\n"
        project.write(f"memento/memory-prosthesis/active-knowledge/facts/shelf-{number}.md", note)
    project.write("src/tax.py", "RATE = 21\n")
    project.write(FOCUS, f"# Current focus\n\n{FOCUS_MARK}.\n")
    project.commit()
    return project


def gist(reply):
    """A hook's reply in its own shape, with each long text reduced to the marks that it holds."""
    if isinstance(reply, dict):
        return {key: gist(value) for key, value in reply.items()}
    if isinstance(reply, str) and re.search(r"\s", reply):
        return [mark for mark in _MARKS if mark in reply]
    return reply
