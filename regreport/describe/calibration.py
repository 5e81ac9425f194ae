"""A calibration: the unknowns, the curve, the standards calculated back, and the limits."""

import math
from dataclasses import replace

import numpy as np

from regreport import cells
from regreport.describe import phrases
from regreport.document import (
    Axis,
    Band,
    Block,
    Cell,
    Facts,
    Figure,
    Heading,
    Layer,
    Line,
    Number,
    Panel,
    Points,
    Rule,
    Section,
    Status,
    Table,
)
from regreport.judge.calibration_evidence import LOWEST_TOLERANCE, TOLERANCE, is_off, judged_standards
from regreport.model.calibration import DETECTION, QUANTITATION, Calibration, Solved, Standard
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.wording import BLANK, fixed, level, number, percent, sentences, short, supported

TOLERANCES = f"{percent(TOLERANCE)} ({percent(LOWEST_TOLERANCE)} at the lowest)"
SHOWN_ROWS = 60
MOST_TRACED = 6
MOST_POINTS = 800
CURVE_POINTS = 200
WIDE_RANGE = 100  # from the lowest standard to the highest, past which an axis is logarithmic


def signed_percent(share: float) -> str:
    return f"{'+' if round(100 * share, 1) > 0 else ''}{fixed(100 * share, 1)}%" if math.isfinite(share) else BLANK


def span(found: Calibration, study: Study) -> str:
    return f"{short(found.low)} to {phrases.amount(study, short(found.high), found.unknown)}"


def lines(found: Calibration, study: Study) -> list[str]:
    """For page one, above the table of unknowns."""
    if found.turns:
        return []
    limits = found.limits
    detection, quantitation = (
        phrases.amount(study, own, found.unknown) for own in (limits.detection, limits.quantitation)
    )
    said = f"The limit of detection is {detection}, and the limit of quantitation {quantitation}."
    return [_lead(found, study), *([said] if math.isfinite(limits.detection) else [])]


def _lead(found: Calibration, study: Study) -> str:
    opening = f"The {study.fit.n:,} standards run from {span(found, study)}"
    judged = judged_standards(found)
    if not judged:
        return f"{opening}{', and the curve turns among them' if found.turns else ''}."
    if off := sum(map(is_off, judged)):
        back = f"{off:,} of {len(judged):,} {'is' if off == 1 else 'are'} more than {TOLERANCES} off"
    else:
        each = "each" if len(judged) == len(found.standards) else "each but the blanks"
        back = (
            f"{each} is within {fixed(math.ceil(1000 * max(abs(own.error) for own in judged)) / 10, 1)}% of its value"
        )
    return f"{opening}. Calculated back from the curve, {back}{phrases.sample_note(study)}."


def describe(found: Calibration | None, study: Study) -> Section:
    if found is None:
        return Section("calibration", "", "")
    blocks: list[Block] = [table(found, study), _method(study)] if found.solved else []
    blocks += [Heading("The standards"), _figure(found, study), _standards(found, study), *_limits(found, study)]
    return Section("calibration", "Calibration", _lead(found, study), blocks)


def _method(study: Study) -> str:
    return sentences(
        "Each result is where the curve meets the mean of its readings. Its interval allows for the scatter of the "
        "readings, taken to be that of the standards, and for the uncertainty of the curve.",
        None if study.scale.is_linear else f"The mean is taken of {study.response.text}, and shown turned back.",
        f"A reading's weight is {study.plan.weights.text}, at its own result." if study.plan.weights else None,
        "The interval does not cover sampling, preparation or errors in the standards' own values.",
    )


def _response(study: Study) -> str:
    return phrases.titled(study, study.scale.base, phrases.own_response(study))


def table(found: Calibration, study: Study) -> Table:
    def result(own: Solved, value: float, strong: bool = False) -> Number:
        text = supported(value, own.std_error)
        return Number(value, f"({text})") if own.is_outside and math.isfinite(value) else Number(value, text, strong)

    def row(own: Solved) -> list[Cell]:
        read = cells.whole(own.replicates), Number(own.response, short(own.response, 5))
        rest = (result(own, value) for value in (own.std_error, own.lower, own.upper))
        return [own.id, *read, result(own, own.estimate, True), *rest, "; ".join(own.flags) or "within the standards"]

    caption = sentences(
        f"The unknowns' {phrases.titled(study, found.unknown)}, read from their mean {_response(study)}.",
        "Brackets mark an extrapolation." if any(own.is_outside for own in found.solved) else None,
    )
    unit, share = phrases.unit(study, found.unknown), level(study.config.confidence)
    named = f"Result ({unit})" if unit else "Result"
    heads = ["Sample", "Readings", "Response", named, "Std. error", f"Lower {share}", f"Upper {share}", "Remark"]
    return Table("solved", caption, heads, [row(own) for own in found.solved], SHOWN_ROWS)


