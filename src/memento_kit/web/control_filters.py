"""The filters of the front page, as its address holds them."""

from collections.abc import Mapping
from typing import NamedTuple

from memento_kit.errors import one_of
from memento_kit.web.active_filters import ActiveFilter, address_with

_NO_EVIDENCE = "none"


class ControlFilters(NamedTuple):
    """A filter that is empty is off."""

    owner: str
    state: str
    evidence: str

    @property
    def only_without_evidence(self) -> bool:
        return self.evidence == _NO_EVIDENCE

    def address(self, **changes: str) -> str:
        """The front page with these filters changed, and the others kept."""
        return address_with("/", self._asdict() | changes)

    def active_filters(self) -> list[ActiveFilter]:
        return [
            ActiveFilter(key.capitalize(), value, self.address(**{key: ""}))
            for key, value in self._asdict().items()
            if value
        ]


def read_filters(query: Mapping[str, str]) -> ControlFilters:
    owner, state, evidence = (query.get(key, "").strip() for key in ControlFilters._fields)
    if evidence:
        evidence = one_of(evidence, [_NO_EVIDENCE], "filter on evidence")
    return ControlFilters(owner, state, evidence)
