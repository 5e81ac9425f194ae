"""How a test of an assumption is graded."""

import math

import pytest
from judge.stubs import below

from regreport.diagnostics import check

TEST = check.Test("name", "asks", "method", "size is", warn_size=1, fail_size=2)


@pytest.mark.parametrize(
    ("p", "size", "status", "reason", "is_finding"),
    [
        (0.05, 9, "pass", "within chance", False),
        (below(0.05), 1, "warn", "some evidence", False),
        (0.01, 9, "warn", "some evidence", False),
        (below(0.01), 9, "warn", "some evidence", True),
        (0.001, 9, "warn", "some evidence", True),
        (below(0.001), 2, "fail", "clear and large", True),
        (below(0.001), below(2), "warn", "clear, but moderate", True),
        (0.0, below(1), "pass", "too small to matter", False),
        (math.nan, 9, "not assessed", "the test is undefined for this model", False),
    ],
)
def test_a_departure_must_be_both_clear_and_large(p, size, status, reason, is_finding):
    graded = TEST.graded(3.0, p, size)
    assert (graded.status, graded.reason, graded.is_finding) == (status, reason, is_finding)


def test_a_skipped_check_is_no_finding_whatever_its_p():
    assert not TEST.skipped("too few rows", 3.0, 0.0).is_finding
