"""What every diagnostic starts from: the plan, the declared fit and a sample of the rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regreport.config.schema import Acceptance, Config
from regreport.data.frame import Frame, Labels, Values, from_arrow, joined, keys_of
from regreport.data.scan import Reducer, together
from regreport.data.table import Spare
from regreport.design.claims import Claim
from regreport.design.evaluate import labels_of, numbers, values
from regreport.design.inverse import Scale, scale_of
from regreport.design.layout import Layout
from regreport.design.matrix import CodedTerm, Design
from regreport.design.new_rows import NewRows
from regreport.design.plan import Formula, Plan
from regreport.design.selection import RowNames
from regreport.design.survey import Spread, Survey, losses
from regreport.design.syntax import Node, Term
from regreport.errors import Refusal
from regreport.model.fit import Fit, layout_on, least_squares
from regreport.model.forecaster import Forecaster
from regreport.model.sandwich import with_errors
from regreport.stats.arrays import Floats, Mask
from regreport.stats.hashing import seeded_uniform
from regreport.wording import count, listing

SAMPLE_ROWS = 10_000
LEVEL_ROWS = 10  # that the sample takes together from an absorbed level
MIN_RIDGE_ROWS = 5


@dataclass(frozen=True)
class Study:
    plan: Plan
    survey: Survey
    fit: Fit
    sample: Frame  # every row, or about SAMPLE_ROWS of them
    spare: Frame  # the sampled rows that the unused columns were kept for, with them
    claims: Sequence[Claim]
    new_rows: NewRows | None  # to predict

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
    def row_names(self) -> RowNames:
        return RowNames.of_plan(self.plan)

    @property
    def is_sampled(self) -> bool:
        return len(self.sample) < self.fit.n

    @property
    def sample_df(self) -> int:
        """What a fit to the sample has left."""
        layout = layout_on(self.fit.design, self.sample)
        return len(self.sample) - len(self.fit.kept) - (layout.rank - 1 if layout else 0)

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

    @cached_property
    def input_of(self) -> dict[str, Node]:
        """For each column under the predictors, the input that moves it."""
        return {name: node for node in self.plan.declared.inputs() for name in node.columns()}

    @cached_property
    def whole_terms(self) -> list[CodedTerm]:
        """Terms in the focus whose own coefficient is the answer, and not the effect of each column in them.

        They are a ratio or a sum of columns that no other term uses, and a derived column that `focus` names.
        """
        declared = self.plan.declared
        uses = Counter(name for term in declared.predictors for name in term.node.columns())
        named = {term.node for term in self.plan.focus}.difference(declared.inputs())

        def is_whole(node: Node) -> bool:
            is_own = len(node.variables()) > 1 and all(uses[name] == 1 for name in node.columns())
            return (is_own and self.is_focus(node)) or (node.op == "derived" and node in named)

        terms = self.fit.design.terms
        return [own for own in terms if own.is_number and is_whole(own.term.node) and self.fit.kept_of(own)]

    @cached_property
    def flags_of_one_cluster(self) -> list[Node]:
        """The 0/1 terms of a declared focus whose ones all lie in one cluster, as a single treated state does."""
        if self.plan.cluster is None or self.is_sampled:
            return []
        clusters = keys_of(values(self.plan.cluster, self.sample))
        named = (term.node for term in self.plan.focus if term.node in self.survey.spreads)
        flags = (node for node in named if self.spread(node).is_flag and self.distinct(node) == 2)
        return [node for node in flags if len(np.unique(clusters[numbers(node, self.sample) == 1])) == 1]

    def spread(self, node: Node) -> Spread:
        return self.survey.spreads[node]

    def is_category(self, node: Node) -> bool:
        return self.plan.kind(node) == "category"

    def is_focus(self, node: Node) -> bool:
        """Whether the study is about this input. With no `focus`, it is about them all."""
        named = {name for term in self.plan.focus for name in term.node.columns()}
        return not named or bool(named.intersection([*node.columns(), *node.sources()]))

    @property
    def group(self) -> str | None:
        """Under `by`, the one whose rows these are."""
        return labels_of(self.plan.by, self.sample)[np.arange(1)].texts()[0] if self.plan.by else None

    @property
    def waivers(self) -> list[Acceptance]:
        return [waiver for waiver in self.config.accept if waiver.group in (None, self.group)]

    def varies(self, node: Node) -> bool:
        if self.is_category(node):
            return len(self.survey.counts[node.name]) > 1
        return self.spread(node).low < self.spread(node).high

    def forecaster(self, fit: Fit) -> Forecaster:
        numeric = [node for node in fit.design.formula.inputs() if node in self.survey.spreads]
        ranges = {node: (self.spread(node).low, self.spread(node).high) for node in numeric}
        critical = fit.critical(self.config.confidence)
        return Forecaster(
            fit.design,
            self.scale_of(fit.design.formula),
            fit.beta,
            fit.root,
            fit.sigma,
            critical,
            ranges,
            fit.estimable if fit.aliased else None,
        )

    def quartiles(self, node: Node) -> Floats:
        return self.sample.once((node, "quartiles"), lambda: np.quantile(numbers(node, self.sample), [0.25, 0.5, 0.75]))

    def distinct(self, node: Node) -> int:
        return self.sample.once((node, "distinct"), lambda: len(np.unique(numbers(node, self.sample))))


async def begin_study(
    plan: Plan,
    survey: Survey,
    design: Design,
    layout: Layout | None,
    spare: Spare,
    claims: Sequence[Claim],
    new_rows: NewRows | None,
) -> Study:
    share, seed = SAMPLE_ROWS / survey.rows_used, plan.config.seed
    fit, sample = await together(
        least_squares(design, layout),
        Reducer(lambda frame: frame.take(seeded_uniform(frame.row, seed) < share), joined),
    )
    _check_what_is_left(plan, fit)
    if not fit.df and fit.n < MIN_RIDGE_ROWS:
        coefficients = count(fit.parameters + len(fit.aliased), "coefficient")
        raise Refusal(
            f"Too few rows: {coefficients} cannot be judged on {count(fit.n, 'row')}. "
            + (losses(survey.dropped, survey.missing) or "Add rows, or drop predictors.")
        )
    if not fit.slopes:
        raise Refusal(f"{plan.file.place('predictors')}: no predictor varies among the {fit.n:,} rows that are used.")
    robust, with_spare = with_errors(fit, plan.config.errors, plan), _with_spare(sample, spare)
    if (layout := fit.design.layout) and share < 1:
        fit, sample = await together(robust, _by_level(layout, share, seed))
    else:
        fit = await robust
    return Study(plan, survey, fit, sample, with_spare, claims, new_rows)


def _check_what_is_left(plan: Plan, fit: Fit) -> None:
    if (absorber := fit.design.absorber) is None:
        return
    effects = f"{plan.file.place('absorb')}: the effects of {listing(fit.design.absorbed)}"
    if absorber.is_flat[-1]:
        raise Refusal(f"{effects} give '{plan.declared.response.text}' exactly, so nothing is left. Absorb less.")
    if not fit.slopes:
        raise Refusal(f"{effects} leave nothing of any predictor. Absorb less, or add one that varies within them.")


async def _by_level(layout: Layout, share: float, seed: int) -> Frame:
    """Rows drawn one by one would each be alone in a small level. Every row still has the same chance."""
    sizes = np.bincount(layout.factors.codes[0], layout.rows)
    chances = np.clip(LEVEL_ROWS / sizes, share, 1)
    chances[seeded_uniform(layout.levels[0].keys, seed + 3) >= share / chances] = 0

    def is_drawn(frame: Frame) -> Mask:
        return np.asarray(seeded_uniform(frame.row, seed) < chances[layout.codes(frame)[0]])

    return await Reducer(lambda frame: frame.take(is_drawn(frame)), joined)


def _with_spare(sample: Frame, spare: Spare) -> Frame:
    if spare.batch is None:
        return sample
    unused = from_arrow(spare.batch)
    rows = sample.where(np.isin(sample.row, unused.row))
    return Frame(rows.row, {**unused.take(np.searchsorted(unused.row, rows.row)).columns, **rows.columns})
