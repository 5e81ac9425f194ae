"""The report's last section: how its numbers were made, and from what."""

from regreport.archive.manifest import MANIFEST, Inputs
from regreport.document import Block, Bullets, Code, Facts, Heading, Section
from regreport.run.shown_config import shown_config

MOST_CONFIG_LINES = 120
_METHODS = (
    "Fit. Least squares by Householder QR. Terms are tested by type II F tests (Fox and Weisberg, An R Companion to "
    "Applied Regression, 2019). The leave-one-out error is the root mean square of what the other rows miss "
    "each row by.",
    "Checks. Breusch-Pagan in Koenker's (1981) form; "
    "its size is the standard deviation of the fitted variance over its "
    "mean. RESET (Ramsey 1969) and lack of fit; their size is the share of the residual variance explained. "
    "Anderson-Darling (Stephens 1986); its size is A² per row. Outliers by the Bonferroni test; "
    "its size is their share "
    "of the residual sum of squares. In time: Durbin-Watson and Breusch-Godfrey, sized by the lag-1 correlation, and "
    "the shortfall in coverage of the last fifth of the rows.",
    "Collinearity and influence. GVIF (Fox and Monette 1992); condition indices, DFFITS and DFBETAS (Belsley, Kuh and "
    "Welsch 1980); Cook's (1977) distance. A finding about a row rests on a real refit without it.",
    "Advice. Powers of the response and the predictors are searched together by penalised likelihood, "
    "with wild rows set "
    "aside (after Box and Cox 1964). Terms are selected by BIC (Schwarz 1978). "
    "Ridge (Hoerl and Kennard 1970) scales each "
    "predictor to unit standard deviation, as MASS::lm.ridge does.",
    "A finding is serious when it changes a sign, a test's result or a coefficient's size, or when the data or the "
    "model cannot be taken as they stand. Relations are associations: none of this shows a cause.",
)


def describe(inputs: Inputs) -> Section:
    hashes = {
        "Data": inputs.data.sha256,
        "Config": inputs.config.sha256,
        "Rows to predict": inputs.data.predict_sha256,
    } | inputs.templates
    facts = [
        *((f"{name}, SHA-256", digest) for name, digest in hashes.items() if digest),
        ("Software", ", ".join(f"{name} {version}" for name, version in inputs.software.items())),
        ("Seed", str(inputs.seed)),
    ]
    lines = shown_config(inputs.config).splitlines()
    more = [f"# The rest is in {MANIFEST}."] if len(lines) > MOST_CONFIG_LINES else []
    blocks: list[Block] = [
        Bullets(_METHODS),
        Heading("The record"),
        Facts(facts),
        f"These are the model's settings. The config as it was written is in {MANIFEST}.",
        Code("\n".join([*lines[:MOST_CONFIG_LINES], *more])),
    ]
    return Section(
        "methods",
        "Methods and record",
        "Anyone with the data can recompute this report's numbers with regreport verify.",
        blocks,
    )
