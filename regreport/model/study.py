"""What every diagnostic starts from, and the words for the user's columns and rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regreport.config.schema import Config
from regreport.data.frame import Frame, Labels, Values, joined, keys_of
from regreport.data.scan import Reducer, together
from regreport.design.evaluate import day_text, numbers, values
from regreport.design.inverse import Scale, scale_of
from regreport.design.matrix import Design
from regreport.design.plan import Formula, Plan
from regreport.design.selection import RowNames
from regreport.design.survey import Spread, Survey, losses
from regreport.design.syntax import Node, Term
from regreport.errors import Refusal
from regreport.model.accuracy import Forecaster
from regreport.model.fit import Fit, least_squares
from regreport.model.sandwich import with_errors
from regreport.stats.arrays import Floats
from regreport.stats.hashing import lottery
from regreport.wording import count, number, short

SAMPLE_ROWS = 10_000
MIN_RIDGE_ROWS = 5
CURRENCY_SIGNS = ("$", "€", "£", "¥")


@dataclass(frozen=True)
class Study:
    plan: Plan
    survey: Survey
    fit: Fit
    sample: Frame  # every row, or about SAMPLE_ROWS of them

    @property
    def config(self) -> Config:
        return self.plan.config

    @property
    def alpha(self) -> float:
        return 1 - self.config.confidence

    @property
    def response(self) -> Term:
        return self.plan.declared.response

    @cached_property
    def scale(self) -> Scale:
        return self.scale_of(self.plan.declared)

    def scale_of(self, formula: Formula) -> Scale:
        return scale_of(formula.response.node, self.survey.positive)

    @property
    def own_response(self) -> str:
        """The response before any transform."""
        return self.label(self.scale.base, None if self.scale.base.is_variable else self.response.text)

    @property
    def row_names(self) -> RowNames:
        return RowNames.of_plan(self.plan)

    @property
    def sample_note(self) -> str:
        """To follow a statement that rests on the sample."""
        return f" (from a seeded sample of {len(self.sample):,} rows)" if len(self.sample) < self.fit.n else ""

    @cached_property
    def unclustered(self) -> list[Node]:
        """The categories with a level in just one cluster, whose residuals then sum to zero by construction."""
        if self.plan.cluster is None:
            return []
        clusters = np.unique(keys_of(values(self.plan.cluster, self.sample)), return_inverse=True)[1]

        def has_lone_level(labels: Values, counts: Mapping[str, int]) -> bool:
            assert isinstance(labels, Labels)
            levels = labels.places_in(list(counts))
            spans = np.bincount(np.unique(levels * len(levels) + clusters) // len(levels), minlength=len(counts))
            well_sampled = np.bincount(levels, minlength=len(counts)) >= np.minimum(list(counts.values()), 5)
            return bool(((spans == 1) & well_sampled).any())

        categories = filter(self.is_category, self.plan.declared.inputs())
        return [node for node in categories if has_lone_level(values(node, self.sample), self.survey.counts[node.name])]

    def spread(self, node: Node) -> Spread:
        return self.survey.spreads[node]

    def is_category(self, node: Node) -> bool:
        return self.plan.kind(node) == "category"

    def varies(self, node: Node) -> bool:
        if self.is_category(node):
            return len(self.survey.counts[node.name]) > 1
        return self.spread(node).low < self.spread(node).high

    def forecaster(self, fit: Fit) -> Forecaster:
        numeric = [node for node in fit.design.formula.inputs() if not self.is_category(node)]
        ranges = {node: (self.spread(node).low, self.spread(node).high) for node in numeric}
        critical = fit.critical(self.config.confidence)
        return Forecaster(fit.design, self.scale, fit.beta, fit.root, fit.sigma, critical, ranges)

    async def refit(self, design: Design) -> Fit:
        return await with_errors(await least_squares(design), self.config.errors, self.plan.cluster, self.plan.time)

    def quartiles(self, node: Node) -> Floats:
        return self.sample.once((node, "quartiles"), lambda: np.quantile(numbers(node, self.sample), [0.25, 0.5, 0.75]))

    def distinct(self, node: Node) -> int:
        return self.sample.once((node, "distinct"), lambda: len(np.unique(numbers(node, self.sample))))

    def label(self, node: Node, spelling: str | None = None) -> str:
        own = self.plan.columns[node.name].label if node.op == "column" else None
        return self.plan.setting(node).label or own or spelling or node.name

    def term_label(self, term: Term) -> str:
        return self.label(term.node, term.text)

    def unit(self, node: Node) -> str | None:
        return self.plan.setting(node).unit

    def titled(self, node: Node, spelling: str | None = None) -> str:
        """For an axis: "Distance (miles)"."""
        unit = self.unit(node) or ("days since 1970" if self.plan.kind(node) == "date" else None)
        return self.label(node, spelling) + (f" ({unit})" if unit else "")

    def value(self, node: Node, value: float) -> str:
        return day_text(np.floor(value)) if self.plan.kind(node) == "date" else short(value)

    def amount(self, value: float | str, node: Node | None = None) -> str:
        """By default, in the response's own units."""
        text, unit = value if isinstance(value, str) else number(value), self.unit(node or self.scale.base)
        if unit in CURRENCY_SIGNS:
            return f"−{unit}{text[1:]}" if text.startswith("−") else f"{unit}{text}"
        return text + ("" if not unit else unit if unit == "%" else f" {unit}")

    def against(self, error: float, declared: float, whose: str = "") -> str:
        """Another model's error, and the declared one's if it has one."""
        return self.amount(error) + (f", against {number(declared)}{whose}" if np.isfinite(declared) else "")

    @property
    def turned_back(self) -> str:
        """To follow an error that is in the response's own units while the model is not."""
        return f" in {self.own_response}" if self.scale.steps else ""

    def called(self, row_id: str) -> str:
        """A row's id within a sentence."""
        return f"{self.plan.id.name if self.plan.id else 'row'} {row_id}" if row_id.isdecimal() else row_id


async def begin_study(plan: Plan, survey: Survey, design: Design) -> Study:
    share, seed = SAMPLE_ROWS / survey.rows_used, plan.config.seed
    fit, sample = await together(
        least_squares(design), Reducer(lambda frame: frame.take(lottery(frame.row, seed) < share), joined)
    )
    if not fit.df and fit.n < MIN_RIDGE_ROWS:
        raise Refusal(
            f"Too few rows: {count(len(design.columns), 'coefficient')} cannot be judged on {count(fit.n, 'row')}. "
            + (losses(survey.dropped, survey.missing) or "Add rows, or drop predictors.")
        )
    if not fit.slopes:
        raise Refusal(f"{plan.file.place('predictors')}: no predictor varies among the {fit.n:,} rows that are used.")
    return Study(plan, survey, await with_errors(fit, plan.config.errors, plan.cluster, plan.time), sample)
