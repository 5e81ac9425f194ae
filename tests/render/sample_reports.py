"""Hand-built reports: an ordinary one with every block and layer, and one with every awkward name and value."""

from dataclasses import replace

import numpy as np

from regreport import wording
from regreport.document import (
    Axis,
    Band,
    Boxes,
    Bullets,
    Code,
    Equation,
    Facts,
    Figure,
    Finding,
    Heading,
    Intervals,
    Line,
    Link,
    Number,
    Panel,
    Points,
    Report,
    RowValues,
    Rule,
    ScatterMatrix,
    Section,
    SignOff,
    Status,
    Summary,
    Table,
)

RUN_ID = "3f9c2a71b8e4"
ATTACHMENTS = {"results.json": b'{"r_squared": 0.919}', "config.yaml": b"response: time\n"}
YAML = "exclude:\n  - {id: Race 3, reason: Recorded one hour too slow}"
MARKUP = '<b id="injected">$x^2$ & {{ 7*7 }}</b></script>'
LONG = "mean_weekly_hours_of_pump_operation_" * 5 + "x" * 17 + "END"
FOREIGN = ["Θερμοκρασία νερού", "Температура воды", "水温与流量"]
CONTROLS = "bell\x07nul\x00half\ud800turn\u202e"

OUTLIER = Finding(
    "outlier",
    "serious",
    "Race 3",
    "Race 3 is about 65 minutes slower than the model predicts.",
    "Check its record, and exclude it if it is wrong.",
    YAML,
    "residuals",
)
SYMPTOM = Finding(
    "non_normal",
    "caution",
    None,
    "The residuals have a heavy tail.",
    "Deal with Race 3 first.",
    section="residuals",
    cause="outlier",
)
WAIVED = Finding(
    "collinearity",
    "serious",
    "climb",
    "Climb and distance move together.",
    "Keep one of them.",
    section="model",
    accepted="Both are needed for pricing",
)


def figure_cell(value):
    return Number(value, wording.number(value))


def scatter(title, x, y, ids, named=(0, 1, 2), label="Distance (miles)"):
    ends = np.array([np.nanmin(x), np.nanmax(x)])
    layers = [Points(x, y, ids, named), Line(ends, np.array([np.nanmin(y), np.nanmax(y)]))]
    return Panel(title, Axis(label), Axis("Time (minutes)"), layers)


def ridge_trace(names):
    penalty = np.logspace(-3, 3, 60)
    starts = np.linspace(-3, 4, len(names)) ** 3
    lines = [Line(penalty, start / (1 + penalty), "series", name) for start, name in zip(starts, names, strict=True)]
    return Panel("Ridge trace", Axis("λ", log=True), Axis("Coefficient"), [*lines, Rule("x", 2, "λ = 2")])


def by_category(names, rng):
    summaries = np.sort(rng.normal(size=(len(names), 5)), axis=1)
    return Panel("By level", Axis("Level", names=names), Axis("Partial residual"), [Boxes(summaries), Rule("y", 0)])


def coefficients(names, rng):
    estimate = rng.normal(size=len(names))
    return Panel("", Axis("Effect"), Axis(names=names), [Intervals(estimate, estimate - 1, estimate + 1), Rule("x", 0)])


