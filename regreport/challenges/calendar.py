"""A trend, and terms for the season, each added to the model."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from regreport.challenges.likelihood import EVIDENCE, LEAST_GAIN, Likelihood
from regreport.challenges.trial import Trial, try_out
from regreport.design.syntax import spelt
from regreport.model.alternatives import Proposal
from regreport.model.conclusions import Conclusions
from regreport.model.study import Study

MIN_DF = 8
MIN_CYCLES = 2
CHANCE = 0.001
TREND_CHANCE = 0.01  # its one column is the first that a statistician would add


@dataclass(frozen=True)
class Added:
    trial: Trial
    term: str


def trend_term(study: Study) -> str | None:
    """`time` itself, unless the model has a number made from it."""
    time = study.plan.time
    if time is None or time.op != "column" or study.fit.df < MIN_DF:
        return None
    numeric = (node for node in study.plan.declared.variables() if not study.is_category(node))
    return None if any(time.name in node.columns() for node in numeric) else time.name


def season_term(study: Study) -> str | None:
    time, step = study.plan.time, study.plan.step
    if time is None or step is None or time.op != "column" or not step.season:
        return None
    parts = {4: "quarter", 5: "weekday", 7: "weekday"} if step.months != 2 else {}
    part = "hour" if step.unit == "days" and step.size < 0.9 else parts.get(step.season, "month")
    text = f"{part}({spelt(time)})"
    has_room = study.fit.df - min(step.season, 24) >= MIN_DF and len(study.sample) >= MIN_CYCLES * step.season
    return text if has_room and study.plan.names.term(text).node not in study.plan.declared.variables() else None


async def try_adding(conclusions: Conclusions, declared: Likelihood, name: str, term: str | None) -> Added | None:
    """Nothing was searched for, so a column costs less than in the other challenges."""
    study = conclusions.study
    if term is None:
        return None
    proposal = Proposal(name, "challenge", study.plan.formula(study.response.text, [*study.plan.declared.texts, term]))
    columns = declared.df - Likelihood.of(study, proposal, study.sample).df
    if columns < 1:
        return None
    rows, left = len(study.sample), declared.df - columns
    # With few rows, a dozen columns gain far more by chance than any fixed cost allows for.
    chance = TREND_CHANCE if columns == 1 else CHANCE
    by_chance = rows * np.log1p(columns / left * fdtri(columns, left, 1 - chance)) if left > 0 else np.inf
    cost = max(EVIDENCE + 3 * columns, LEAST_GAIN * rows, float(by_chance))
    return Added(await try_out(conclusions, proposal, cost), term)