def _standards(found: Calibration, study: Study) -> Table:
    judged = {id(own) for own in judged_standards(found)}

    def row(own: Standard) -> list[Cell]:
        is_far = id(own) in judged and is_off(own)
        return [
            own.id,
            Number(own.nominal, short(own.nominal, 6)),
            Number(own.response, short(own.response, 7)),
            cells.number(own.calculated, 4),
            Number(100 * own.error, signed_percent(own.error), is_far),
            Status("warn" if is_far else "pass" if id(own) in judged else "not assessed"),
        ]

    caption = (
        f"Each standard's {phrases.titled(study, found.unknown)}, calculated back from its {_response(study)}"
        f"{phrases.sample_note(study)}. It passes within {TOLERANCES}."
    )
    heads = ["Standard", "Nominal", "Response", "Calculated", "Error (%)", "Result"]
    return Table("standards", caption, heads, [row(own) for own in found.standards], SHOWN_ROWS, of_rows=True)


def _limits(found: Calibration, study: Study) -> list[Block]:
    limits = found.limits
    if not math.isfinite(limits.detection):
        return [Heading("Limits"), "There are none: they need scatter about a monotone curve, and a slope at its foot."]
    facts = [
        (f"Detection, {DETECTION} σ / slope", phrases.amount(study, number(limits.detection), found.unknown)),
        (f"Quantitation, {QUANTITATION} σ / slope", phrases.amount(study, number(limits.quantitation), found.unknown)),
    ]
    explained = sentences(
        "σ is the residual standard deviation"
        + (" at the weight of the lowest standard" if study.plan.weights else "")
        + ", and the slope is the curve's at the lowest standard.",
        "The limit of quantitation lies below the lowest standard, so no standard bears it out."
        if limits.quantitation < found.low
        else None,
        "Both are estimates from the curve: confirm them with samples near those levels.",
    )
    return [Heading("Limits"), Facts(facts), explained]


def _shown(found: Calibration) -> list[Standard]:
    return found.standards[:: math.ceil(len(found.standards) / MOST_POINTS)]


def _x_axis(found: Calibration, study: Study) -> Axis:
    return Axis(phrases.titled(study, found.unknown), log=0 < WIDE_RANGE * found.low < found.high)


def _figure(found: Calibration, study: Study) -> Figure:
    standards = _shown(found)
    nominal, errors = np.array([(own.nominal, 100 * own.error) for own in standards]).T
    if not np.isfinite(errors).any():
        return figure(found, study)
    far = [int(at) for at in np.argsort(-np.abs(errors)) if math.isfinite(errors[at]) and is_off(standards[at])]
    reach = 1.15 * max(100 * LOWEST_TOLERANCE, np.nanmax(np.abs(errors)))
    layers: list[Layer] = [Rule("y", 100 * at, signed_percent(at).replace(".0", "")) for at in (-TOLERANCE, TOLERANCE)]
    layers += [Rule("y", 0), Points(nominal, errors, [own.id for own in standards], far[:3])]
    back = Panel("", _x_axis(found, study), Axis("Error (%)", limits=(-reach, reach)), layers)
    caption = "Left: the standards and the fitted curve. Right: the error of each standard, calculated back."
    return Figure(caption, [_curve_panel(found, study, []), back], key="calibration-curve")


def figure(found: Calibration, study: Study) -> Figure:
    """The curve, with the way from each of a few readings to its result."""
    inside = [own for own in found.solved if found.low <= own.estimate <= found.high]
    traced = inside if len(inside) <= MOST_TRACED and _has_one_curve(study) else []
    caption = sentences(
        "The standards and the fitted curve.",
        f"The band holds {level(study.config.confidence)} of single readings." if _has_band(found, study) else None,
        "Dashed lines lead from each unknown's response to its result, if that is within the standards."
        if traced
        else None,
        None if _has_one_curve(study) else "The other inputs are those of the lowest standard.",
    )
    return Figure(caption, [_curve_panel(found, study, traced)], columns=1)


def _has_one_curve(study: Study) -> bool:
    return len({name for node in study.plan.declared.variables() for name in node.columns()}) == 1


def _has_band(found: Calibration, study: Study) -> bool:
    """A weight that is not made from the unknown is known only at the standards."""
    weights = study.plan.weights
    return weights is None or set(weights.node.columns()) <= set(found.unknown.columns())


def _curve_panel(found: Calibration, study: Study, traced: list[Solved]) -> Panel:
    standards, x_axis = _shown(found), _x_axis(found, study)
    nominal, response = np.array([(own.nominal, own.response) for own in standards]).T
    x: Floats = (np.geomspace if x_axis.log else np.linspace)(found.low, found.high, CURVE_POINTS)
    curve = replace(found.curve, frame=found.curve.frame.take(np.zeros(CURVE_POINTS, np.int64)))
    along = curve.forecaster.predict(curve.with_unknown(x))
    layers: list[Layer] = [Band(x, along.lower, along.upper)] if _has_band(found, study) else []
    layers += [Points(nominal, response, [own.id for own in standards]), Line(x, along.fit)]
    foot = min(response.min(), np.nanmin(along.fit, initial=np.inf))
    for own in traced:
        corner = np.array([(found.low, own.response), (own.estimate, own.response), (own.estimate, foot)]).T
        layers.append(Line(corner[0], corner[1], "smooth", own.id))
    is_log = x_axis.log and 0 < WIDE_RANGE * foot < response.max() and not (along.lower <= 0).any()
    return Panel("", x_axis, Axis(_response(study), log=bool(is_log)), layers)
