"""Failures that are told to the user in a few lines, with no traceback."""

import difflib
from collections.abc import Iterable

from regreport.characters import printable


class RegreportError(Exception):
    """The machine failed us: a full disk, a missing system library, an unreachable cluster."""

    exit_code = 1

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))  # it quotes users' text, and ends up on a terminal


class Refusal(RegreportError):
    """The config or the data cannot be used. The message gives the place, the cause and the fix."""

    exit_code = 2


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or else lists some."""
    by_folded = {choice.casefold(): choice for choice in valid}
    if nearest := difflib.get_close_matches(name.casefold()[:200], by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    choices = list(by_folded.values())
    return f"Choose from: {', '.join(choices[:15])}{', ...' if len(choices) > 15 else ''}."
