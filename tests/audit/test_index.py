"""The index of runs."""

import shutil
from pathlib import Path

import numpy as np
from support import linear, project

from regreport.archive.index import write_index
from regreport.document import Line, Rule


def blocks_of_index(history):
    reports = []
    write_index(history, lambda report: reports.append(report) or b'<meta name="generator" content="regreport">')
    return reports[0].sections[0].blocks


def test_it_lists_the_runs_with_why_they_failed_and_then_plots_each_model_by_date(tmp_path, cli):
    months = [("2024-02-29", ""), ("2024-01-31", "gates: {min_rows: 99}"), ("2024-03-31", "intercept: false")]
    for date, settings in months:
        cli("run", project(tmp_path, linear(40), settings) / "model.yaml", "--as-of", date, "--formats", "")
    table, figure = blocks_of_index(tmp_path / "reports/model")
    notes = {row[0].text: row[table.heads.index("Note")] for row in table.rows}
    assert list(notes) == ["2024-03-31", "2024-01-31", "2024-02-29"]
    assert notes["2024-01-31"] == "The number of rows used is 40, below the limit of 99."
    for panel in figure.panels:
        lines = [layer.x.astype("datetime64[D]") for layer in panel.layers if isinstance(layer, Line)]
        assert [np.datetime_as_string(x).tolist() for x in lines] == [["2024-01-31", "2024-02-29"], ["2024-03-31"]]
        assert (panel.x.time, sum(isinstance(layer, Rule) for layer in panel.layers)) == ("days", 1)


def test_a_new_release_alone_breaks_no_line(tmp_path, cli):
    shutil.copytree(Path(__file__).with_name("release-0.1.0"), tmp_path, dirs_exist_ok=True)
    cli("run", tmp_path / "sales.yaml", "--formats", "")
    table, figure = blocks_of_index(tmp_path / "runs/sales")
    assert [len(layer.x) for layer in figure.panels[0].layers if isinstance(layer, Line)] == [len(table.rows)] == [3]
