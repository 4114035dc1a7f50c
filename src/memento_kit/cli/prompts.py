"""Asking the user. Off a terminal nothing is asked, because questionary would hang on a pipe."""

import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

from memento_kit.errors import MementoError
from memento_kit.text import printable

LABEL_LIMIT = 70  # A label must fit one line beside its tick box.


def interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _answer(question: Any) -> Any:
    try:
        return question.unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None


def ask(
    question: str,
    default: str = "",
    *,
    optional: bool = False,
    check: Callable[[str], object] | None = None,
) -> str:
    import questionary

    def validate(text: str) -> bool | str:
        if not text.strip():
            return optional or "An answer is needed."
        try:
            if check:
                check(text)
        except MementoError as error:
            return error.message
        return True

    prompt = questionary.text(
        question, default=printable(default), validate=validate, validate_while_typing=False
    )
    return str(_answer(prompt)).strip()


def given_or_asked(
    value: str | None, question: str, check: Callable[[str], object] | None = None
) -> str | None:
    """Off a terminal a missing value stays missing, for the rule that needs it to refuse."""
    return ask(question, check=check) if value is None and interactive() else value


def choose(question: str, options: Mapping[str, str], default: str | None = None) -> str:
    import questionary

    choices = [questionary.Choice(label, value) for value, label in options.items()]
    return str(_answer(questionary.select(printable(question), choices, default=default)))


def tick(question: str, options: Mapping[str, str], ticked: Collection[str]) -> list[str]:
    import questionary

    choices = [
        questionary.Choice(printable(label), key, checked=key in ticked)
        for key, label in options.items()
    ]
    return list(_answer(questionary.checkbox(question, choices, instruction="(space to tick)")))


def agree(question: str, default: bool = False) -> bool:
    import questionary

    return bool(_answer(questionary.confirm(printable(question), default, auto_enter=False)))


def confirm(question: str, yes: bool, default: bool = False) -> None:
    """Go on only with the user's consent."""
    if yes:
        return
    if not interactive():
        raise MementoError(
            f"This needs your consent, and there is no terminal to ask on: {question}",
            hint="Add --yes to agree.",
        )
    if not agree(question, default):
        raise MementoError("Nothing was changed.")
