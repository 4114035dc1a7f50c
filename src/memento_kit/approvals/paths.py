"""Where a path that is typed in a shell line leads."""

import os
from pathlib import Path

from memento_kit.approvals.words import UNKNOWN


def located(typed: str, folder: Path | None) -> Path | None:
    """The path as seen from `folder`. None if it depends on something that is not known."""
    path = typed.replace("\\", "/")
    if UNKNOWN in path or "\0" in path:
        return None
    if os.path.isabs(path):
        return Path(os.path.normpath(path))
    return Path(os.path.normpath(folder / path)) if folder else None
