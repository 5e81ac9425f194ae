"""Page one's answer to the user's question: sentences, short tables, and one figure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regreport.describe import (
    calibration,
    challenges,
    criteria,
    decisions,
    effect_sentences,
    effects,
    holdout,
    hypotheses,
    predictions,
    series,
    side_by_side,
)
from regreport.document import Cell, Figure, Status, Table
from regreport.judge.criteria import CriterionGate
from regreport.judge.gates import AnyGate
from regreport.judge.judgement import Judgement
from regreport.measures import Measures
from regreport.model.study import Study
from regreport.wording import count

TABLE_ROWS = 8
SPELT_HYPOTHESES = 3
LONGEST_LIMITATIONS = 300  # characters; longer ones are only further in


def lines(found: Measures, judged: Judgement) -> list[str]:
    study = found.study
    asked = [
        predictions.farthest(found.predictions, study),
        found.holdout and holdout.answer(found.holdout, study),
        *(calibration.lines(found.calibration, study) if found.calibration else []),
    ]
    if study.config.goal == "predict" and not study.plan.focus and any(asked):
        asked.append(None if found.calibration else effect_sentences.drivers(found.effects, study))
    elif not found.calibration or found.calibration.turns:
        most = 2 if found.holdout and not study.config.focus else 4
        asked += effect_sentences.main_effects(found.effects, found.model.term_tests, study, most)
        asked += [side_by_side.without_controls(found), challenges.unsettled(judged.outcomes, found)]
    if len(found.hypotheses) <= SPELT_HYPOTHESES:
        asked += [hypotheses.sentence(test) for test in found.hypotheses]
    limitations = study.config.document.limitations
    if limitations and len(limitations) <= LONGEST_LIMITATIONS:
        asked.append(f"The author's reservation: {limitations}")
    return [line for line in asked if line]


def tables(found: Measures, judged: Judgement) -> Iterator[Table]:
    if found.calibration and found.calibration.solved:
        yield replace(calibration.table(found.calibration, found.study), key="answer-solved", shown=TABLE_ROWS)
    if peaks := predictions.in_short(found.predictions, found.study):
        yield replace(peaks, shown=TABLE_ROWS // 2)
    if any(isinstance(gate, CriterionGate) for gate in judged.gates):
        yield _criteria(judged.gates, found.study)
    if not found.study.fit.obstacle and (levels := next(effects.by_level(found.effects, found.study), None)):
        yield replace(levels, key="answer-by-level", shown=TABLE_ROWS)
    if by_model := side_by_side.focus_table(found):
        yield replace(by_model, key="answer-by-model", shown=TABLE_ROWS)
    if len(found.hypotheses) > SPELT_HYPOTHESES:
        yield replace(hypotheses.table(found.hypotheses, found.study), key="answer-hypotheses", shown=TABLE_ROWS // 2)


def _criteria(gates: Sequence[AnyGate], study: Study) -> Table:
    rows: list[list[Cell]] = [
        [criteria.asked(gate.criterion), criteria.found(gate, study.config.confidence), Status(gate.status)]
        for gate in gates
        if isinstance(gate, CriterionGate)
    ]
    others = decisions.worded_gates([gate for gate in gates if not isinstance(gate, CriterionGate)], study)
    rows += [[decisions.with_limit(gate.name, gate.limit), gate.message, Status(gate.status)] for gate in others]
    # Those that fail come first, should the table be cut short.
    if len(rows) > TABLE_ROWS:
        rows.sort(key=lambda row: row[-1] == Status("pass"))
    met = sum(gate.status == "pass" for gate in gates)
    caption = f"Of {count(len(gates), 'declared criterion', 'declared criteria')}, the model meets {met}."
    return Table("criteria", caption, ["Criterion", "Found", "Result"], rows, TABLE_ROWS)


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


def _keyless(shown: Figure) -> Figure:
    return replace(shown, key="")
