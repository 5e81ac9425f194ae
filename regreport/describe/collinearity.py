"""The evidence on collinearity."""

import numpy as np

from regreport import cells
from regreport.describe import absorbed
from regreport.diagnostics.collinearity import CONDITION_LIMIT, VIF_LIMIT, Collinearity, Inflation
from regreport.document import Block, Bullets, Cell, Section, Table
from regreport.model.coefficients import Model
from regreport.model.study import Study
from regreport.wording import listing, number, p_clause, sentences

TITLE = "Collinearity"
SHOWN_ROWS = 25
SHOWN_DIMENSIONS = 3


def describe(result: Collinearity, model: Model, study: Study) -> Section:
    worst = result.worst
    if worst is None:
        return Section("collinearity", TITLE, f"Not assessed: {study.fit.obstacle}.")
    if len(result.terms) < 2:
        return Section("collinearity", TITLE, "With one term, there is nothing to overlap.")
    inflated = [row.term for row in result.judged if row.per_df > VIF_LIMIT]
    highest = f"{number(worst.per_df)}, for {worst.term}"
    if not inflated:
        exact = "Apart from the exact dependency, the" if study.fit.aliased else "The"
        lead = f"{exact} predictors can be told apart: the highest VIF is {highest}."
        return Section("collinearity", TITLE, lead, [_table(result, study)])
    lead = f"The VIF passes {VIF_LIMIT} for {listing(inflated)}" + (
        f". The highest is {highest}." if len(inflated) > 1 else f", at {number(worst.per_df)}."
    )
    blocks: list[Block] = [_table(result, study), *_signs(result, model, study), *_belsley(result)]
    return Section("collinearity", TITLE, lead, blocks)


def _table(result: Collinearity, study: Study) -> Table:
    after = {row.term: row for row in result.terms_after}
    has_wide = any(row.df > 1 for row in (*result.terms, *result.judged))
    is_regrouped = [row.term for row in result.judged] != [row.term for row in result.terms if row.df]
    judged = {
        coded.term.text: row for row, group in zip(result.judged, result.groups, strict=True) for coded in group.terms
    }
    absent = Inflation("", np.nan, 0)

    def line(row: Inflation) -> dict[str, Cell | None]:
        verdict = judged.get(row.term, absent).per_df
        return {
            "Term": row.term,
            "df": cells.whole(row.df) if has_wide else None,
            "GVIF": cells.number(row.vif) if has_wide else None,
            "VIF": cells.number(row.per_df, strong=verdict > VIF_LIMIT),
            "Interval widened ×": cells.number(np.sqrt(row.per_df), 2),
            "VIF as judged": cells.number(verdict) if is_regrouped else None,
            f"VIF without {listing(result.dropped, 2)}": cells.number(after.get(row.term, absent).per_df)
            if result.dropped
            else None,
        }

    ordered = sorted(result.terms, key=lambda row: -np.nan_to_num(row.per_df))
    lines = [{head: cell for head, cell in line(row).items() if cell is not None} for row in ordered]
    caption = sentences(
        "Variance inflation. Each interval is √VIF times as wide as it would be with unrelated predictors.",
        "For a term of several columns, VIF is GVIF^(1/df)." if has_wide else None,
        "Powers of one column are judged as a group, and interactions are left out: their overlap is no fault."
        if is_regrouped
        else None,
        absorbed.taken_out(study, "All are"),
        "With no intercept, the columns are not centred." if not study.fit.with_intercept.design.intercept else None,
    )
    return Table("vif", caption, list(lines[0]), [list(line.values()) for line in lines], SHOWN_ROWS)


def _signs(result: Collinearity, model: Model, study: Study) -> list[Block]:
    signs = []
    if model.f_p < study.alpha and not any(test.p < study.alpha for test in model.term_tests):
        signs.append(f"The model as a whole is significant ({p_clause(model.f_p)}), yet no single term is.")
    if result.opposite_signs:
        signs.append(
            f"For {listing(result.opposite_signs)}, the coefficient's sign is opposite to the simple correlation's."
        )
    if result.unmasked:
        signs.append(f"Once an overlapping term leaves, {listing(result.unmasked)} can turn clearly significant.")
    signs += [
        f"The {swing.name} coefficient is {number(swing.low)} without {swing.low_without}, "
        f"but {number(swing.high)} without {swing.high_without}; both are significant."
        for swing in result.swings[1:3]  # the finding gives the first
    ]
    if result.path:
        steps = ", then ".join(f"{row.term} ({number(row.per_df)})" for row in result.path[:8])
        signs.append(f"Dropping the highest VIF in turn removes {steps}{', and so on' * (len(result.path) > 8)}.")
    return [Bullets(signs)] if signs else []


def _belsley(result: Collinearity) -> list[Block]:
    rows: list[list[Cell]] = []
    for dimension in result.belsley[:SHOWN_DIMENSIONS]:
        involved = [
            f"{name}\u00a0({share:.2f})" for name, share in dimension.variance_proportions.items() if share > 0.5
        ]
        if dimension.condition_index > CONDITION_LIMIT and involved:
            rows.append([cells.number(dimension.condition_index), listing(involved, 10)])
    caption = f"Belsley's condition indices above {CONDITION_LIMIT}, on scaled, uncentred columns."
    heads = ["Condition index", "Coefficients with over half their variance there"]
    return [Table("condition-indices", caption, heads, rows)] if rows else []
