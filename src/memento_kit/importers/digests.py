"""The `import_digest` of a record, which tells what has changed since it was imported.

Digests are stored in users' files, so what goes into one must stay as it is.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from memento_kit.frontmatter.read import as_text
from memento_kit.governance.terms import TERM_KEYS
from memento_kit.importers.drafts import Draft
from memento_kit.workspace.files import digest

# The keys that follow the source. A digest has a place for each, so this list can never change.
SOURCE_KEYS = (
    *("title", "status", "area", "description", "owner", "enforcement", "failure_criterion"),
    *("review_by", "review_every", "review_when", "expect_run_every", "fails_when", "blocks_on"),
    *("runs_in", "drill_blocks", "drill_passes", "look_at"),
    *("date", "type", "link", "closed", "superseded_by", "imported_keys"),
)

# Keys that follow the source too, and are either true or absent.
SOURCE_FLAGS = ("never_stale",)
# Lists that follow the source too, and have no place in a digest unless they hold something.
SOURCE_LISTS = ("errors",)


class ImportDigest(NamedTuple):
    source: str  # Of the draft. It differs once the source has changed.
    record: str  # Of the record as it was written. It differs once someone has edited it here.
    links: str  # The ids that it was linked to. Ids are not known when `source` is first needed.

    @classmethod
    def parse(cls, stored: str) -> Self:
        source, _, rest = stored.partition(" ")
        record, _, links = rest.partition(" ")
        return cls(source, record, links)

    def __str__(self) -> str:
        return f"{self.source} {self.record} {self.links}".rstrip()


def content_digest(fields: Mapping[str, Any], body: str) -> str:
    """A term, flag or list that is not among `SOURCE_KEYS` counts only where it has a value."""
    content: list[Any] = [[as_text(fields.get(key)) for key in SOURCE_KEYS], body_lines(body)]
    other_keys = sorted(key for key in TERM_KEYS if key not in SOURCE_KEYS and fields.get(key))
    content += [[key, as_text(fields[key])] for key in other_keys]
    content += [key for key in SOURCE_FLAGS if as_text(fields.get(key)).lower() == "true"]
    content += [[key, as_text(fields[key])] for key in SOURCE_LISTS if fields.get(key)]
    return digest(json.dumps(content).encode())


def body_lines(body: str) -> list[str]:
    """A body as it counts in a digest."""
    return [line.rstrip() for line in body.strip().split("\n")]


def source_digest(draft: Draft) -> str:
    return content_digest(draft.fields | (draft.as_written or {}), draft.body)


def linked_ids(links: Mapping[str, Any]) -> str:
    """A record's successor and then those that it supersedes, with commas between."""
    ids = [links.get("superseded_by", ""), *links.get("supersedes", ())]
    return ",".join(ids) if any(ids) else ""
