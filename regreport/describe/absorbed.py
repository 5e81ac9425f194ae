"""What the report says about absorbed effects."""

from regreport.challenges import spare
from regreport.config.schema import DependentErrors
from regreport.model.coefficients import Model
from regreport.model.fit import NO_LEVERAGE
from regreport.model.study import Study
from regreport.wording import count, listing


def effects(study: Study) -> str:
    return f"the effects of {listing(study.fit.design.absorbed)}"


def with_levels(model: Model) -> str:
    return listing(f"{name} ({count(levels, 'level')})" for name, levels in model.absorbed.items())


def taken_out(study: Study, subject: str) -> str | None:
    return f"{subject} measured with {effects(study)} taken out." if study.fit.design.factors else None


def obstacle(challenge: str, study: Study) -> str | None:
    """Why a challenge was not tried, where absorbed effects may be the reason."""
    if not study.fit.design.factors:
        return None
    if challenge in ("column", "clusters") and not spare.has_room(study):
        return "too few sampled rows share an absorbed level"
    if challenge == "clusters" and isinstance(study.config.errors, DependentErrors):
        return "no other label has 10 levels or more"
    return {
        "influence": None if study.fit.has_leverage else f"it needs each row's leverage, and {NO_LEVERAGE}",
        "rows": "too few rows in each absorbed level, too few values, or too many columns",
        "tails": "too few rows in each absorbed level, too few values, or too many columns",
        "trend": "the model or its absorbed effects have one, or too few rows",
        "differences": "not with absorbed effects",
    }.get(challenge)
