"""Page one's figure, and its sentences on refits, controls and hypotheses."""

import numpy as np
import pandas as pd
import pytest
from challenges.tables import least_squares
from support import analyse, example, finding, linear, results

from regreport.document import Figure, Intervals, Points


def figures(result):
    return [block for section in result._run.report.sections for block in section.blocks if isinstance(block, Figure)]


@pytest.fixture(scope="module")
def hills():
    columns = {"time": {"unit": "minutes"}, "climb": {"unit": "feet"}}
    return analyse(example("hills"), ["dist", "climb"], "time", id="race", columns=columns, hypotheses=["dist > 5"])


def test_the_figure_is_in_the_units_of_the_sentence(hills):
    climb = hills._run.report.summary.figure.panels[0]
    assert (climb.title, climb.x.label) == ("For each increase of 1,000 feet in climb", "Change in time (minutes)")
    (bars,) = (layer for layer in climb.layers if isinstance(layer, Intervals))
    table = example("hills")
    kept = table[table.race != "Knock Hill"]
    assert dict(zip(climb.y.names, bars.estimate, strict=True))["Without 1 outlier"] == pytest.approx(
        1000 * least_squares(kept.time, kept.dist, kept.climb)[2]
    )
    # R: 1000 * confint(lm(time ~ dist + climb, MASS::hills))["climb", ]
    assert (bars.lower[0], bars.upper[0]) == pytest.approx((6.870381, 15.225440), abs=1e-6)


def test_only_an_effect_that_a_challenge_changed_is_called_unsettled(hills):
    said = " ".join(hills._run.report.summary.effects)
    assert "The figure for climb is not settled" in said
    assert "The figure for dist" not in said
    assert "The data support the hypothesis on the coefficients, “dist > 5”" in said


def test_page_ones_figure_is_not_drawn_again(hills):
    assert hills._run.report.summary.figure.caption not in [own.caption for own in figures(hills)]


def test_page_one_spares_a_findings_detail_and_says_how_pressing_it_is(hills):
    brief, whole = hills._run.report.summary.findings[0], hills.to_dict()["findings"][0]
    assert whole["message"].startswith(f"{brief.message} The model then passes")
    assert brief.action == f"Before use: {whole['action']}"


def test_the_effect_without_controls_stands_beside_the_declared_one():
    table = linear().assign(q=lambda own: (own.g == "q") * 1)
    result = analyse(table, ["q", "a"], focus=["q"], models={"alone": {"predictors": ["q"]}})
    (said,) = (line for line in result._run.report.summary.effects if line.startswith("With nothing held fixed"))
    first, declared = (float(said.split(word)[1].split()[0].replace("−", "-")) for word in (" q is ", " becomes "))
    assert first == pytest.approx(least_squares(table.y, table.q)[1], abs=0.06)
    assert declared == pytest.approx(least_squares(table.y, table.q, table.a)[1], abs=0.06)
    assert said.endswith("once a is held fixed.")


def test_a_categorys_effect_plot_shows_each_row_beside_its_level():
    table = linear()
    (panel,) = (
        panel for own in figures(analyse(table, ["g"])) for panel in own.panels if "each predictor" in own.caption
    )
    (points,) = (layer for layer in panel.layers if isinstance(layer, Points))
    assert [panel.x.names[round(x)] for x in points.x] == list(table.g)
    assert points.y == pytest.approx(np.array(table.y))


def test_a_year_has_no_thousands_mark():
    table = linear().assign(built=lambda own: 1950 + np.arange(len(own)) % 50, size=lambda own: 1000 + 300 * own.a)
    sections = analyse(table, ["built", "size"])._run.report.sections
    (columns,) = (own for section in sections for own in section.blocks if getattr(own, "key", "") == "numeric-columns")
    greatest = {row[0]: row[5].text for row in columns.rows}
    assert (greatest["built"], greatest["size"]) == ("1999", f"{table['size'].max():,.0f}")


def test_a_model_that_concludes_nothing_does_not_say_that_its_conclusions_stay():
    table = linear()
    table.loc[7, "y"] += 9
    messages = {
        goal: finding(results(table, ["a", "b"], goal=goal), "outlier")["message"] for goal in ("explain", "predict")
    }
    assert "conclusions stay the same" in messages["explain"]
    assert "Without it, the residual standard error falls" in messages["predict"]


def test_a_change_in_a_square_root_is_also_given_in_the_responses_units():
    x = np.tile([0.0, 1.0, 2.0], 7)
    table = pd.DataFrame({"x": x, "y": (10 + 2 * x + np.repeat([-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3], 3)) ** 2})
    said = analyse(table, ["x"], "sqrt(y)")._run.report.summary.effects[0]
    # The median of the root is 12, and a unit of x adds 2.
    assert said.endswith("which takes a typical y from 144 to 196.")
