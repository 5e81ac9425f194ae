"""What the rules about a calibration read."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from regreport.measures import Measures
from regreport.model.calibration import Calibration, Solved, Standard

TOLERANCE, LOWEST_TOLERANCE = 0.15, 0.2  # as is usual in assays


@dataclass(frozen=True)
class Recovery:
    off: list[Standard]  # the farthest first
    judged: int

    @property
    def share(self) -> float:
        return len(self.off) / self.judged


@dataclass(frozen=True)
class Unknowns:
    outside: list[Solved]  # of the standards
    unsolved: list[Solved]  # with no value, or no interval


def judged_standards(calibration: Calibration) -> list[Standard]:
    """Those for which an error in per cent has a meaning."""
    if calibration.turns or calibration.low < 0:
        return []
    return [own for own in calibration.standards if own.nominal > 0]


def is_off(standard: Standard) -> bool:
    """So is one whose response the curve never reaches."""
    return not abs(standard.error) <= (LOWEST_TOLERANCE if standard.is_lowest else TOLERANCE)


def recovery(found: Measures) -> Iterator[Recovery]:
    if found.calibration and (judged := judged_standards(found.calibration)):
        off = sorted(filter(is_off, judged), key=lambda own: -math.inf if math.isnan(own.error) else -abs(own.error))
        yield Recovery(off, len(judged))


def unknowns(found: Measures) -> Iterator[Unknowns]:
    if found.calibration and not found.calibration.turns:
        solved = found.calibration.solved
        yield Unknowns(
            [own for own in solved if own.is_outside],
            [own for own in solved if {"no reading", "no curve", "no interval"} & set(own.flags)],
        )


def scattered(found: Measures) -> Iterator[list[str]]:
    """The unknowns whose replicates differ far more than the standards do from their curve."""
    if found.calibration:
        yield [own.id for own in found.calibration.solved if "readings disagree" in own.flags]
