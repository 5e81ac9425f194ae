"""Bounds on a config, far above real use, so that a wrong or hostile file is refused quickly."""

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 250_000  # with every alias expanded
MAX_MISTAKES = 20

# What a report prints. Beyond these, laying out its PDF takes minutes.
MAX_LABEL = 300  # characters in a label, a unit, a column's name, a level or an id
MAX_SENTENCES = 2_000  # characters in a reason or a hypothesis
MAX_DECISIONS = 1_000  # exclusions, and likewise waivers
MAX_EQUATIONS = 200
