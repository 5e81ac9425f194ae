"""The config, resolved against the data's columns: which terms, which roles, and what to read."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from regreport.config.schema import ColumnSettings, Config, ConfigFile, Kind, clusters_of
from regreport.data.frame import Frame
from regreport.data.table import Column
from regreport.design.evaluate import labels_of, numbers
from regreport.design.functions import FUNCTIONS
from regreport.design.names import Names
from regreport.design.periods import Step
from regreport.design.syntax import Node, Term
from regreport.errors import Refusal, suggest
from regreport.stats.arrays import Floats, Hashes

T = TypeVar("T")


@dataclass(frozen=True)
class Formula:
    response: Term
    predictors: tuple[Term, ...]

    @property
    def texts(self) -> list[str]:
        return [term.text for term in self.predictors]

    def variables(self) -> tuple[Node, ...]:
        """Of the predictors, as they are written."""
        return self._variables

    @cached_property
    def _variables(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(variable for term in self.predictors for variable in term.node.variables()))

    def splines(self) -> dict[Node, str]:
        """Each with its spelling."""
        spelt = (pair for term in self.predictors for pair in zip(term.factors, term.spellings, strict=True))
        return {factor: text for factor, text in spelt if factor.is_basis}

    def inputs(self) -> tuple[Node, ...]:
        """The variables that can change one at a time: a derived one gives way to its columns if they are shared."""
        return self._inputs

    @cached_property
    def _inputs(self) -> tuple[Node, ...]:
        written = self.variables()
        uses = Counter(name for variable in written for name in variable.columns())
        parts = (
            [variable]
            if all(uses[name] == 1 for name in names)
            else [own for own in variable.walk() if own.op == "column" and own.name in names]
            for variable in written
            for names in [variable.columns()]
        )
        return tuple(dict.fromkeys(node for nodes in parts for node in nodes))


@dataclass(frozen=True)
class Plan:
    file: ConfigFile
    names: Names
    declared: Formula
    challengers: Mapping[str, Formula]
    settings: Mapping[str, ColumnSettings]
    keep: tuple[Term, ...]
    focus: tuple[Term, ...]
    ignored: frozenset[str]
    id: Node | None
    where: Term | None
    weights: Term | None
    time: Node | None
    cluster: Node | None
    by: Node | None
    panel: Node | None
    holdout: Term | None
    breakdown: tuple[Term, ...]
    other_weights: Mapping[str, Term] = field(default_factory=dict)  # of the user's models, by name
    other_groups: tuple[Node, ...] = ()  # by which those cluster
    columns: Mapping[str, Column] = field(default_factory=dict)  # known once the data is read
    spare: Mapping[str, Column] = field(default_factory=dict)  # those that the declared model could have, and lacks
    left_out: Mapping[str, str] = field(default_factory=dict)  # by `all`, and why
    clock: Node | None = None  # `time`, as its periods are counted
    step: Step | None = None
    clusters: tuple[Node, ...] = ()  # `cluster` is the first
    absorb: tuple[Term, ...] = ()
    challengers_absorb: Mapping[str, tuple[Term, ...]] = field(default_factory=dict)  # of those that set their own
    singletons: tuple[Hashes, ...] = ()  # for each absorbed factor, the levels that are dropped

    @property
    def config(self) -> Config:
        return self.file.config

    def terms(self) -> tuple[Term, ...]:
        """Of every model, so that all of them get the same rows."""
        formulas = [self.declared, *self.challengers.values()]
        return tuple(dict.fromkeys(term for formula in formulas for term in (formula.response, *formula.predictors)))

    def absorbed(self) -> tuple[Node, ...]:
        """What the absorbed factors of every model are made of."""
        terms = (term for own in (self.absorb, *self.challengers_absorb.values()) for term in own)
        return tuple(dict.fromkeys(node for term in terms for node in term.factors))

    def needed(self) -> tuple[str, ...]:
        """The columns in which a missing value removes the row."""
        nodes = [*(term.node for term in self.terms()), self.weights and self.weights.node, self.time]
        nodes += [*self.clusters, *self.absorbed()]
        nodes += [*(term.node for term in self.other_weights.values()), *self.other_groups]
        return tuple(dict.fromkeys(name for node in nodes if node for name in node.columns()))

    def computed(self) -> list[Node]:
        """Every term that is evaluated on the rows."""
        return [term.node for term in (*self.terms(), self.where, self.weights, self.holdout, *self.breakdown) if term]

    def over_time(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(own for node in self.computed() for own in node.over_time()))

    def groups_named(self, frame: Frame) -> list[str | None]:
        """Under `by`, the group of each row to predict or to solve. None for one that names none, and so is in all."""
        if self.by and self.by.name in frame.columns:
            return labels_of(self.by, frame).texts()
        return [None] * len(frame)

    def periods(self, frame: Frame) -> Floats:
        assert self.step is not None and self.clock is not None
        return self.step.periods(numbers(self.clock, frame))

    def wanted(self) -> dict[str, Kind | None]:
        """The columns to read. One that only labels the rows is read as text, whatever it holds."""
        shown = {term.node for term in self.breakdown}
        measured = [*(term.node for term in (*self.terms(), self.where, self.weights, self.holdout) if term), self.time]
        measured += [term.node for term in self.other_weights.values()]
        measured += [node for node in shown if not node.is_variable or node.args]
        kinds: dict[str, Kind | None] = dict.fromkeys(name for node in measured for name in _sources(node))
        groups = (*self.clusters, *self.absorbed(), *self.other_groups)
        labels = (self.id, *groups, self.panel, *(term.node for term in self.breakdown))
        for role in filter(None, labels):
            for name in role.sources():
                kinds.setdefault(name, None if role.args else "category")
        kinds |= dict.fromkeys(_sources(self.by), "category")
        for name, setting in self.settings.items():
            if name in kinds and (setting.type or setting.reference):
                kinds[name] = setting.type or "category"
        return kinds

    def keeps(self, term: Term) -> bool:
        """Whether it may never be suggested for removal."""
        is_signed = any(self.setting(node).sign for node in term.node.variables())
        return is_signed or any(covers(kept, term) for kept in (*self.keep, *self.focus))

    def unused(self) -> list[str]:
        """The data's columns that a challenge may try."""
        nodes = [self.declared.response.node, *self.declared.variables(), self.weights and self.weights.node, self.by]
        nodes += [term.node for term in self.absorb if len(term.factors) == 1 and term.node.op == "column"]
        taken = self.ignored.union(*map(_sources, nodes))
        return [name for name in dict.fromkeys(self.names.columns) if name and name not in taken]

    def formula(self, response: str, predictors: Sequence[str]) -> Formula:
        return Formula(self.names.term(response), tuple(map(self.names.term, predictors)))

    def kind(self, node: Node) -> Kind:
        return self.column(node).kind

    def column(self, node: Node) -> Column:
        if node.op == "column":
            if node.args and node.name not in self.columns:
                return self.column(node.args[0].args[0]) if node.args[0].op == "lag" else Column("number")
            return self.columns.get(node.name) or self.spare[node.name]
        if node.op != "levels":
            return Column("number")
        function = FUNCTIONS.get(node.args[0].op)
        return Column("category", function.order or None if function else None)

    def setting(self, node: Node) -> ColumnSettings:
        return self.settings.get(node.name, ColumnSettings()) if node.is_variable else ColumnSettings()


