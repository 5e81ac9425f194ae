"""What a study concludes, and when another fit concludes otherwise."""

import numpy as np
import pytest
from judge.stubs import above, below, stub
from support import by, estimates, linear, results

from regreport import measures
from regreport.model.conclusions import Conclusions, Estimate, kind_of_change


def estimate(size, p, error=1.0):
    return stub(estimate=size, p=p, std_error=error)


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ((0.1, 0.9), (-0.1, below(0.05)), "sign"),
        ((0.1, 0.9), (-0.1, 0.05), None),
        ((0.0, 0.06), (0.1, 0.04), None),
        ((0.1, 0.01), (-0.1, 0.9), "lost"),
        ((4, 0.01), (4, 0.05), "lost"),
        ((4, 0.01), (4, below(0.05)), None),
        ((4, 0.05), (4, 0.9), None),
        ((4, 1 / 32), (4, above(3 / 32)), "lost"),
        ((4, 1 / 32), (4, 3 / 32), None),
        ((4, 0.05), (4, 0.01), "gained"),
        ((4, below(0.05)), (4, 0.01), None),
        ((4, 0.9), (4, 0.05), None),
        ((4, above(3 / 32)), (4, 1 / 32), "gained"),
        ((4, 3 / 32), (4, 1 / 32), None),
        ((8, 0.001), (above(10), 0.001), "size"),
        ((-8, 0.001), (-below(6), 0.001), "size"),
        ((8, 0.001), (10, 0.001), None),
        ((4, 0.001, 1), (above(5.5), 0.001, 2), "size"),
        ((4, 0.001, 2), (above(5.5), 0.001, 1), "size"),
        ((4, 0.001, 1), (5.5, 0.001, 2), None),
        ((4, 0.5), (40, 0.5), None),
    ],
    ids=str,
)
def test_the_kinds_of_change(before, after, kind):
    assert kind_of_change(estimate(*before), estimate(*after), 0.05) == kind


def test_the_level_and_the_margin_can_be_set():
    before, after = estimate(4, 0.09), estimate(4, 0.11)
    assert [kind_of_change(before, after, 0.1, margin) for margin in (1, 3)] == ["lost", None]


def test_changes_come_gravest_first_and_then_by_the_size_of_the_move():
    moves = {"small": (12, 0.001), "large": (4, 0.001), "same": (9, 0.001), "lost": (9, 0.5), "sign": (-1, 0.001)}
    conclusions = Conclusions(stub(alpha=0.05), [stub(name=name, is_coefficient=True) for name in moves])
    found = conclusions.changes([estimate(9, 0.001)] * 5, [estimate(*own) for own in moves.values()])
    assert [own.name for own in found] == ["sign", "lost", "large", "small"]


def test_an_estimate_has_the_interval_and_the_p_of_t():
    """From a table of t: 2.228 on 10 degrees of freedom is passed by 5%."""
    found = Estimate.of("a", 4.456, 2, 10, 0.95)
    assert (found.p, found.lower, found.upper) == pytest.approx((0.05, 0, 8.912), abs=3e-4)


def concluded(found):
    return {name: own["estimate"] for name, own in by(found["conclusions"]).items()}


def test_a_plain_term_concludes_its_coefficient_even_if_its_quartiles_are_equal():
    table = linear(60).assign(rare=lambda table: 2.5 * (table.index < 6))
    found = results(table, ["log(a)", "b", "rare"])
    expected = np.linalg.lstsq(np.column_stack([np.log(table.a), table.b, table.rare, np.ones(60)]), table.y)[0]
    assert concluded(found) == pytest.approx(dict(zip(["log(a)", "b", "rare"], expected, strict=False)))


def test_a_category_concludes_each_of_five_contrasts_and_only_the_clearest_of_six():
    table = linear(84).assign(six=[f"s{row % 6}" for row in range(84)], seven=[f"t{row % 7}" for row in range(84)])
    table = table.assign(y=table.y + 9 * (table.seven == "t3"))
    found = results(table[["y", "a", "six", "seven"]])
    names = ["a", *(f"six[s{level}]" for level in range(1, 6)), "seven[t3]"]
    assert concluded(found) == pytest.approx({name: estimates(found)[name] for name in names})


def test_many_levels_that_do_not_differ_conclude_nothing():
    table = linear(12).loc[np.repeat(range(12), 7), ["y", "a"]].assign(seven=list("abcdefg") * 12)
    assert list(concluded(results(table))) == ["a"]


def test_a_curve_concludes_its_rise_across_the_data_and_an_interaction_its_coefficients():
    table = linear(80)
    found = results(table, ["a", "a^2", "b", "g", "b:g"], focus=["a", "b"])
    effect, slopes = by(found["effects"])["a"], estimates(found)
    start, end = effect["start"], effect["end"]
    assert set(concluded(found)) == {"a", "b", "b:g[q]", "b:g[r]"}
    assert concluded(found)["a"] == pytest.approx(slopes["a"] * (end - start) + slopes["a^2"] * (end**2 - start**2))
    assert concluded(found)["b:g[r]"] == pytest.approx(slopes["b:g[r]"])
    assert list(concluded(results(table, ["a", "b", "g", "b:g"], focus=["a"]))) == ["a"]


def test_a_step_runs_between_the_quartiles_and_is_marked_if_it_is_a_coefficient(monkeypatch):
    made, conclusions_of = [], measures.conclusions_of
    monkeypatch.setattr(measures, "conclusions_of", lambda *args: made.append(conclusions_of(*args)) or made[-1])
    table = linear(105).assign(a=np.arange(1, 106), b=lambda table: table.b - 5, w=np.sin(np.arange(105)))
    table = table.assign(six=(list("abcdef") * 18)[:105], seven=list("abcdefg") * 15)
    terms = ["a", "b", "b^2", "w", "six", "seven", "w:six", "w:seven"]
    results(table.assign(y=table.y + table.b**2), terms, focus=["a", "b", "w"])
    items = {own.name: own for own in made[0].items}
    assert (items["a"].step.start, items["a"].step.end, items["a"].step.per) == (27, 79, 52)
    assert items["b"].step.per == 1
    assert [items[name].is_coefficient for name in ("a", "b", "w:six[f]")] == [True, False, True]
    assert "w:seven[b]" not in items
