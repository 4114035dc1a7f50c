"""A pack's files as they stood at one commit. The lock keeps them, so nobody else needs the source."""

from dataclasses import dataclass, field


@dataclass
class Snapshot:
    source: str = ""  # `SOURCE[#REF]`, as in the config.
    commit: str = ""  # For a plain folder, a digest of its files.
    order: str = ""  # Sorts the commits of one pack, oldest first.
    dropped: dict[str, str] = field(default_factory=dict)  # Why each control was deleted, by name.
    files: dict[str, str] = field(default_factory=dict)  # Unrendered, by their paths in the pack.

    @property
    def short_commit(self) -> str:
        return self.commit[:12]
