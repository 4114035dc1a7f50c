"""The filters that a list's address switches on, as the page shows them."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode


class ActiveFilter(NamedTuple):
    label: str
    value: str
    address_without: str


def address_with(page: str, parameters: Mapping[str, object]) -> str:
    """The address of `page` with those of the parameters that are not empty."""
    query = urlencode({key: value for key, value in parameters.items() if value})
    return f"{page}?{query}" if query else page
