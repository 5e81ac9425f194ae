"""The table of the user's own tests."""

from collections.abc import Sequence

from regreport import cells
from regreport.document import Cell, Heading, Section, Table
from regreport.model.hypotheses import Hypothesis
from regreport.model.study import Study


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


def describe(tests: Sequence[Hypothesis], study: Study) -> Section:
    return Section("model", "", "", [Heading("Hypotheses"), table(tests, study)] if tests else [])
