"""A change to the config, completed so that it runs as it is offered."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from regreport.data.table import match_name
from regreport.design.claims import Claim, named_statistics
from regreport.design.matrix import Design
from regreport.design.new_rows import NewRows
from regreport.design.plan import covers
from regreport.design.syntax import Term
from regreport.model.study import Study

Settings = dict[str, Any]  # whole top-level keys, each of which replaces the config's own
_CODE_RULED_OUT_BY = {"intercept": "intercept", "predictors": "left_out", "predict": "extrapolation"}


@dataclass(frozen=True)
class Offer:
    settings: Settings
    lost_hypotheses: tuple[str, ...] = ()  # that the new model cannot test
    changed_hypotheses: tuple[str, ...] = ()  # that it tests, but which then mean something else
    loses_predictions: bool = False
    lost_criteria: tuple[str, ...] = ()  # of `require`, that name a coefficient which it lacks


def completed(study: Study, design: Design, settings: Settings) -> Offer:
    """With every other key that the new design would leave refused."""
    config, settings = study.config, dict(settings)
    if not {"response", "predictors", "intercept", "absorb"} & settings.keys():
        return Offer(settings)
    survives = [_can_test(claim, study, design) for claim in study.claims]
    if not all(survives):
        settings["hypotheses"] = [own for own, stays in zip(config.hypotheses, survives, strict=True) if stays]
    for key, terms in (("focus", study.plan.focus), ("keep", study.plan.keep)):
        if (renamed := _still_named(terms, design)) != [term.text for term in terms]:
            settings[key] = renamed
    if loses_predictions := study.new_rows is not None and not _can_predict(study.new_rows, study, design):
        settings["predict"] = []
    if config.solve and not {node.name for node in design.formula.inputs()} == {
        node.name for node in study.plan.declared.inputs()
    }:
        settings["solve"] = None
    ruled_out = {code for key, code in _CODE_RULED_OUT_BY.items() if key in settings}
    lost_criteria = tuple(text for text in config.gates.require if not _has_names(text, design))
    if ruled_out & set(config.gates.fail_on) or lost_criteria:
        codes = tuple(code for code in config.gates.fail_on if code not in ruled_out)
        criteria = tuple(text for text in config.gates.require if text not in lost_criteria)
        settings["gates"] = msgspec.to_builtins(msgspec.structs.replace(config.gates, fail_on=codes, require=criteria))
    if study.scale_of(design.formula).base != study.scale.base and any(own.response for own in config.models.values()):
        settings["models"] = msgspec.to_builtins({name: own for name, own in config.models.items() if not own.response})
    nodes = [*design.formula.variables(), *(factor.node for factor in design.factors)]
    settings |= declared_types(study, (name for node in nodes for name in node.columns()))
    claims = list(zip(study.claims, survives, strict=True))
    lost, changed = (tuple(claim.text for claim, stays in claims if stays == wanted) for wanted in (False, True))
    return Offer(settings, lost, changed, loses_predictions, lost_criteria)


def declared_types(study: Study, names: Iterable[str]) -> Settings:
    """The `columns` that say how to read any of these which the config does not use yet, and would ask about."""
    plan, columns = study.plan, msgspec.to_builtins(study.config.columns)
    unasked = [
        name for name in names if name in plan.spare and not (name in plan.settings and plan.settings[name].type)
    ]
    # One that only labels the rows today is read as text, and would be read as numbers in a term.
    labels = {name for name, kind in plan.wanted().items() if kind == "category"}
    doubted = [name for name in unasked if plan.spare[name].doubt or plan.spare[name].twins or name in labels]
    for name in doubted:
        columns[name] = columns.get(name, {}) | {"type": plan.spare[name].kind}
    return {"columns": columns} if doubted else {}


def _names(design: Design) -> tuple[str, ...]:
    return design.names[design.columns.start :]


def _has_names(criterion: str, design: Design) -> bool:
    known = [*_names(design), *design.formula.texts]
    return all(match_name(name, known) for _, name in named_statistics(criterion).values())


def _can_test(claim: Claim, study: Study, design: Design) -> bool:
    """A value other than zero is on the scale of the declared response."""
    names = {study.fit.design.names[column] for column in np.flatnonzero(claim.rows.any(axis=0))}
    return names <= set(_names(design)) and (design.formula.response == study.response or not claim.values.any())


def _still_named(terms: Iterable[Term], design: Design) -> list[str]:
    """A term that has taken another form is named by its column."""
    names: list[str] = []
    columns = {name for node in design.formula.variables() for name in node.sources()}
    for term in terms:
        if any(covers(term, own) for own in design.formula.predictors) or term.node in design.formula.variables():
            names.append(term.text)
        else:
            names += [name for name in term.node.sources() if name in columns]
    return list(dict.fromkeys(names))


def _can_predict(new: NewRows, study: Study, design: Design) -> bool:
    """Whether the rows give every column that it needs."""
    given = {*new.frame.columns, *(name for node in study.plan.declared.variables() for name in node.columns())}
    return all(node.name in given or given.issuperset(node.columns()) for node in design.formula.variables())
