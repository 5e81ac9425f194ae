"""The words of each finding. Importing a topic's module enters its wording in the table."""

from regreport.describe.findings import advice, assumptions, baseline, calibration, challenges, data, model, rows, time  # noqa: F401
from regreport.describe.findings.table import worded

__all__ = ["worded"]
