"""A figure puts each value where its axes say that it is."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from render.sample_reports import days

from regreport.document import Axis, Figure, Intervals, Panel, Points, ScatterMatrix
from regreport.render.figures.arrangement import arrange
from regreport.render.figures.matrix import draw_matrix
from regreport.render.figures.panels import draw_row
from regreport.render.figures.scales import Span, span_of


def draw(panel):
    [drawing] = draw_row([panel], "figure", 228, "#1f4e79")
    return drawing, ElementTree.fromstring(f"<svg>{drawing.svg}</svg>")


def starts(path):
    return [(float(x), float(y)) for x, y in re.findall(r"M ([-\d.]+) ([-\d.]+)", path.get("d"))]


@pytest.mark.parametrize(
    ("span", "labels"),
    [
        (Span(-0.31, 0.31), ["−0.2", "0.0", "0.2"]),
        (Span(2018.8, 2022.2), ["2019", "2020", "2021", "2022"]),
        (Span(0, 4.2e4), ["0", "10,000", "20,000", "30,000", "40,000"]),
        (Span(-1.1e19, 2.2e19), ["−1×10¹⁹", "0", "1×10¹⁹", "2×10¹⁹"]),
        (Span(0.9e-19, 2.6e-19), ["1×10⁻¹⁹", "1.5×10⁻¹⁹", "2×10⁻¹⁹", "2.5×10⁻¹⁹"]),
        (Span(1e9 - 1.2, 1e9 + 2.2), ["999,999,999", "1,000,000,000", "1,000,000,001", "1,000,000,002"]),
        (Span(-2.1, 2.1, log=True), ["0.01", "0.1", "1", "10", "100"]),
    ],
)
def test_ticks_are_round_and_told_apart(span, labels):
    assert [text for _, text in span.ticks(5)] == labels


@pytest.mark.parametrize(("values", "log"), [([0.0, 10, 30], False), ([1.0, 10, 1000], True)])
def test_a_dot_lies_on_the_grid_line_of_its_value(values, log):
    _, svg = draw(Panel("", Axis(names="abc"), Axis(log=log), [Points(np.arange(3.0), np.array(values), "abc")]))
    labels = [text.text for text in svg.iter("text")]
    grid = dict(zip(labels, (y for _, y in starts(svg.find("path"))), strict=False))
    heights = [y for _, y in starts(svg.find("g/path"))]
    assert heights == pytest.approx([grid[f"{value:,.0f}"] for value in values], abs=0.11)
    assert heights == sorted(heights, reverse=True)


def test_a_point_with_no_place_takes_its_id_with_it():
    drawing, svg = draw(
        Panel("", Axis(), Axis(), [Points(np.array([1, np.nan, 3, np.inf]), np.ones(4), "abcd", [1, 2])])
    )
    assert list(drawing.ids) == ["a", "c"]
    assert len(starts(svg.find("g/path"))) == 2
    assert {"a", "b", "c", "d"} & {text.text for text in svg.iter("text")} == {"c"}


def test_a_long_list_of_names_goes_on_in_panels_of_one_scale():
    values = np.arange(60.0)
    layers = [Intervals(values, values - 1, values + 1), Points(values, values, [f"row {n}" for n in range(60)])]
    figure = Figure("", [Panel("Effects", Axis(), Axis(names=[f"x{n}" for n in range(60)]), layers)], 1)
    pieces = [panel for [panel] in arrange(figure, 1, 474)]
    assert len({piece.x.limits for piece in pieces}) == 1 < len(pieces)
    shown = [pair for piece in pieces for pair in zip(piece.y.names, piece.layers[0].estimate, strict=True)]
    assert shown == [(f"x{n}", n) for n in range(60)]
    assert [row for piece in pieces for row in draw(piece)[0].ids] == [f"row {n}" for n in range(60)]


@pytest.mark.parametrize(
    ("time", "values", "labels"),
    [
        ("days", days(["2024-03-01T17", "2024-03-02T07"]), ["1 Mar 18:00", "21:00", "2 Mar 00:00", "03:00", "06:00"]),
        ("days", days(["2023-12-20", "2024-01-10"]), ["25 Dec 2023", "1 Jan 2024", "8 Jan"]),
        ("days", days(["2024-02-29"]), ["28 Feb 2024", "29 Feb", "1 Mar"]),
        ("days", days(["2023-01-01", "2023-12-01"]), ["Jan 2023", "Apr 2023", "Jul 2023", "Oct 2023"]),
        ("days", days(["1949-01-01", "1960-12-01"]), ["1950", "1955", "1960"]),
        ("quarters", days(["2023-07-01", "2024-01-01"]), ["2023 Q3", "2023 Q4", "2024 Q1"]),
        ("years", [2020, 2021], ["2020", "2021"]),
        ("years", [1949.083, 1949.4], ["Feb 1949", "Mar 1949", "Apr 1949", "May 1949"]),
        ("years", [9000, 12_000], ["9000", "10000", "11000", "12000"]),
    ],
)
def test_time_is_ticked_as_dates(time, values, labels):
    assert [text for _, text in span_of(Axis(time=time), [values]).ticks(4)] == labels


@pytest.mark.parametrize("dates", [["2023-10-01", "2024-01-01"], ["2023-12-31", "2024-03-31"]])
def test_a_quarter_is_ticked_where_its_point_lies(dates):
    ticks = span_of(Axis(time="quarters"), [days(dates)]).ticks(4)
    assert ticks == list(zip(days(dates), ["2023 Q4", "2024 Q1"], strict=True))


@pytest.mark.parametrize("columns", [2, 6])
def test_the_matrix_has_a_square_cell_for_each_pair(columns):
    values = np.array([np.zeros(columns), np.ones(columns)])
    drawing = draw_matrix(ScatterMatrix("", list("abcdef")[:columns], values, "pq"), "matrix", 474, "#1f4e79")
    low, high = np.reshape(starts(ElementTree.fromstring(f"<svg>{drawing.svg}</svg>").find("g/path")), (2, -1, 2))
    assert len(low) == columns * (columns - 1) / 2
    widths, heights = np.abs(high - low).T
    assert widths == pytest.approx(heights, abs=0.21)
    assert widths.min() > 60
