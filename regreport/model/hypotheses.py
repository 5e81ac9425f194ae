"""The user's own tests: linear in the coefficients, one- or two-sided, single or joint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.design.claims import Claim
from regreport.model.study import Study
from regreport.model.term_tests import joint_test
from regreport.stats.distributions import t_above, t_two_sided

Result = Literal["supported", "contradicted", "not shown", "rejected", "not rejected", "cannot be tested"]


@dataclass(frozen=True)
class Hypothesis:
    hypothesis: str
    test: str
    estimate: float  # of the left side less the right
    std_error: float
    statistic: float
    df: int
    p: float
    result: Result


def measure(claims: Sequence[Claim], study: Study) -> list[Hypothesis]:
    fit, tests = study.fit, []
    for claim in claims:
        estimates, errors = fit.combinations(claim.rows)
        gaps = estimates - claim.values
        if len(gaps) > 1:
            joint = joint_test(fit, claim.text, gaps, claim.rows @ fit.root)
            tests.append(
                Hypothesis(claim.text, "F", np.nan, np.nan, joint.f, joint.df, joint.p, _result(joint.p, claim, study))
            )
            continue
        t = float(gaps[0] / errors[0])
        p = t_above(claim.side * t, fit.df_test) if claim.side else t_two_sided(t, fit.df_test)
        tests.append(
            Hypothesis(
                claim.text,
                "one-sided t" if claim.side else "two-sided t",
                gaps[0],
                errors[0],
                t,
                1,
                p,
                _result(p, claim, study),
            )
        )
    return tests


def _result(p: float, claim: Claim, study: Study) -> Result:
    """A one-sided claim is contradicted if its opposite would be supported."""
    if np.isnan(p):
        return "cannot be tested"
    if not claim.side:
        return "rejected" if p < study.alpha else "not rejected"
    return "supported" if p < study.alpha else "contradicted" if 1 - p < study.alpha else "not shown"
