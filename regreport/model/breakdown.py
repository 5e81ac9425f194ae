"""Scores of rows that the model never saw, for all of them and by the levels of `breakdown`."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Frame, Labels, joined
from regreport.data.scan import Reducer
from regreport.design.evaluate import day_text, values
from regreport.design.survey import MAX_LEVELS, ordered_levels
from regreport.design.syntax import Term
from regreport.errors import Refusal
from regreport.model.scoring import Predicted, misses_of, score_of
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.hashing import seeded_uniform

MOST_ROWS = 1_000_000  # past this, the scores are those of a seeded sample
_MISSES = ("\0miss", "\0actual", "\0covered", "\0extrapolated")  # no column can have these names


@dataclass(frozen=True)
class Scores:
    """In the response's own units, with every row counted once."""

    rows: int
    rmse: float
    bias: float  # actual − predicted
    mape: float  # of the rows whose actual is not zero
    median_ratio: float  # predicted ÷ actual
    coverage: float
    extrapolated: float
    unscored: int

    @classmethod
    def of(cls, table: Floats) -> "Scores":
        plain = score_of(table)
        shares = table[0] / table[1]
        shares = shares[np.isfinite(shares)]
        mape, ratio = (np.abs(shares).mean(), np.median(1 - shares)) if len(shares) else (np.nan, np.nan)
        return cls(plain.rows, plain.rmse, plain.bias, mape, ratio, plain.coverage, plain.extrapolated, plain.unscored)


@dataclass(frozen=True)
class Level(Scores):
    name: str


@dataclass(frozen=True)
class Breakdown:
    name: str
    levels: list[Level]
    is_sampled: bool = field(metadata=INTERNAL)


async def score_by_level(
    study: Study, predict: Callable[[Frame], Predicted], rows: int
) -> tuple[Scores, list[Breakdown]]:
    plan, scale, share, seed = study.plan, study.scale, MOST_ROWS / rows, study.config.seed
    nodes = {term.text: term.node for term in plan.breakdown}

    def misses(frame: Frame) -> Frame:
        columns = dict(zip(_MISSES, misses_of(predict(frame), scale, frame), strict=True))
        own = Frame(frame.row, {**columns, **{text: values(node, frame) for text, node in nodes.items()}})
        return own.take(seeded_uniform(frame.row, seed) < share)

    scored = await Reducer(misses, joined)
    table = np.array([scored.columns[name] for name in _MISSES])
    return Scores.of(table), [
        Breakdown(term.text, _levels(study, term, scored, table), share < 1) for term in plan.breakdown
    ]


def _levels(study: Study, term: Term, scored: Frame, table: Floats) -> list[Level]:
    column = scored.columns[term.text]
    if isinstance(column, Labels):
        names = list(ordered_levels(study.plan, term.node, column.counts(), with_reference=False))
        codes = column.places_in(names)
    else:
        distinct = np.unique(column[~np.isnan(column)])
        spell = day_text if study.plan.kind(term.node) == "date" else "{:.15g}".format
        names, codes = (
            list(map(spell, distinct[: MAX_LEVELS + 1].tolist())),
            np.where(np.isnan(column), -1, np.searchsorted(distinct, column)),
        )
    if len(names) > MAX_LEVELS:
        raise Refusal(
            f"{study.plan.file.place('breakdown')}: '{term.text}' has more than {MAX_LEVELS:,} levels, the limit."
        )
    order = np.argsort(codes, kind="stable")
    missing, *pieces = np.split(table[:, order], np.searchsorted(codes[order], np.arange(len(names))), axis=1)
    parts = [*zip(names, pieces, strict=True), ("(missing)", missing)]
    return [Level(**vars(Scores.of(piece)), name=name) for name, piece in parts if piece.size]


async def left_out_by_level(study: Study) -> list[Breakdown]:
    """With no `holdout`, each row is predicted from all the others."""
    if study.config.holdout or not study.plan.breakdown:
        return []
    fit, critical = study.fit, study.fit.critical(study.config.confidence)

    def predict(frame: Frame) -> Predicted:
        rows = fit.on(frame)
        return Predicted(rows.left_out, np.abs(rows.studentized) <= critical)

    return (await score_by_level(study, predict, fit.n))[1]
