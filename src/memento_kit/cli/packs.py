"""The flags for packs that `init` and `upgrade` share, and the questions that come with them."""

from functools import partial
from typing import Annotated, Any

from memento_kit.cli import prompts
from memento_kit.cli.options import flag
from memento_kit.cli.output import remark
from memento_kit.errors import MementoError
from memento_kit.frontmatter.read import as_list, as_text
from memento_kit.scaffold.packs.loading import GO_ON_WITHOUT, PackAccess
from memento_kit.scaffold.packs.questions import Question
from memento_kit.text import printable
from memento_kit.workspace.pack_sources import PackSource

Packs = Annotated[
    list[str] | None, flag("SOURCE[#REF]", "Add a pack, from a folder or a git URL. Repeatable.")
]
PackAnswers = Annotated[
    list[str] | None, flag("QUESTION=VALUE", "Answer a pack's question. Repeatable.")
]


def pack_access(answers: list[str] | None, yes: bool, may_fetch: bool = True) -> PackAccess:
    typed = {}
    for assignment in answers or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise MementoError(f"{assignment!r} answers nothing.", hint="Write QUESTION=VALUE.")
        typed[key.strip()] = value.strip()
    agrees = partial(_agrees_to_fetch, yes=yes) if may_fetch else None
    return PackAccess(agrees, _ask if prompts.interactive() and not yes else None, typed)


def _agrees_to_fetch(source: PackSource, is_installed: bool, yes: bool) -> bool:
    """Where the pack is installed, a no keeps it as it is."""
    if yes:
        remark(f"Fetching the pack {source.name} from {source}.")
        return True
    if not prompts.interactive():
        raise MementoError(
            f"The pack {source.name} would be fetched from {source}, which needs your consent.",
            hint=f"Add --yes to agree. {GO_ON_WITHOUT if is_installed else ''}".strip(),
        )
    remark(f"The pack {source.name} comes from {source}. Its text will instruct your assistants.")
    if is_installed:
        return prompts.agree("Fetch it? No keeps it as it is installed.")
    prompts.confirm("Fetch it?", yes=False)
    return True


def _ask(question: Question) -> Any:
    text, default = printable(question.text), question.default
    labels = {value: printable(label) for value, label in question.choices.items()}
    if labels and question.takes_several:
        return prompts.tick(text, labels, as_list(default))
    if labels:
        return prompts.choose(text, labels, default if as_text(default) in labels else None)
    if question.kind == "bool":
        return "true" if prompts.agree(text, question.value_of(default or "")) else "false"
    is_optional = default is not None and not as_text(default)
    return prompts.ask(text, as_text(default), optional=is_optional, check=question.value_of)
