"""Regression reports that say which problem changes the conclusion, and test the fix."""

__version__ = "0.1.0"
