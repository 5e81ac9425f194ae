"""Bounds on a config, far above real use, so that a wrong or hostile file is refused quickly."""

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 250_000  # with every alias expanded
MAX_MISTAKES = 20
