"""memento control scan"""

from memento_kit.cli import prompts
from memento_kit.cli.control import ask_essentials, register
from memento_kit.cli.options import Json, open_store
from memento_kit.cli.output import say, show_json, table
from memento_kit.governance import scan as scanning
from memento_kit.records.store import TITLE_LIMIT, checked_title
from memento_kit.workspace.text import count, shorten


def scan(as_json: Json = False) -> None:
    """Find the hooks and workflows that have no control."""
    store = open_store()
    found = scanning.scan(store)
    if as_json:
        return show_json([one._asdict() | {"look_at": one.look_at} for one in found])
    if not found:
        return say("No git hooks, assistant hooks or CI workflows were found.")
    table(
        ("CONTROL", "KIND", "WHERE"),
        [(m.control or "unregistered", m.kind, m.look_at) for m in found],
    )
    bare = {str(number): one for number, one in enumerate(found) if not one.control}
    say(f"\n{count(len(found), 'mechanism')}, {len(bare)} with no control.")
    if bare and not prompts.interactive():
        say("Register one with `memento control add --look-at WHERE`.")
    elif bare:
        labels = {
            key: shorten(f"{one.kind}: {one.name}", TITLE_LIMIT - 10) for key, one in bare.items()
        }
        for key in prompts.tick("Register which of them?", labels, ()):
            title = prompts.ask("Title", labels[key], check=checked_title)
            place = {"look_at": [str(store.workspace.root / bare[key].look_at)]}
            runs_in = {"runs_in": "ci"} if bare[key].kind == "CI workflow" else {}
            say(
                f"Registered {register(store, ask_essentials(title, None, None) | place | runs_in).id}."
            )
    return None