def covers(kept: Term, term: Term) -> bool:
    """Naming a column names its transforms too."""
    is_its_column = kept.node.op == "column" and not kept.node.args and (kept.node.name,) == term.node.sources()
    return set(kept.factors) == set(term.factors) or (kept.node,) == term.node.variables() or is_its_column


def _sources(node: Node | None) -> tuple[str, ...]:
    return node.sources() if node else ()


@dataclass
class _Resolver:
    """Collects every mistake, so that they can be listed at once."""

    file: ConfigFile
    names: Names
    mistakes: dict[str, str] = field(default_factory=dict)

    def attempt(self, resolve: Callable[[str], T], text: str | None, *path: str | int) -> T | None:
        try:
            return None if text is None else resolve(text)
        except Refusal as refusal:
            self.mistakes.setdefault(str(refusal), self.file.place(*path))
            return None

    def terms(self, texts: Sequence[str], *path: str | int) -> tuple[Term, ...]:
        seen: dict[frozenset[Node], Term] = {}

        def new_term(text: str) -> Term:
            term = self.names.term(text)
            if (earlier := seen.setdefault(frozenset(term.factors), term)) is not term:
                raise Refusal(f"'{text}' repeats '{earlier.text}'. Remove one.")
            return term

        return tuple(filter(None, (self.attempt(new_term, text, *path, place) for place, text in enumerate(texts))))

    def check(self) -> None:
        if self.mistakes:
            raise Refusal("\n".join(f"{place}: {cause}" for cause, place in self.mistakes.items()))


