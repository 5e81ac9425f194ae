"""The table of the user's own tests."""

from collections.abc import Sequence

import numpy as np

from regreport import cells
from regreport.document import Cell, Heading, Section, Table
from regreport.model.hypotheses import Hypothesis
from regreport.model.study import Study


def describe(tests: Sequence[Hypothesis], study: Study) -> Section:
    def reading(test: Hypothesis) -> str:
        if np.isnan(test.p):
            return "Cannot be tested"
        if test.test == "one-sided t":
            return "Supported" if test.p < study.alpha else "Not shown"
        return "Rejected" if test.p < study.alpha else "Not rejected"

    rows: list[list[Cell]] = [
        [
            test.hypothesis,
            test.test,
            cells.supported(test.estimate, test.std_error),
            cells.fixed(test.statistic),
            cells.p_value(test.p, study.alpha),
            reading(test),
        ]
        for test in tests
    ]
    heads = ["Hypothesis", "Test", "Left − right", "Statistic", "p", "Result"]
    table = Table("hypotheses", f"The declared hypotheses, judged at p < {study.alpha:.4g}.", heads, rows)
    return Section("model", "", "", [Heading("Hypotheses"), table] if tests else [])
