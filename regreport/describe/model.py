"""The declared model: its equation, coefficients and overall fit."""

import numpy as np

from regreport import cells
from regreport.describe import absorbed, phrases
from regreport.design.matrix import CodedTerm
from regreport.document import Axis, Block, Cell, Equation, Facts, Figure, Intervals, Panel, Rule, Section, Table
from regreport.model.coefficients import Coefficient, Model
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.model.term_tests import TermTest
from regreport.model.validation import folds_of
from regreport.wording import (
    capitalised,
    count,
    fixed,
    level,
    listing,
    number,
    p_clause,
    percent,
    r_squared,
    sentences,
    supported,
)

SHOWN_ROWS = 80
PLOTTED = 30
EQUATION_TERMS = 16


def describe(model: Model, error: Score, study: Study) -> Section:
    if study.fit.overfull:
        return Section("model", "The model", f"Least squares is not assessed: {study.fit.obstacle}. See ridge.")
    blocks: list[Block] = [Equation(_equation(model)), _table(model, study), _notes(model, study)]
    if not study.fit.obstacle:
        blocks += [_fit_facts(model, error, study), *_plot(model, study), _terms_table(model, study)]
    return Section("model", "The model", _lead(model, study), blocks)


def _lead(model: Model, study: Study) -> str:
    if study.fit.obstacle:
        return f"The coefficients have no standard errors or tests, because {study.fit.obstacle}."
    about = "" if study.config.intercept else " about zero"
    clear = [test.term for test in model.term_tests if test.p < study.alpha]
    terms: str | None
    if copies := [test.term for test in model.term_tests if not test.df]:
        terms = f"The data cannot separate {listing(copies)} from the other terms."
    elif len(clear) == len(model.term_tests):
        terms = "Every term adds to the others." if len(clear) > 1 else None
    elif len(clear) > len(model.term_tests) / 2:
        others = listing(test.term for test in model.term_tests if test.term not in clear)
        terms = f"Every term but {others} adds clearly to the others."
    elif clear:
        terms = f"Given the other terms, only {listing(clear)} {'adds' if len(clear) == 1 else 'add'} clearly to it."
    else:
        terms = "No term adds clearly to the others." if len(model.term_tests) > 1 else None
    test = f" ({p_clause(model.f_p)})" if np.isfinite(model.f_p) else ""
    share = percent(max(model.r_squared, 0))
    if model.absorbed:
        return sentences(
            f"The predictors account for {percent(max(model.within_r_squared, 0))} of the variation in "
            f"{phrases.term_label(study, study.response)} that {absorbed.effects(study)} leave{test}.",
            f"With those effects, the model accounts for {share} of all of it.",
            terms,
        )
    return sentences(
        f"The model accounts for {share} of the variation{about} in {phrases.term_label(study, study.response)}{test}.",
        terms,
    )


def _equation(model: Model) -> str:
    known = [row for row in model.coefficients if np.isfinite(row.estimate)]
    parts = [
        f"{'−' if row.estimate < 0 else '+'}\u00a0{number(abs(row.estimate), 4)}"
        + ("" if row.name == "(Intercept)" else f"\u00a0×\u00a0{row.name}")
        for row in known[:EQUATION_TERMS]
    ]
    more = f" + {count(len(known) - len(parts), 'more term')}" if len(known) > len(parts) else ""
    more += "".join(f" + effect of {name}" for name in model.absorbed)
    first = parts[0].removeprefix("+\u00a0").replace("−\u00a0", "−", 1)
    return f"{model.response} = {' '.join([first, *parts[1:]])}{more}"


def _table(model: Model, study: Study) -> Table:
    def row(each: Coefficient) -> list[Cell]:
        values = (each.estimate, each.std_error, each.lower, each.upper)
        rounded = [cells.supported(value, each.std_error) for value in values]
        return [
            each.name,
            *rounded,
            cells.fixed(each.t),
            cells.p_value(each.p, study.alpha),
            cells.fixed(each.standardized),
        ]

    share = level(model.confidence)
    heads = ["Coefficient", "Estimate", "Std. error", f"Lower {share}", f"Upper {share}", "t", "p", "Standardised"]
    caption = f"Coefficients, with {model.errors}."
    return Table("coefficients", caption, heads, [row(each) for each in model.coefficients], SHOWN_ROWS)


