"""Effects as plots and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regreport import cells
from regreport.describe import phrases, time_axis
from regreport.describe.effect_sentences import ends_of, step_in_words
from regreport.design.evaluate import labels_of, numbers
from regreport.design.syntax import Node
from regreport.diagnostics.plotted import Plotted
from regreport.document import (
    Axis,
    Band,
    Cell,
    Figure,
    Heading,
    Intervals,
    Layer,
    Line,
    Number,
    Panel,
    Points,
    Section,
    Table,
)
from regreport.model.effects import Effect, design_rows, grid, in_each_level
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.wording import level, sentences, supported

PLOTTED = 12
MOST_LINES = 6
MOST_LEVELS = 40
GOLDEN_RATIO = (1 + 5**0.5) / 2


def describe(effects: Sequence[Effect], study: Study, plotted: Plotted) -> Section:
    if study.fit.obstacle or not effects:
        return Section("model", "", "")
    shown = effects[:PLOTTED]
    caption = sentences(
        f"{'Median' if study.scale.steps else 'Mean'} {phrases.own_response(study)} across each predictor, with its "
        f"{level(study.config.confidence)} band"
        + (", the others at their medians or most common levels." if len(effects) > 1 else "."),
        "Each point is a row, moved to those values of the others." if len(effects) > 1 else None,
        f"The clearest relation is with {phrases.label(study, shown[0].node)}." if len(effects) > 1 else None,
        f"The {PLOTTED} clearest of {len(effects):,} are shown." if len(effects) > PLOTTED else None,
    )
    # A long list of levels makes a tall panel, so those come last.
    panels = sorted((panel(effect, study, plotted) for effect in shown), key=lambda own: len(own.x.names) > MOST_LINES)
    figure = Figure(caption, _on_one_scale(panels), columns=2 if len(shown) in (1, 2, 4) else 3)
    return Section("model", "", "", [Heading("Effects"), figure, *by_level(effects, study)])


def by_level(effects: Sequence[Effect], study: Study) -> Iterator[Table]:
    """Where a focus interacts with a category, its effect in every level."""
    pairs = [(own, node) for own in effects if study.plan.focus and study.is_focus(own.node) for node in own.given]
    for place, (effect, partner) in enumerate((pair for pair in pairs if study.is_category(pair[1])), 1):
        rows: list[list[Cell]] = []
        for name, own in in_each_level(study, effect, partner).items():
            ends, error, sign, _ = ends_of(own, study)
            shown = (Number(end, supported(end, error) + sign * np.isfinite(end).item()) for end in ends)
            size = cells.whole(study.survey.counts[partner.name][name])
            rows.append([name, size, *shown, cells.p_value(own.p, study.alpha)])
        label = phrases.label(study, partner)
        caption = (
            f"What goes with {step_in_words(effect, study)}, in each level of {label}: the change in "
            f"{ends_of(effect, study)[3]}, with its {level(study.config.confidence)} interval."
        )
        yield Table(
            f"effect-by-level-{place}", caption, [label, "Rows", "Effect", "from", "to", "p"], rows, MOST_LEVELS
        )


def _on_one_scale(panels: list[Panel]) -> list[Panel]:
    """So that a flat effect looks flat."""
    spans = [layer for panel in panels for layer in panel.layers if isinstance(layer, Band | Intervals)]
    points = [layer.y for panel in panels for layer in panel.layers if isinstance(layer, Points)]
    ends = np.concatenate([*points, *(end for layer in spans for end in (layer.lower, layer.upper))])
    ends = ends[np.isfinite(ends)]
    if len(panels) < 2 or not len(ends):
        return panels
    limits = (ends.min() - 0.04 * np.ptp(ends), ends.max() + 0.04 * np.ptp(ends))
    return [replace(panel, y=replace(panel.y, limits=limits)) for panel in panels]


def panel(effect: Effect, study: Study, plotted: Plotted) -> Panel:
    node = effect.node
    values = grid(study, node)[:MOST_LEVELS]

    def along(others: dict[Node, float | str]) -> tuple[Floats, Floats, Floats]:
        centre, errors = study.fit.combinations(
            design_rows(study, [{**effect.given, node: value, **others} for value in values])
        )
        return study.scale.back(centre), *study.scale.band(centre, study.fit.critical(study.config.confidence) * errors)

    def moved(own_x: Floats, x: Floats) -> Floats:
        """Each row's response, with the other inputs at their typical values."""
        own_y = numbers(study.response.node, plotted.frame)
        if len(study.plan.declared.inputs()) > 1:
            curve = study.fit.combinations(design_rows(study, [{**effect.given, node: value} for value in values]))[0]
            own_y = own_y - study.fit.on(plotted.frame).fitted + np.interp(own_x, x, curve, np.nan, np.nan)
        return study.scale.back(own_y)

    y = Axis(phrases.titled(study, study.scale.base, phrases.own_response(study)))
    centre, lower, upper = along({})
    if study.is_category(node):
        every = len(study.survey.counts[node.name])
        title = phrases.label(study, node) + (f" (first {MOST_LEVELS} of {every:,})" if every > MOST_LEVELS else "")
        names = list(map(str, values))
        places = labels_of(node, plotted.frame).places_in(names).astype(float)
        places[places < 0] = np.nan
        # Beside the level's own mark, and spread evenly so that they do not hide each other.
        beside = places + 0.1 + 0.25 * (GOLDEN_RATIO * np.arange(len(places)) % 1)
        points = plotted.points(beside, moved(places, np.arange(len(names), dtype=float)))
        return Panel("", Axis(title, names=names), y, [points, Intervals(centre, lower, upper)])
    x, own_x = np.array(values, float), numbers(node, plotted.frame)
    layers: list[Layer] = [Band(x, lower, upper), plotted.points(own_x, moved(own_x, x)), Line(x, centre)]
    splitters = [other for other in effect.given if study.is_category(other) and len(grid(study, other)) <= MOST_LINES]
    if splitters:
        curves = {str(name): along({splitters[0]: name}) for name in grid(study, splitters[0])}
        layers = [Band(x, *ends[1:]) for ends in curves.values()]
        layers += [Line(x, ends[0], "series", name) for name, ends in curves.items()]
    return Panel("", time_axis.axis(study, node), y, layers)