def ordinary():
    rng = np.random.default_rng(1)
    x = rng.gamma(2, 4, 35)
    y = 6 * x + rng.normal(0, 12, 35)
    ids = [f"Race {row}" for row in range(1, 36)]
    grid = np.linspace(x.min(), x.max(), 40)
    curved = [
        Points(x, y - 6 * x, ids, [2, 7]),
        Band(grid, -4 - grid / 3, 4 + grid / 3),
        Rule("y", 0),
        Line(grid, 6 * np.sin(grid / 4), "smooth", "loess"),
        Line(grid, 200 / grid, "guide", "Cook 0.5"),
    ]
    heights, edges = np.histogram(y)
    panels = [
        scatter("Added variable: distance", x, y, ids),
        Panel("Residuals against fitted", Axis("Fitted (minutes)"), Axis("Residual"), curved),
        Panel("Times", Axis("Time (minutes)"), Axis("Races"), [Line(edges[1:], heights.astype(float))]),
        by_category(["east", "north", "south west"], rng),
    ]
    estimates = [10.5, -2.25, 9.0, float("nan"), 100.0, 0.0312, 1234.0]
    rows = [
        [
            f"term {index}",
            figure_cell(value),
            Number(0.0001, "< 0.001", strong=True),
            Status("pass" if index else "warn"),
        ]
        for index, value in enumerate(estimates)
    ]
    model = [
        Equation("time = −8.99 + 6.22 × dist + 0.0110 × climb"),
        Table("coefficients", "Each estimate holds the others fixed.", ["Term", "Estimate", "p", "Status"], rows),
        Figure("Distance matters most.", [coefficients(["dist", "climb", "terrain[rough]"], rng)], 1),
    ]
    data = [
        "Every race has a distance, a climb and a record time.",
        ScatterMatrix("Time rises with both.", ["time", "dist", "climb"], np.column_stack([y, x, x**2])),
    ]
    record = [
        Heading("The record"),
        Bullets(["Least squares by QR.", "Intervals at 95%."]),
        Facts([("Data", "hills.csv"), ("SHA-256", "9f" * 32)]),
        Code("response: time\npredictors: [dist, climb]"),
        Table(
            "runs",
            "Earlier runs.",
            ["Run", "Verdict"],
            [[Link(f"Run {n}", f"run #{n}/report.html"), Status("sound")] for n in range(3)],
            shown=2,
        ),
        SignOff(["Author", "Reviewer"]),
    ]
    sections = [
        Section("data", "Data", "All 35 rows were used.", data),
        Section("model", "The model", "It accounts for 92% of the variation in time.", model, [WAIVED]),
        Section(
            "residuals",
            "Residuals and influence",
            "One race stands apart.",
            [Figure("Race 3 lies far above the line.", panels)],
            [OUTLIER, SYMPTOM],
        ),
        Section(
            "ridge",
            "Ridge",
            "A penalty of 2 steadies the estimates.",
            [Figure("Coefficients shrink.", [ridge_trace([f"x{n}" for n in range(12)]), scatter("Error", x, y, ids)])],
        ),
        Section("methods", "Methods", "How the numbers were made.", record),
    ]
    summary = Summary(
        "review",
        "One serious finding is open. 35 of 35 races were used.",
        [("Rows used", "35"), ("R²", "0.919"), ("Error on a race left out", "16.7 minutes")],
        ["Each extra mile goes with 6.2 more minutes (95% CI 5.0 to 7.4), climb held fixed."],
        [OUTLIER, SYMPTOM],
        "The data changed; no coefficient moved by more than one standard error.",
    )
    about = {"Data": "hills.csv", "Owner": "Race committee"}
    return Report(
        "Scottish hill races", summary, sections, about, "To set fair target times.", RUN_ID, "2027-01-02T06:00:00Z"
    )


def days(dates):
    return np.array(dates, "datetime64[s]").astype(float) / 86_400


def answered():
    """A full page one, a full list of findings, sections with only a lead, and rows to choose."""
    report = ordinary()
    data, model, residuals, _, methods = report.sections
    points = residuals.blocks[0].panels[0].layers[0]
    months = days(np.arange("2021-01", "2023-12", dtype="datetime64[M]"))
    layers = [Points(months, points.y, points.ids, [2]), Line(months, 6 * points.x)]
    course = Figure("The fit follows the times.", [Panel("", Axis(time="days"), Axis("Time (minutes)"), layers)])
    criteria = [[f"cv_rmse <= {limit}", figure_cell(0.2123456789), Status("pass")] for limit in (0.25, 0.3, 0.5)]
    unusual = [[name, figure_cell(1 / 3), "=1+1"] for name in ("Race 3", "Race 8", "007")]
    findings = [
        replace(OUTLIER, action="Check its record. If it is wrong, leave it out:", evidence="unusual-rows"),
        replace(SYMPTOM, evidence="residual-plots"),
        replace(WAIVED, evidence="absent"),
    ]
    evidence = [
        replace(residuals.blocks[0], key="residual-plots"),
        Table("unusual-rows", "Unusual rows.", ["Row", "Residual", "Note"], unusual, of_rows=True),
    ]
    sections = [
        Section("findings", "Findings", "There are three.", findings=findings),
        replace(data, blocks=[replace(data.blocks[1], ids=points.ids)]),
        model,
        Section("collinearity", "Collinearity", "No predictor repeats another."),
        replace(residuals, blocks=evidence, findings=findings[:2]),
        Section("ridge", "Ridge", "No penalty is needed."),
        methods,
    ]
    table = Table("criteria", "Every criterion is met.", ["Criterion", "Value", "Result"], criteria)
    summary = replace(report.summary, findings=findings[:2], tables=[table], figure=course, more_findings=1)
    values = {name: [f"{x:.2f}", f"Club of {name}"] for name, x in zip(points.ids, points.x, strict=True)}
    rows = RowValues(["dist", "club"], values | {"007": ["1.00", MARKUP], "Unseen": ["2.00", "Club of nobody"]})
    return replace(report, summary=summary, sections=sections, rows=rows)