def _notes(model: Model, study: Study) -> str:
    fit = study.fit
    used = {factor.name for term in study.plan.declared.predictors for factor in term.factors if factor.is_variable}
    references = [f"{levels[0]} for {name}" for name, levels in fit.design.levels.items() if name in used]
    spreads = [study.spread(coded.term.node) for coded in fit.design.terms if coded.is_number]
    far = study.config.intercept and any(not spread.low <= 0 <= spread.high for spread in spreads)
    far = far and not model.absorbed
    fewer = "the clusters" if len(fit.clusters) < 2 else "the smaller number of clusters"
    return sentences(
        f"Absorbed, and so not listed: {absorbed.with_levels(model)}." if model.absorbed else None,
        "A standardised coefficient has both its column and the response in standard deviations"
        + (" of what those effects leave." if model.absorbed else "."),
        f"Levels are compared with {listing(references)}." if references and study.config.intercept else None,
        "The intercept has no meaning of its own, since zero lies outside the data." if far else None,
        "A dash marks a coefficient that the data cannot tell from the others." if fit.aliased else None,
        f"Rows are weighted by {study.plan.weights.text}." if study.plan.weights else None,
        f"Tests have {count(model.df_test, 'degree')} of freedom: {fewer} less one." if fit.clusters else None,
        "Clustering both ways gave some combination of the coefficients a negative variance, which is set to zero. "
        "Compare the errors with those clustered each way alone."
        if fit.is_repaired
        else None,
    )


def _fit_facts(model: Model, score: Score, study: Study) -> Facts:
    unscored = study.fit.n - score.rows if folds_of(study) is None else score.unscored
    error = phrases.amount(study, score.rmse) + (f" ({count(unscored, 'row')} cannot be scored)" if unscored else "")
    error = error if study.fit.has_leverage else "Not assessed: too many levels are absorbed"
    sigma = number(model.sigma) if study.scale.steps or study.plan.weights else phrases.amount(study, model.sigma)
    return Facts(
        [
            ("R²", f"{r_squared(model.r_squared)} (adjusted {r_squared(model.adj_r_squared)})"),
            *([("Within R²", r_squared(model.within_r_squared))] if model.absorbed else []),
            ("Residual standard error", f"{sigma}, on {count(model.df_residual, 'degree')} of freedom"),
            (f"{capitalised(phrases.error_name(study))}{phrases.turned_back(study)}", error),
            (
                "F" if study.config.errors == "classical" else "Robust Wald F",
                f"{number(model.f)} on {len(study.fit.slopes):,} and {model.df_test:,} degrees of freedom",
            ),
            ("AIC and BIC", f"{fixed(model.aic, 1)} and {fixed(model.bic, 1)}"),
        ]
    )


def _is_curve(coded: CodedTerm, study: Study) -> bool:
    return len(coded.columns) > 1 and not any(map(study.is_category, coded.term.node.variables()))


def _plot(model: Model, study: Study) -> list[Figure]:
    design = study.fit.design
    # One column of a spline means nothing alone.
    curved = {design.names[at] for coded in design.terms if _is_curve(coded, study) for at in coded.columns}
    usable = [
        row
        for row in model.coefficients
        if np.isfinite(row.standardized * row.t) and row.estimate and row.name not in curved
    ]
    if len(usable) < 2:
        return []
    shown = sorted(usable, key=lambda row: -abs(row.standardized))[:PLOTTED]
    ends = np.array([np.array([row.estimate, row.lower, row.upper]) * row.standardized / row.estimate for row in shown])
    axes = Axis("Standardised coefficient"), Axis(names=[row.name for row in shown])
    crossing = sum(row.lower < 0 < row.upper for row in usable)
    caption = sentences(
        f"Per standard deviation, {shown[0].name} goes with the largest change: {supported(ends[0, 0], 0.1)}.",
        f"Of the {level(model.confidence)} intervals, "
        f"{crossing or 'none'} {'include' if crossing > 1 else 'includes'} zero.",
        f"The {PLOTTED} largest of {len(usable):,} are shown." if len(usable) > PLOTTED else None,
    )
    return [Figure(caption, [Panel("", *axes, [Rule("x", 0), Intervals(*ends.T)])], columns=1)]


def _terms_table(model: Model, study: Study) -> Table:
    untested = TermTest("", 0, np.nan, np.nan)
    rows: list[list[Cell]] = [
        [
            row.term,
            cells.whole(row.df),
            cells.number(row.sum_squares, 4),
            cells.percent(row.sum_squares / study.fit.tss),
            cells.number(test.f),
            cells.p_value(test.p, study.alpha),
        ]
        for row, test in zip(model.anova, [*model.term_tests, untested], strict=True)
    ]
    has_levels = any(map(study.is_category, study.plan.declared.variables()))
    caption = (
        "Analysis of variance. Each sum of squares is what a term adds to those above it. "
        "F and p test the whole term against all the others (type II)"
        + ("" if study.config.errors == "classical" else f", by Wald tests with {model.errors}")
        + (": judge a category here, not level by level." if has_levels else ".")
    )
    caption = sentences(caption, absorbed.taken_out(study, "Shares are"))
    return Table("terms", caption, ["Term", "df", "Sum of squares", "Share", "F", "p"], rows, SHOWN_ROWS)
