"""One record for every test of an assumption, and the rule that grades it."""

from dataclasses import dataclass, field

import numpy as np

from regreport.document import Outcome
from regreport.published import INTERNAL

WARN_P = 0.05
FAIL_P = 0.001
FINDING_P = 0.01  # a report runs several checks, and sound data should rarely raise any


@dataclass(frozen=True)
class Check:
    name: str
    status: Outcome
    statistic: float
    p: float
    size: float
    reason: str
    test: "Test" = field(metadata=INTERNAL)
    lag: int | None = None  # of a test of autocorrelation

    @property
    def is_finding(self) -> bool:
        return self.status in ("warn", "fail") and self.p < FINDING_P


@dataclass(frozen=True)
class Test:
    """With many rows everything is significant, so a departure must also reach a size."""

    name: str
    asks: str
    method: str
    size_is: str
    warn_size: float
    fail_size: float

    def graded(self, statistic: float, p: float, size: float) -> Check:
        if np.isnan(p):
            return self.skipped("the test is undefined for this model")
        status: Outcome = "pass"
        reason = "within chance" if p >= WARN_P else "too small to matter"
        if p < FAIL_P and size >= self.fail_size:
            status, reason = "fail", "clear and large"
        elif p < WARN_P and size >= self.warn_size:
            status, reason = "warn", "clear, but moderate" if p < FAIL_P else "some evidence"
        return Check(self.name, status, statistic, p, size, reason, self)

    def skipped(self, reason: str, statistic: float = np.nan, p: float = np.nan) -> Check:
        return Check(self.name, "not assessed", statistic, p, np.nan, reason, self)
