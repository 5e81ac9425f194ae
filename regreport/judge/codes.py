"""The codes that `fail_on` and `accept` may name."""

from regreport.config.schema import Config, ConfigFile, KeyPath
from regreport.errors import Refusal, suggest
from regreport.judge.baseline_rules import BASELINE_RULES
from regreport.judge.rules import RULES

BASELINE_CODES = tuple(dict.fromkeys(rule.code for rule in BASELINE_RULES))
CODES = (*dict.fromkeys(rule.code for rule in RULES), *BASELINE_CODES)


def check_codes(file: ConfigFile) -> None:
    """A misspelt code would switch its gate off without a word."""
    named: list[tuple[str, KeyPath]] = [
        *((code, ("gates", "fail_on", at)) for at, code in enumerate(file.config.gates.fail_on)),
        *((waiver.finding, ("accept", at, "finding")) for at, waiver in enumerate(file.config.accept)),
    ]
    mistakes = [
        f"{file.place(*path)}: no finding has the code '{code}'. {suggest(code, CODES)}"
        for code, path in named
        if code not in CODES
    ]
    mistakes += [
        f"{file.place('gates', 'fail_on', at)}: '{code}' is never raised without `{key}`. Declare that, or remove this."
        for at, code in enumerate(file.config.gates.fail_on)
        if (key := impossible_codes(file.config).get(code))
    ]
    if mistakes:
        raise Refusal("\n".join(mistakes))


def impossible_codes(config: Config) -> dict[str, str]:
    """The findings that this config cannot raise, each with the key that it needs."""
    needs = {
        "duplicate_id": ("id", config.id),
        "autocorrelation": ("time", config.time),
        "forecast": ("time", config.time or config.holdout),
        **dict.fromkeys(["common_trend", "seasonality", "gaps"], ("time", config.time)),
        "out_of_range": ("range", any(column.range for column in config.columns.values())),
        "sign": ("sign", any(column.sign for column in config.columns.values())),
        "extrapolation": ("predict", config.predict or config.holdout or config.solve),
        **dict.fromkeys(["back_calculation", "not_monotone", "replicates", "unsolved"], ("solve", config.solve)),
        "few_clusters": ("errors: {cluster: ...}", config.cluster),
        "intercept": ("intercept: false", not config.intercept),
        "left_out": ("predictors: all", config.predictors == "all"),
    }
    return {code: key for code, (key, declared) in needs.items() if not declared}
