"""Where the notes of packs lie, and the id `PACK/NAME` that each goes by."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memento_kit.frontmatter.read import as_list
from memento_kit.records.kinds import PACKS, Kind
from memento_kit.workspace.root import Workspace

PACK_KINDS = {kind.plural: kind for kind in (Kind.DECISION, Kind.FACT, Kind.LESSON, Kind.FRICTION)}
# Two parts and no more, so that no piece of a longer path or of a URL counts.
PACK_CITATION = r"(?<![\w./-])[A-Za-z0-9][\w.-]*+/[\w-]++(?:\.[\w-]++)*+(?!/)"
POINTER_KEYS = ("supersedes", "superseded_by")


class PackPlace(NamedTuple):
    """What the path of a pack's note says of it."""

    pack: str
    kind: Kind
    name: str

    @property
    def id(self) -> str:
        return f"{self.pack}/{self.name}"


def pack_place(path: str) -> PackPlace | None:
    """None for a path that is not below `PACKS/PACK/KINDS`."""
    if not path.startswith(f"{PACKS}/"):
        return None
    pack, *below = path.removeprefix(f"{PACKS}/").split("/")
    if not below or below[0] not in PACK_KINDS:
        return None
    return PackPlace(pack, PACK_KINDS[below[0]], below[-1].rsplit(".", 1)[0])


def installed_pack_at(workspace: Workspace, path: str) -> str:
    """The pack that owns the note at `path`. Nothing once the config no longer names that pack."""
    place = pack_place(path)
    return place.pack if place and place.pack in workspace.config.pack_sources else ""


def packs_with_folders(workspace: Workspace) -> list[str]:
    """The packs whose notes can be cited, whether or not the config still names them."""
    return [] if os.path.islink(workspace.root / PACKS) else _folders_in(workspace, PACKS)


def pack_note_folders(workspace: Workspace) -> list[str]:
    return [
        f"{PACKS}/{pack}/{folder}"
        for pack in packs_with_folders(workspace)
        for folder in _folders_in(workspace, f"{PACKS}/{pack}")
        if folder in PACK_KINDS
    ]


def _folders_in(workspace: Workspace, folder: str) -> list[str]:
    """No link is followed, since it could lead outside."""
    try:
        with os.scandir(workspace.root / folder) as entries:
            return sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def is_pack_id(text: str) -> bool:
    """Whether `text` is shaped like `PACK/NAME`, as many a path is too."""
    return "/" in text and bool(re.fullmatch(PACK_CITATION, text))


def possible_pack_ids(text: str) -> list[str]:
    """All in `text` that is shaped like `PACK/NAME`, whether or not there is such a pack."""
    return list(dict.fromkeys(re.findall(PACK_CITATION, text))) if "/" in text else []


def cited_pack_ids(text: str, packs: list[str]) -> list[str]:
    """The citations in `text` of the notes of these packs."""
    starts = tuple(f"{pack}/" for pack in packs)
    if not any(start in text for start in starts):
        return []
    return [cited for cited in possible_pack_ids(text) if cited.startswith(starts)]


def without_foreign_pointers(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The front matter of a pack's note, less what names records and files of its first home."""
    kept = {key: value for key, value in fields.items() if key != "imported_from"}
    for key in POINTER_KEYS:
        if pack_ids := list(filter(is_pack_id, as_list(kept.pop(key, None)))):
            kept[key] = pack_ids if key == "supersedes" else pack_ids[0]
    return kept
