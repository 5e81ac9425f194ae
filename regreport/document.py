"""What a report says, with no markup. Every string is plain text, and may hold anything a user typed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from regreport.published import INTERNAL

Values = NDArray[np.float64]
Severity = Literal["serious", "caution", "note"]
Verdict = Literal["sound", "review", "failed"]
Outcome = Literal["pass", "warn", "fail", "not assessed"]


@dataclass(frozen=True)
class Finding:
    """A finding as it is worded."""

    code: str
    severity: Severity
    subject: str | None
    message: str
    action: str
    yaml: str | None = None  # to paste into the config
    section: str = ""  # the key of the section that holds the evidence
    cause: str | None = None  # the code of the finding that this one is a symptom of
    accepted: str | None = None  # the reason, while a waiver holds
    rows: Sequence[str] = ()  # the ids of those that it is about
    changes: Sequence[str] = ()  # the names of the conclusions that its refit changes
    evidence: str = ""  # the key of the table or figure that bears it out
    gist: str = field(default="", metadata=INTERNAL)  # the opening of the message, which is enough for page one


@dataclass(frozen=True)
class Number:
    """A table cell: `text` is shown; `value` is sorted on and written to CSV."""

    value: float | None
    text: str
    strong: bool = False


@dataclass(frozen=True)
class Status:
    """A table cell shown as a word and a colour."""

    word: Outcome | Severity | Verdict | Literal["held", "changed", "not tried"]


@dataclass(frozen=True)
class Link:
    """A table cell that leads to a file beside the page."""

    text: str
    path: str
    key: str = ""  # a link to this key leads to the same file; a PDF leads to the enclosed report of this run id


Cell = str | Number | Status | Link


@dataclass(frozen=True)
class Table:
    """The first column heads its row. A column with any Number is aligned right."""

    key: str  # unique in the report; names the CSV file and the DataFrame
    caption: str
    heads: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    shown: int | None = None  # a document shows this many rows and says so; the CSV has all
    of_rows: bool = False  # each row is one of the data, and its first cell is that row's id


@dataclass(frozen=True)
class Points:
    x: Values
    y: Values
    ids: Sequence[str] = ()  # one for each point, shown on hover
    named: Sequence[int] = ()  # the points to mark and label with their id, most important first


@dataclass(frozen=True)
class Line:
    """`main` is the accent colour, `smooth` a contrasting dashed curve, `guide` thin grey, and
    `series` takes the palette's next colour. A label is drawn beside the line. NaN breaks the line."""

    x: Values
    y: Values
    style: Literal["main", "smooth", "guide", "series"] = "main"
    label: str | None = None


@dataclass(frozen=True)
class Band:
    x: Values
    lower: Values
    upper: Values


@dataclass(frozen=True)
class Rule:
    """A reference line across the panel where `axis` equals `at`."""

    axis: Literal["x", "y"]
    at: float
    label: str | None = None


@dataclass(frozen=True)
class Intervals:
    """A dot and a whisker for each name of whichever axis has names. NaN is left out."""

    estimate: Values
    lower: Values
    upper: Values


@dataclass(frozen=True)
class Boxes:
    """For each name of whichever axis has names, a row of five: minimum, quartiles, maximum."""

    summaries: Values


Layer = Points | Line | Band | Rule | Intervals | Boxes


@dataclass(frozen=True)
class Axis:
    """With `names`, positions 0, 1, ... stand for them; on the y axis they read from the top."""

    label: str = ""
    log: bool = False
    names: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    time: Literal["days", "quarters", "years"] | None = None  # the first two are days since 1970; the last, years


@dataclass(frozen=True)
class Panel:
    """Points, bands, boxes, intervals and bars set the limits; lines do so only when alone with rules or bands."""

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]


@dataclass(frozen=True)
class Figure:
    """Panels in rows of `columns`. The caption says what they show about these data, and is the text alternative."""

    caption: str
    panels: Sequence[Panel]
    columns: int = 2
    key: str = ""  # unique in the report, if a finding links to it


@dataclass(frozen=True)
class ScatterMatrix:
    caption: str
    labels: Sequence[str]
    values: Values  # rows by labels
    ids: Sequence[str] = ()  # one for each row
    key: str = ""  # as a Figure's


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Code:
    """Preformatted text, such as YAML to paste."""

    text: str


@dataclass(frozen=True)
class Equation:
    text: str


@dataclass(frozen=True)
class SignOff:
    """Blank lines for a name, a signature and a date."""

    roles: Sequence[str]


Block = str | Heading | Bullets | Facts | Code | Equation | Table | Figure | ScatterMatrix | SignOff


@dataclass(frozen=True)
class Section:
    """`lead` is the conclusion. A str block is a paragraph."""

    key: str
    title: str
    lead: str
    blocks: Sequence[Block] = ()
    findings: Sequence[Finding] = ()


@dataclass(frozen=True)
class Summary:
    """Page one."""

    verdict: Verdict
    reason: str  # follows the verdict's own words: why, and how many rows were used
    figures: Sequence[tuple[str, str]] = ()  # up to four headline numbers: (what, value)
    effects: Sequence[str] = ()  # the answer, in a few sentences
    findings: Sequence[Finding] = ()  # up to three
    changes: str | None = None  # since the last run
    tables: Sequence[Table] = ()  # short ones that answer the user's question, such as their criteria
    figure: Figure | None = None
    more_findings: int = 0  # beyond those shown; the section `findings` lists them all

    @property
    def headline(self) -> str:
        return {"sound": "Sound", "review": "Review needed", "failed": "Gate failed"}[self.verdict]


@dataclass(frozen=True)
class RowValues:
    """The values of the rows that the plots show, for a reader who chooses one."""

    heads: Sequence[str] = ()
    by_id: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Whereabouts:
    """Where a report lies if its run is kept, by the names of its folders."""

    history: str
    run: str
    group: str = ""  # within the run's
    baseline: str = ""  # the key of its Link in the index of runs


@dataclass(frozen=True)
class Report:
    """Without a summary, it is a plain page of sections, such as the index of runs."""

    title: str
    summary: Summary | None
    sections: Sequence[Section]
    about: Mapping[str, str] = field(default_factory=dict)  # under the title: data, owner
    purpose: str | None = None
    run_id: str = ""
    date: str = ""  # ISO 8601, UTC
    rows: RowValues = RowValues()
    whereabouts: Whereabouts | None = None
    enclosed: Sequence[Report] = ()  # the PDF ends with page one of each

    def in_brief(self) -> list[str]:
        """The verdict and the findings of page one, for a terminal."""
        if self.summary is None:
            return [self.title]
        lines = [f"{self.summary.headline}. {self.summary.reason}"]
        for place, finding in enumerate(self.summary.findings, 1):
            lines += [
                f"{place}. {finding.message} {finding.action}",
                *(f"     {line}" for line in (finding.yaml or "").splitlines()),
            ]
        return lines
