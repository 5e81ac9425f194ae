"""Every challenge of a study."""

from dataclasses import dataclass, field
from typing import get_args

from regreport.challenges import clusters, columns, confounding, powers, response, rivals, rows, shapes, spare, spread
from regreport.challenges.calendar import Added, season_term, trend_term, try_adding
from regreport.challenges.likelihood import Likelihood
from regreport.challenges.response import Response
from regreport.challenges.rivals import Kind, Rival
from regreport.challenges.spread import Spread
from regreport.challenges.trial import Trial
from regreport.data.scan import Jobs
from regreport.model.alternatives import Proposal
from regreport.model.conclusions import Conclusions, Estimate


@dataclass(frozen=True)
class Challenges:
    conclusions: Conclusions
    declared: list[Estimate]
    robustness: list[confounding.Robustness]
    response: Response
    tried: dict[str, int] = field(
        default_factory=dict
    )  # how many rows, columns, labels, pairs or terms each had to try
    group: rows.Group | None = None
    tails: rows.Tails | None = None
    omitted: columns.Omitted | None = None
    clustering: clusters.Clustering | None = None
    candidate: powers.Candidate | None = None
    curve: shapes.Curve | None = None
    interaction: shapes.Interaction | None = None
    spread: Spread | None = None
    trend: Added | None = None
    season: Added | None = None
    trials: dict[Kind, Trial] = field(default_factory=dict)
    rivals: dict[Kind, Rival] = field(default_factory=dict)


async def challenge(conclusions: Conclusions) -> Challenges:
    study = conclusions.study
    basics = (conclusions, conclusions.under(study.fit), confounding.measure(conclusions), response.measure(study))
    if study.fit.obstacle:
        return Challenges(*basics)
    declared = Likelihood.of(study, Proposal("Declared", "declared"), study.sample)
    if declared.df < 3:
        return Challenges(*basics)
    unused = spare.spare_columns(study) if spare.has_room(study) else []
    candidates = [own for own in unused if not (study.plan.time and own.name in study.plan.time.columns())]
    labels = clusters.labels_among(unused)
    has_rows = rows.can_be_tried(study)
    jobs = Jobs()
    group = jobs.add(rows.find_group(conclusions, declared)) if has_rows else lambda: None
    omitted = jobs.add(columns.find_omitted(conclusions, candidates))
    candidate = jobs.add(powers.find_candidate(conclusions, declared))
    curve = jobs.add(shapes.find_curve(conclusions, declared))
    interaction = jobs.add(shapes.find_interaction(conclusions, declared))
    weighted = jobs.add(spread.find_spread(conclusions, declared))
    trend = jobs.add(try_adding(conclusions, declared, "With a trend", trend_term(study)))
    season = jobs.add(try_adding(conclusions, declared, "With the season", season_term(study)))
    factors = clusters.factors_to_try(study)
    by_factor = jobs.add(clusters.by_absorbed_factors(conclusions, factors))
    await jobs.run()
    clusterings = filter(None, [clusters.find_clustering(conclusions, labels), *by_factor()])
    tails = rows.heavy_tails(conclusions, declared) if has_rows else None
    column = omitted()
    finds = (
        group(),
        column if column and column.trial.changes else None,
        candidate(),
        curve(),
        interaction(),
        weighted(),
        trend(),
        season(),
    )
    trials = {kind: own.trial for kind, own in zip(get_args(Kind), finds, strict=True) if own}
    return Challenges(
        *basics,
        tried={
            "rows": int(has_rows),
            "column": len(candidates),
            "clusters": len(labels) + len(factors) if conclusions.items else 0,
            "scale": int(powers.obstacle(study) is None),
            "curve": len(shapes.terms_to_bend(study)),
            "slopes": len(shapes.pairs_to_try(study)),
            "trend": int(trend() is not None),
            "season": int(season() is not None),
            "spread": len(spread.bases(study)),
        },
        group=group(),
        tails=tails,
        omitted=column,
        clustering=max(clusterings, key=lambda own: own.widening, default=None),
        candidate=candidate(),
        curve=curve(),
        interaction=interaction(),
        spread=weighted(),
        trend=trend(),
        season=season(),
        trials=trials,
        rivals=rivals.compare(study, declared, trials, {"column": column.conclusions.study.sample} if column else {}),
    )
