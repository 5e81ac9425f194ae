"""Bounds on the text that a document lays out. Breaking a text into lines takes time in the square of its length."""

import re

LONGEST_WORD = 240
LONGEST_CELL = 1000
LONGEST_PARAGRAPH = 8000
# From Thai on, scripts may write whole sentences without a space.
_LONG_WORD = re.compile(rf"[^\s\u0e00-\U0010ffff]{{{LONGEST_WORD + 1},}}")


def abridge(text: str, most: int = LONGEST_PARAGRAPH) -> str:
    """Cut from the middle of each overlong word, and then of the whole, since long names tend to differ at an end."""
    if len(text) <= LONGEST_WORD:
        return text
    return _cut(_LONG_WORD.sub(lambda word: _cut(word[0], LONGEST_WORD), text), most)


def _cut(text: str, most: int) -> str:
    kept = (most - 1) // 2
    return text if len(text) <= most else f"{text[:kept]}…{text[-kept:]}"
