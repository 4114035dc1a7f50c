"""The filters of the front page, as its address holds them."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from memento_kit.errors import one_of

_NO_EVIDENCE = "none"


class ControlFilters(NamedTuple):
    """A filter that is empty is off."""

    owner: str
    state: str
    evidence: str

    @property
    def only_without_evidence(self) -> bool:
        return self.evidence == _NO_EVIDENCE

    @property
    def active(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value}

    def address(self, changes: Mapping[str, str]) -> str:
        """The front page with these filters changed, and the others kept."""
        active = self._replace(**changes).active
        return f"/?{urlencode(active)}" if active else "/"


def read_filters(query: Mapping[str, str]) -> ControlFilters:
    owner, state, evidence = (query.get(key, "").strip() for key in ControlFilters._fields)
    if evidence:
        evidence = one_of(evidence, [_NO_EVIDENCE], "filter on evidence")
    return ControlFilters(owner, state, evidence)
