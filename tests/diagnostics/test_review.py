"""What must not pass as sound."""

import numpy as np
import pytest
from support import finding, linear, results


def waiver(code):
    return [{"finding": code, "reason": "Known", "until": "2999-01-01"}]


@pytest.mark.parametrize(("lost", "verdict"), [(100, "sound"), (101, "review")])
def test_losing_over_a_third_of_the_rows(lost, verdict):
    assert results(linear(300).assign(a=lambda table: table.a.mask(table.index < lost)))["verdict"] == verdict


@pytest.mark.parametrize(("rows", "severity"), [(5, "serious"), (6, "caution")])
def test_a_fit_that_nothing_can_check(rows, severity):
    assert finding(results(linear(rows), ["a", "b"]), "too_few_rows")["severity"] == severity


def test_a_waived_code_covers_its_own_rows_and_no_others():
    table = linear(60)
    table.loc[3, "y"] = -999
    assert results(table, accept=waiver("missing_code"))["verdict"] == "sound"
    table = linear(60)
    table.loc[[3, 10], "b"], table.loc[20, "y"] = -999, 90
    assert results(table, accept=waiver("missing_code"))["verdict"] == "review"


def test_a_waived_leak_hides_no_outlier():
    table = linear().assign(y=lambda table: table.y + 40 * (np.arange(200) == 5))
    found = results(table, ["a", "b", "g", "y > 20"], accept=waiver("leakage"))
    assert (finding(found, "outlier")["severity"], found["verdict"]) == ("serious", "review")
