"""Characters that no document or terminal may be given."""

import re

# Controls, halves of surrogate pairs, private use and non-characters break XML or PDF/A, or steer a terminal.
# Direction overrides would reverse the numbers that follow a name.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffe\uffff]")
_INVISIBLE = re.compile("[\r\u202a-\u202e\u2066-\u2069\ufeff]")


def printable(text: str) -> str:
    """With a middle dot for each character that cannot be printed."""
    return text if text.isprintable() else _UNPRINTABLE.sub("·", _INVISIBLE.sub("", text))
