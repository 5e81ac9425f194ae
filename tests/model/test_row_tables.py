"""The tables that have a line for each row."""

import numpy as np
import pytest
from challenges.tables import least_squares, public
from support import analyse, example, linear

from regreport.document import Figure, Points, Table


def test_row_diagnostics_carry_the_inputs_and_the_responses_own_units():
    table = linear().rename(columns={"b": "fitted"})
    rows = analyse(table, ["a", "fitted", "g"], "log(y)").rows
    columns = [table.a, table.fitted, table.g == "q", table.g == "r"]
    beta = least_squares(np.log(table.y), *columns)
    predicted = np.exp(beta[0] + np.column_stack(columns).astype(float) @ beta[1:])
    assert (list(rows.g), list(rows["input fitted"])) == (list(table.g), list(table.fitted))
    assert list(rows.difference) == pytest.approx(list(table.y - predicted))


@pytest.mark.parametrize(
    ("table", "response"), [(example("mtcars").iloc[:, 1:], "mpg"), (public("robustbase", "hbk"), "Y")]
)
def test_every_row_that_a_plot_or_a_finding_names_is_among_the_unusual_rows(table, response):
    sections = analyse(table, "all", response)._run.report.sections
    blocks = [block for section in sections for block in section.blocks]
    layers = [layer for own in blocks if isinstance(own, Figure) for panel in own.panels for layer in panel.layers]
    named = {layer.ids[at] for layer in layers if isinstance(layer, Points) for at in layer.named}
    named |= {name for section in sections for finding in section.findings for name in finding.rows[:8]}
    unusual = next(own for own in blocks if isinstance(own, Table) and own.key == "unusual-rows")
    assert named
    assert named <= {row[0] for row in unusual.rows[: unusual.shown]}


def test_a_missing_code_is_missing_in_a_file_of_rows_to_predict_too(tmp_path):
    linear().to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "new.csv").write_text("a,b\n3,5\n-999,5\n")
    data = {"path": str(tmp_path / "data.csv"), "missing": [-999]}
    found = analyse(None, ["a", "b"], data=data, predict=str(tmp_path / "new.csv")).to_dict()["predictions"]
    assert [(row["inputs"]["a"], row["fit"] is None) for row in found] == [(3, False), (None, True)]
