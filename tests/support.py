"""What the tests of whole analyses share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import regreport

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "regreport"]


def example(name):
    return pd.read_csv(ROOT / "examples" / f"{name}.csv")


def linear(rows=200, seed=0, noise=1.0):
    """y = 10 + 2a − b + 1 for level q, plus normal noise."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"a": rng.uniform(1, 9, rows), "b": rng.normal(5, 1, rows), "g": rng.choice(list("pqr"), rows)}
    )
    return table.assign(y=10 + 2 * table.a - table.b + (table.g == "q") + noise * rng.normal(size=rows))


def analyse(table, predictors="all", response="y", **config):
    return regreport.analyze({"response": response, "predictors": predictors, **config}, data=table)


def results(table, *args, **config):
    return analyse(table, *args, **config).to_dict()


def by(records, key="name"):
    return {record[key]: record for record in records}


def estimates(found, key="estimate"):
    return {row["name"]: row[key] for row in found["model"]["coefficients"]}


def finding(found, code):
    return next((each for each in found["findings"] if each["code"] == code), None)


def words(result):
    """All that the report says outside its tables."""
    report = result._run.report
    blocks = [
        getattr(block, "caption", block) for section in report.sections for block in (section.lead, *section.blocks)
    ]
    texts = [" ".join(block.items) if hasattr(block, "items") else block for block in blocks]
    said = [f"{each.message} {each.action}" for section in report.sections for each in section.findings]
    return " ".join([*report.summary.effects, *said, *(text for text in texts if isinstance(text, str))])


def command(*args, cwd, env=None, **options):
    environment = os.environ | (env or {})
    return subprocess.run(
        [*COMMAND, *map(str, args)], cwd=cwd, env=environment, capture_output=True, text=True, timeout=120, **options
    )


def project(folder, table=None, more=""):
    """A config, model.yaml, beside its data."""
    (linear() if table is None else table).to_csv(folder / "data.csv", index=False)
    (folder / "model.yaml").write_text(
        f"data: data.csv\nresponse: y\npredictors: [a, b, g]\noutput: {{formats: [html]}}\n{more}\n"
    )
    return folder
