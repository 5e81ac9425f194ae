"""Regression reports that say which problem changes the conclusion, and test the fix."""

from typing import TYPE_CHECKING, Any

from regreport.errors import Refusal, RegreportError
from regreport.version import __version__

if TYPE_CHECKING:
    from regreport.api import Result, analyze

__all__ = ["Refusal", "RegreportError", "Result", "__version__", "analyze"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `regreport --help` imports no numerical library."""
    if name not in __all__:
        raise AttributeError(f"module 'regreport' has no attribute {name!r}")
    from regreport import api

    return getattr(api, name)
