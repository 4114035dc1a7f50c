"""memento show"""

from memento_kit.cli.options import Id, Json, open_store
from memento_kit.cli.output import show_json, verbatim


def show(name: Id, as_json: Json = False) -> None:
    """Print one record."""
    store = open_store()
    record = store.get(name)
    if as_json:
        return show_json(record.as_json() | {"body": store.body(record)})
    return verbatim(store.workspace.read(record.path))
