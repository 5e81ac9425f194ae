"""Regression reports that say which problem changes the conclusion, and test the fix."""

from typing import TYPE_CHECKING, Any

from regreport.errors import Refusal, RegreportError

if TYPE_CHECKING:
    from regreport.api import Result, analyze

__version__ = "0.1.0"
__all__ = ["Refusal", "RegreportError", "Result", "analyze"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `regreport --help` imports no numerical library."""
    if name not in __all__:
        raise AttributeError(f"module 'regreport' has no attribute {name!r}")
    from regreport import api

    return getattr(api, name)
