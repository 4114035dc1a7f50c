"""What there is to say of a control that came from a pack, in words."""

from typing import Any

from memento_kit.governance.pack_standing import Difference, PackStanding
from memento_kit.reports.lines import Line, filled_lines


def _value_text(stored: Any) -> str:
    if stored is None:
        return "not set"
    items = stored if isinstance(stored, list) else [stored]
    return ", ".join(f'"{item}"' for item in items)


def difference_text(difference: Difference, where: str = "here") -> str:
    """As in 'enforcement is "advise" here, and "block" in the pack'."""
    ours, packs = _value_text(difference.ours), _value_text(difference.pack)
    return f"{difference.term} is {ours} {where}, and {packs} in the pack"


def differences_in_words(standing: PackStanding) -> list[str]:
    texts = [difference_text(difference) for difference in standing.differences]
    if standing.text_differs:
        texts.append("its text is not the pack's")
    return texts


def _origin(standing: PackStanding) -> str:
    if standing.is_removed:
        return f"{standing.name}, but {standing.pack} is no longer in config.yml"
    if not standing.offer:
        return f"{standing.name}; it has no readable from_pack, so differences cannot be shown"
    commit = standing.offer.commit
    return f"{standing.name} at {commit}" if commit else standing.name


def pack_lines(standing: PackStanding | None) -> list[Line]:
    """Its pack, whether the pack gave it up, and how it differs."""
    if not standing:
        return []
    lines = [("Pack", _origin(standing))]
    if standing.withdrawn:
        lines.append(("Withdrawn", f"by the pack, so keep or retire it: {standing.withdrawn}"))
    lines += [("Differs", text) for text in differences_in_words(standing)]
    return filled_lines(lines)
