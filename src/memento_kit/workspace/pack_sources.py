"""How a pack is named in the config: `SOURCE[#REF]`. Nothing is fetched here."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from memento_kit.errors import MementoError, one_of

_SCHEMES = ("https", "http", "ssh", "git", "file")
_HINT = "Name a folder, or a git URL such as https://HOST/team/pack.git#v2."


class PackSource(NamedTuple):
    place: str  # A git URL, or a folder from the workspace's root.
    ref: str = ""

    def __str__(self) -> str:
        return f"{self.place}#{self.ref}" if self.ref else self.place

    @property
    def name(self) -> str:
        last = re.split(r"[/\\:]", re.sub(r"(?:[/\\]*\.git)?[/\\]*$", "", self.place))[-1]
        return re.sub(r"[^A-Za-z0-9_.-]+", "-", last).strip("-._")

    @property
    def is_url(self) -> bool:
        """As git sees it: a colon before the first slash, unless it follows a drive's letter."""
        return bool(re.match(r"[^/\\]{2,}?:", self.place))


def pack_source(text: str) -> PackSource:
    """Refuses whatever git could take for an option, or for a program to run."""
    place, _, ref = text.strip().partition("#")
    source = PackSource(place, ref)
    if not text.strip().isprintable() or re.search(r"(?:^|://|@)-", place):
        raise MementoError(f"The pack {text!r} looks like an option, not a place.", hint=_HINT)
    scheme = re.match(r"([^/\\:]*):(?::|//)", place)
    if scheme and (scheme[0].endswith("::") or scheme[1] not in _SCHEMES):
        raise MementoError(f"A pack is not fetched through {scheme[0]}.", hint=_HINT)
    if re.match(r"\w+://[^/@]*:[^/@]*@", place):
        hint = "Leave it to git's credential helper, and give the URL without it."
        raise MementoError("The pack's URL holds a password, which would be committed.", hint=hint)
    if ref and not re.fullmatch(r"\w[\w./+@-]*", ref):
        raise MementoError(f"{ref!r} is not the name of a branch, a tag or a commit.", hint=_HINT)
    if not source.name:
        raise MementoError(f"{text!r} has no last part to name a pack after.", hint=_HINT)
    return source


def changed_packs(
    present: Mapping[str, PackSource], added: Iterable[str], dropped: Iterable[str], root: Path
) -> list[str]:
    """The config's list afterwards. An added pack takes the place of one with its name."""
    packs = dict(present)
    for name in dropped:
        del packs[one_of(name, packs, "pack")]
    for source in (_from_the_root(text, root) for text in added):
        packs[source.name] = source
    return list(map(str, packs.values()))


def _from_the_root(typed: str, root: Path) -> PackSource:
    """A relative path is typed from the current folder, and stored from the workspace's root."""
    place, mark, ref = typed.strip().partition("#")
    is_relative = not (PackSource(place).is_url or os.path.isabs(place) or place[:1] in "~-")
    if is_relative:
        folder = os.path.abspath(place)
        place = Path(
            os.path.relpath(os.path.dirname(folder), root), os.path.basename(folder)
        ).as_posix()
        place = place if place.startswith("../") else f"./{place}"
    return pack_source(place + mark + ref)
