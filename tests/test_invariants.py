"""A sample of the public tables on which every report must be true to its own numbers."""

import pytest
from invariants import broken, public_tables


@pytest.mark.parametrize("name", public_tables(seed=0, count=16, most_rows=500))
def test_a_report_on_a_public_table_holds_every_invariant(name):
    assert broken(name) == []
