"""One analysis: measure, then judge, then describe."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np

from regreport.analysis.prepare import Prepared
from regreport.analysis.results import results_of
from regreport.describe.findings import worded
from regreport.describe.row_values import row_values
from regreport.describe.sections import sections_of
from regreport.describe.series import period_covered
from regreport.describe.summary import summary_of
from regreport.document import RowValues, Section, Summary
from regreport.judge.judgement import judge
from regreport.measures import measure, with_holdout
from regreport.model.study import Study, begin_study
from regreport.monitor.snapshot import Origin, Snapshot
from regreport.published import plain


@dataclass(frozen=True)
class Analysis:
    results: dict[str, Any]
    summary: Summary
    sections: list[Section]
    study: Study
    rows: RowValues
    period: str | None


def analyse(prepared: Prepared, origin: Origin, baseline: Snapshot | None, as_of: datetime.date) -> Analysis:
    rows = prepared.rows
    # What cannot be computed is NaN throughout, and reads as "not assessed".
    with np.errstate(all="ignore"):
        study = rows.run(
            begin_study(
                prepared.plan,
                prepared.survey,
                prepared.design,
                prepared.layout,
                rows.table.spare,
                prepared.claims,
                prepared.new_rows,
            )
        )
        found = rows.run(measure(study, rows.table.reading, baseline, prepared.readings))
        found = prepared.held_out.run(with_holdout(found)) if prepared.held_out else found
        judged = judge(found, origin, baseline, as_of)
        findings = [worded(finding) for finding in judged.findings]
        summary = summary_of(found, judged, findings)
        return Analysis(
            plain(results_of(found, judged, findings)),
            summary,
            sections_of(found, judged, findings, as_of, summary.figure),
            study,
            row_values(study, found.plotted),
            period_covered(found),
        )
