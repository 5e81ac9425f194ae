"""The table of the user's own tests."""

from collections.abc import Sequence

import numpy as np

from regreport import cells
from regreport.document import Cell, Heading, Section, Table
from regreport.model.hypotheses import Hypothesis, Result
from regreport.model.study import Study
from regreport.wording import p_clause

_RESULTS: dict[Result, str] = {
    "supported": "support",
    "contradicted": "contradict",
    "not shown": "neither support nor contradict",
    "rejected": "reject",
    "not rejected": "do not reject",
    "cannot be tested": "cannot test",
}


def table(tests: Sequence[Hypothesis], study: Study) -> Table:
    rows: list[list[Cell]] = [
        [
            test.hypothesis,
            test.test,
            cells.supported(test.estimate, test.std_error),
            cells.fixed(test.statistic),
            cells.p_value(test.p, study.alpha),
            test.result.capitalize(),
        ]
        for test in tests
    ]
    heads = ["Hypothesis", "Test", "Left − right", "Statistic", "p", "Result"]
    return Table("hypotheses", f"The declared hypotheses, judged at p < {study.alpha:.4g}.", heads, rows)


def sentence(test: Hypothesis) -> str:
    clause = f" ({p_clause(test.p)})" if np.isfinite(test.p) else ""
    return f"The data {_RESULTS[test.result]} the hypothesis on the coefficients, “{test.hypothesis}”{clause}."


def describe(tests: Sequence[Hypothesis], study: Study) -> Section:
    return Section("model", "", "", [Heading("Hypotheses"), table(tests, study)] if tests else [])