def make_plan(file: ConfigFile, names: Names) -> Plan:
    config, columns = file.config, names.columns
    resolve = _Resolver(file, names)
    derived = [resolve.attempt(names.variable, name, "derive", name) for name in config.derive]
    response = resolve.attempt(names.term, config.response, "response")
    predictors = () if config.predictors == "all" else resolve.terms(config.predictors, "predictors")
    where, weights = (resolve.attempt(names.term, getattr(config, key), key) for key in ("where", "weights"))
    roles = ("id", "time", "by", "panel")
    row_id, time, by, panel = (resolve.attempt(names.variable, getattr(config, key), key) for key in roles)
    holdout = resolve.attempt(names.term, config.holdout, "holdout") if config.holdout_share is None else None
    breakdown = resolve.terms(config.breakdown, "breakdown")
    named = (resolve.attempt(names.variable, name, "errors", "cluster") for name in config.clusters)
    clusters = tuple(dict.fromkeys(filter(None, named)))
    absorb = resolve.terms(config.absorb, "absorb")
    rivals_absorb = {
        name: resolve.terms(model.absorb, "models", name, "absorb")
        for name, model in config.models.items()
        if model.absorb is not None
    }
    described = {resolve.attempt(names.variable, name, "columns", name): name for name in config.columns}
    ignored = [resolve.attempt(names.variable, name, "ignore", place) for place, name in enumerate(config.ignore)]
    keep, focus = resolve.terms(config.keep, "keep"), resolve.terms(config.focus, "focus")
    rivals = {
        name: (
            resolve.attempt(names.term, model.response, "models", name, "response"),
            resolve.terms(model.predictors or (), "models", name, "predictors"),
        )
        for name, model in config.models.items()
    }
    other_weights = {
        name: resolve.attempt(names.term, own.weights, "models", name, "weights") for name, own in config.models.items()
    }
    other_groups = [
        resolve.attempt(names.variable, column, "models", name)
        for name, own in config.models.items()
        for column in clusters_of(own.errors)
    ]
    resolve.check()
    assert response is not None
    if config.predictors == "all":
        taken = [response.node, weights and weights.node, row_id, time, by, *clusters, panel]
        taken += [node for term in absorb for node in term.factors if node.is_variable]
        candidates = [*(Node("column", value=name) for name in columns if name), *filter(None, derived)]
        predictors = _without_roles(candidates, taken, ignored, response)
    challengers = {name: Formula(rival[0] or response, rival[1] or predictors) for name, rival in rivals.items()}
    settings = {node.name: config.columns[name] for node, name in described.items() if node}
    declared = Formula(response, predictors)
    skipped = frozenset(node.name for node in ignored if node)
    plan = Plan(
        file,
        names,
        declared,
        challengers,
        settings,
        keep,
        focus,
        skipped,
        row_id,
        where,
        weights,
        time,
        next(iter(clusters), None),
        by,
        panel,
        holdout,
        breakdown,
        {name: term for name, term in other_weights.items() if term},
        tuple(filter(None, other_groups)),
        clusters=clusters,
        absorb=absorb,
        challengers_absorb=rivals_absorb,
    )
    _check_roles(plan)
    return plan


def _without_roles(
    candidates: Sequence[Node], roles: Sequence[Node | None], ignored: Sequence[Node | None], response: Term
) -> tuple[Term, ...]:
    taken = {*ignored, *(variable for role in roles if role for variable in role.variables())}
    answer = set(response.node.sources())
    free = [node for node in dict.fromkeys(candidates) if node not in taken and not answer & set(node.columns())]
    return tuple(Term(node.name, (node,), (node.name,)) for node in free)


def _check_roles(plan: Plan) -> None:
    place = plan.file.place
    if plan.by and plan.by.op != "column":
        raise Refusal(f"{place('by')}: groups come from a column of the data, not from a derived one.")
    for key, named in (("keep", plan.keep), ("focus", plan.focus)):
        for position, term in enumerate(named):
            is_partner = key == "focus" and term.node in plan.declared.variables()
            if not is_partner and not any(covers(term, predictor) for predictor in plan.declared.predictors):
                nearest = suggest(term.text, plan.declared.texts)
                raise Refusal(f"{place(key, position)}: '{term.text}' is not among the predictors. {nearest}")
    if any(node.over_time() or node.is_basis or not node.columns() for node in plan.absorbed()):
        raise Refusal(f"{place('absorb')}: a factor comes from columns, and is no lag, difference or spline.")
    if plan.over_time() and plan.time is None:
        raise Refusal(f"'{plan.over_time()[0].name}' needs the rows' order. Name its column with `time`.")
    if any(node.over_time() for node in (plan.time, plan.panel, plan.id, *plan.clusters) if node):
        raise Refusal(
            f"{place('time')}: a column that orders, names or groups the rows cannot be a lag or a difference."
        )
    responses = (formula.response for formula in (plan.declared, *plan.challengers.values()))
    others = [term.node for term in (*responses, plan.where, plan.weights) if term]
    if any(node.is_basis for root in (*others, *map(plan.names.variable, plan.config.derive)) for node in root.walk()):
        raise Refusal(f"{plan.file.file_name or 'The config'}: a spline can only be a predictor, or in an interaction.")
    for formula in (plan.declared, *plan.challengers.values()):
        if any(term.node == formula.response.node for term in formula.predictors):
            raise Refusal(f"{place('predictors')}: '{formula.response.text}' is the response. Remove it from here.")
