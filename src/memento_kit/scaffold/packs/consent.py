"""The sources that this clone's user has agreed to fetch. A config may be a stranger's."""

from memento_kit.workspace.root import Workspace

# Under cache/, which a cloned repository cannot forge.
_ALLOWED = "cache/packs-allowed.json"


def allowed_places(workspace: Workspace) -> list[str]:
    # A dry run keeps no state, but may read what there is.
    has_state = any(place.is_dir() for place in workspace.state_places(shared=True))
    known = Workspace(workspace.root).recall(_ALLOWED, shared=True) if has_state else None
    return known if isinstance(known, list) else []


def remember_as_allowed(workspace: Workspace, places: list[str]) -> None:
    allowed = allowed_places(workspace) if places else []
    if new := [place for place in places if place not in allowed]:
        workspace.remember(_ALLOWED, [*allowed, *new], shared=True)
