"""The report's last section: how its numbers were made, and from what."""

from regreport.archive.manifest import MANIFEST, Inputs
from regreport.document import Block, Bullets, Code, Facts, Heading, Section
from regreport.model.conclusions import SIZE_ERRORS, SIZE_SHARE
from regreport.run.shown_config import shown_config

MOST_CONFIG_LINES = 120
_FIT = (
    "Fit. Least squares by Householder QR. Terms are tested by type II F tests (Fox and Weisberg, An R Companion to "
    "Applied Regression, 2019). The leave-one-out error is the root mean square of what the other rows miss "
    "each row by."
)
_CHALLENGES = (
    "Challenges. Where the data allow, the model is tried without the rows that a least trimmed squares fit sets "
    "apart; with Student's t errors; with each unused column; with errors clustered by an unused label; with "
    "interactions, splines and hinges; with powers of the response and the predictors (after Box and Cox 1964); and "
    "with weights. The explanations are ranked by likelihood, less a cost for the search, and the symptoms of the "
    "best get no advice of their own. Robustness values follow Cinelli and Hazlett (2020)."
)
_CHECKS = (
    "Checks. Each weighs the size of a departure as well as its p-value. Breusch-Pagan, in Koenker's (1981) form, is "
    "sized by the standard deviation of the fitted variance over its mean; RESET (Ramsey 1969) and lack of fit by the "
    "share of the residual variance explained; Anderson-Darling (Stephens 1986) by A² per row; and the Bonferroni "
    "test by the outliers' share of the residual sum of squares."
)
_OVER_TIME = (
    "Over time. Durbin-Watson and Breusch-Godfrey, also at the seasonal lag, are sized by the errors' correlation. "
    "The last fifth of the rows is forecast from those before. A single series is tested for unit roots by augmented "
    "Dickey-Fuller and KPSS, and its residuals as by Engle and Granger. Where the data allow, the model is tried with "
    "a trend, with terms for the season, and on the changes between periods."
)
_DIAGNOSTICS = (
    "Collinearity and influence. GVIF (Fox and Monette 1992); condition indices, DFFITS and DFBETAS (Belsley, Kuh and "
    "Welsch 1980); Cook's (1977) distance. What a row does to a conclusion is found by a real refit without it."
)
_SMALLER_MODELS = (
    "Smaller models. Terms are selected by BIC (Schwarz 1978). Ridge (Hoerl and Kennard 1970) scales each predictor "
    "to unit standard deviation, as MASS::lm.ridge does."
)
_VERDICT = (
    "Verdict. A conclusion changes when an effect reverses, clearly gains or loses its significance, or moves by over "
    f"{SIZE_SHARE:.0%} and {SIZE_ERRORS} standard errors. A serious finding is one that overturns a conclusion, "
    "shows that another model fits far better, or shows that the data or the model cannot be taken as they stand. "
    "Relations are associations: none of this shows a cause."
)


def _methods(inputs: Inputs) -> list[str]:
    over_time = [_OVER_TIME] if inputs.config.resolved.get("time") else []
    return [_FIT, _CHALLENGES, _CHECKS, *over_time, _DIAGNOSTICS, _SMALLER_MODELS, _VERDICT]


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
        Bullets(_methods(inputs)),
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
