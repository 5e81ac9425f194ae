"""Page one's answer to the user's question: sentences, short tables, and one figure."""

from collections.abc import Iterator
from dataclasses import replace

from regreport.describe import (
    calibration,
    challenges,
    decisions,
    effects,
    holdout,
    hypotheses,
    predictions,
    series,
    side_by_side,
)
from regreport.document import Cell, Figure, Status, Table
from regreport.judge.criteria import CriterionGate
from regreport.judge.judgement import Judgement
from regreport.measures import Measures
from regreport.wording import short

TABLE_ROWS = 8


def lines(found: Measures) -> list[str]:
    study = found.study
    later = [holdout.answer(found.holdout, study)] if found.holdout else []
    if found.calibration and (calibrated := calibration.lines(found.calibration, study)):
        return [*later, *calibrated]
    most = 2 if later and not study.config.focus else 4
    return [*later, *effects.main_effects(found.effects, found.model.term_tests, study, most)]


def tables(found: Measures, judged: Judgement) -> Iterator[Table]:
    if found.calibration and found.calibration.solved:
        yield replace(calibration.table(found.calibration, found.study), key="answer-solved", shown=TABLE_ROWS)
    criteria = [decisions.worded_gate(gate) for gate in judged.gates if isinstance(gate, CriterionGate)]
    if criteria:
        criteria += [decisions.worded_gate(gate) for gate in judged.gates if not isinstance(gate, CriterionGate)]
        # Those that fail come first, should the table be cut short.
        if len(criteria) > TABLE_ROWS:
            criteria.sort(key=lambda gate: gate.status == "pass")
        rows: list[list[Cell]] = [[_limit(gate), gate.message, Status(gate.status)] for gate in criteria]
        yield Table("criteria", "The declared criteria.", ["Criterion", "Found", "Result"], rows, TABLE_ROWS)
    if peaks := predictions.in_short(found.predictions, found.study):
        yield replace(peaks, shown=TABLE_ROWS // 2)
    if not found.study.fit.obstacle and (levels := next(effects.by_level(found.effects, found.study), None)):
        yield replace(levels, key="answer-by-level", shown=TABLE_ROWS)
    if by_model := side_by_side.focus_table(found):
        yield replace(by_model, key="answer-by-model", shown=TABLE_ROWS)
    if found.hypotheses:
        yield replace(hypotheses.table(found.hypotheses, found.study), key="answer-hypotheses", shown=TABLE_ROWS // 2)


def figure(found: Measures, judged: Judgement) -> Figure | None:
    study = found.study
    if study.fit.obstacle:
        return None
    if found.calibration:
        return calibration.figure(found.calibration, study)
    if found.predictions and (paths := predictions.paths(found.predictions, study)):
        return paths
    if found.holdout and found.holdout.rows:
        return _keyless(series.over_time(found)) if study.plan.time else holdout.against_actual(found.holdout, study)
    if by_model := side_by_side.focus_figure(found):
        return by_model
    if len(study.plan.declared.inputs()) == 1 and found.effects:
        caption = "The fitted relation, with the band for its mean."
        return Figure(caption, [effects.panel(found.effects[0], study, found.plotted)], columns=1)
    if study.plan.time and not study.config.focus:
        return _keyless(series.over_time(found))
    return challenges.answer_figure(judged.outcomes, found)


def _limit(gate: decisions.Gate) -> str:
    limit = gate.limit if isinstance(gate.limit, str) else short(gate.limit, 12)
    return limit if gate.name == "require" else f"{gate.name}: {limit}"


def _keyless(shown: Figure) -> Figure:
    return replace(shown, key="")
