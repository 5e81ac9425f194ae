"""This run against the last one and against its gates."""
