"""The numbers about the data that the rules judge."""

from collections.abc import Iterator
from dataclasses import dataclass

from regreport.design.recoding import remedy_for_blanks
from regreport.design.syntax import spelt
from regreport.diagnostics.quality import MissingCode, RepeatedIds
from regreport.measures import Measures
from regreport.model.offers import Offer


@dataclass(frozen=True)
class Coded:
    found: MissingCode
    where: str  # the config's condition, narrowed to leave those rows out


def missing_codes(found: Measures) -> Iterator[Coded]:
    study = found.study
    where = study.plan.names.term(study.config.where) if study.config.where else None
    earlier = "" if where is None else f"({spelt(where.node) if where.node.is_variable else where.text}) and "
    for code in found.quality.missing_codes:
        yield Coded(code, f"{earlier}{spelt(code.node)} != {code.code:.0f}")


@dataclass(frozen=True)
class Repeats:
    found: RepeatedIds
    is_expected: bool  # under clusters or over time


def repeated_ids(found: Measures) -> Iterator[Repeats]:
    if found.quality.repeated_ids:
        yield Repeats(found.quality.repeated_ids, bool(found.study.plan.cluster or found.study.plan.time))


@dataclass(frozen=True)
class Spellings:
    """A category's levels that differ only in case or spacing."""

    column: str
    groups: list[list[str]]


def spellings(found: Measures) -> Iterator[Spellings]:
    for name, counts in found.study.survey.counts.items():
        alike: dict[str, list[str]] = {}
        for level in counts:
            alike.setdefault(" ".join(level.casefold().split()), []).append(level)
        yield Spellings(name, [same for same in alike.values() if len(same) > 1])


@dataclass(frozen=True)
class LostLevels:
    column: str
    levels: tuple[str, ...]


def lost_levels(found: Measures) -> Iterator[LostLevels]:
    return (LostLevels(name, levels) for name, levels in found.study.survey.lost_levels.items())


@dataclass(frozen=True)
class AbsentLevel:
    column: str
    level: str
    in_group: bool  # where the other groups may have it


def absent_levels(found: Measures) -> Iterator[AbsentLevel]:
    study = found.study
    return (AbsentLevel(name, level, study.plan.by is not None) for name, level in study.survey.absent_levels)


@dataclass(frozen=True)
class Losses:
    """The rows that missing values remove."""

    share: float
    worst_column: str
    offer: Offer | None


def losses(found: Measures) -> Iterator[Losses]:
    survey = found.study.survey
    if survey.missing:
        missing = survey.dropped.get("missing", 0)
        rows, worst = survey.rows_used + missing, max(survey.missing, key=survey.missing.__getitem__)
        remedy = remedy_for_blanks(found.study.plan, survey.missing, rows)
        yield Losses(missing / rows, worst, Offer(remedy) if remedy else None)


@dataclass(frozen=True)
class LeftOut:
    column: str
    why: str


def left_out(found: Measures) -> Iterator[LeftOut]:
    return (LeftOut(name, why) for name, why in found.study.plan.left_out.items())
