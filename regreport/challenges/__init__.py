"""Attempts to break a study's conclusions. Each searches the sample, and its best find is refitted."""