def awkward_panels():
    rng = np.random.default_rng(2)
    names = [LONG, MARKUP, CONTROLS, *FOREIGN]
    x, y = rng.normal(size=(2, 1000))
    ids = [f"{names[row % 6]} {row}" for row in range(1000)]
    empty, gaps = np.empty(0), np.array([1.0, np.nan, np.inf])
    nothing = [
        Points(empty, empty),
        Line(empty, empty, label="none"),
        Line(empty, empty, "series", "none"),
        Band(empty, empty, empty),
        Intervals(empty, empty, empty),
        Boxes(np.empty((0, 5))),
    ]
    undefined = [Points(gaps, -gaps, "abc", [1]), Line(gaps, gaps), Band(gaps, gaps, gaps), Rule("y", np.nan, "no")]
    runs = [f"2027-{month:02}-01" for month in range(1, 13)]
    return [
        scatter(LONG, x, y, ids, range(12), LONG),
        scatter(MARKUP, x[:20] * 1e-19, y[:20] * 1e19, ids[:20], label=CONTROLS),
        scatter("Constant", np.full(9, 5.0), np.zeros(9), ids[:9], range(9), FOREIGN[2]),
        scatter("Far from zero", 1e9 + x[:20], 2019 + y[:20], ids[:20]),
        Panel("Empty", Axis(), Axis(), nothing),
        Panel("Undefined", Axis(log=True), Axis(log=True), undefined),
        ridge_trace(names * 2),
        Panel(
            "Runs", Axis(names=runs), Axis("Error"), [Line(np.arange(12.0), y[:12]), Points(np.arange(12.0), y[:12])]
        ),
        by_category([f"level {level}" for level in range(40)], rng),
        coefficients(names, rng),
    ]


def awkward():
    rng = np.random.default_rng(3)
    names = [LONG, MARKUP, CONTROLS, *FOREIGN]
    rows = [[name, *(figure_cell(-1.2345 * 10.0**power) for power in range(-19, 20, 5)), name] for name in names]
    many = [[f"row {row}", figure_cell(row * 1.5)] for row in range(70)]
    finding = Finding("outlier", "serious", LONG, " ".join(names), LONG, f"keep: [{LONG}]", "absent")
    blocks = [
        " ".join(names),
        Heading(LONG),
        Bullets(names),
        Facts([(LONG, LONG), (MARKUP, MARKUP)]),
        Equation(LONG),
        Code("\n".join(names)),
        Table("wide", MARKUP, ["Term", *names, "Eighth", "Ninth", "Last"], rows),
        Table("long", "Seventy rows.", ["Row", "Amount"], many),
        Table("none", "No rows.", ["Row", "Amount"], []),
        Figure(MARKUP, awkward_panels()),
        Figure("Three across.", awkward_panels()[:3], 3),
        ScatterMatrix(LONG, [*names, "a", "b"], rng.normal(size=(50, 8)) * np.logspace(-19, 19, 8)),
        SignOff([LONG[:60]]),
    ]
    summary = Summary("failed", MARKUP, [(LONG[:60], "−1.23×10¹⁹ " + FOREIGN[0])] * 4, names[:2], [finding], MARKUP)
    sections = [Section("data", MARKUP, LONG, blocks, [finding])]
    return Report(f"{MARKUP} {LONG[:70]}", summary, sections, {"Data": LONG}, MARKUP, RUN_ID, "2027-01-02")


def wide():
    """60 predictors, and a category of 40 levels."""
    rng = np.random.default_rng(4)
    names, levels = [f"sensor_{n}" for n in range(60)], [f"level {n}" for n in range(40)]
    ids = [str(row) for row in range(200)]
    rows = [[name, *map(figure_cell, rng.normal(size=3))] for name in names]
    panels = [scatter(name, *rng.normal(size=(2, 200)), ids) for name in names[:3]]
    blocks = [
        Table("coefficients", "Estimates.", ["Term", "Estimate", "Lower", "Upper"], rows),
        Figure("Effects.", [coefficients(names, rng)], 1),
        Figure("Predictors.", [*panels, by_category(levels, rng)]),
        Figure("Ridge.", [ridge_trace(names), panels[0]]),
        ScatterMatrix("Pairs.", names[:8], rng.normal(size=(200, 8))),
    ]
    sections = [Section(f"part{n}", "A part", "Its conclusion.", [block]) for n, block in enumerate(blocks)]
    return Report("Sensors", ordinary().summary, sections, run_id=RUN_ID, date="2027-01-02")


def index():
    runs = Table("runs", "Runs.", ["Run", "Verdict"], [[Link("January", "2027 #1/report.html"), Status("review")]])
    return Report("Runs of hills", None, [Section("changes", "Runs", "One run so far.", [runs])])
