"""Hand-built evidence, with only the fields that the code under test reads."""

import math
from copy import copy
from types import SimpleNamespace

import numpy as np
import pandas as pd

from regreport.diagnostics.check import Check


class Stub(SimpleNamespace):
    __hash__ = object.__hash__

    def but(self, **fields):
        """A copy with other values. `a__b` is the field b of the field a."""
        other = copy(self)
        for path, value in fields.items():
            name, _, rest = path.partition("__")
            setattr(other, name, getattr(other, name).but(**{rest: value}) if rest else value)
        return other


def stub(**fields):
    """`a__b=1` gives a stub whose field a is a stub with b = 1."""
    top = Stub()
    for path, value in fields.items():
        *parents, name = path.split("__")
        inner = top
        for parent in parents:
            inner = vars(inner).setdefault(parent, Stub())
        setattr(inner, name, value)
    return top


def above(limit):
    return math.nextafter(limit, math.inf)


def below(limit):
    return math.nextafter(limit, -math.inf)


def changed(*kinds):
    return [stub(kind=kind, name=kind) for kind in kinds]


def check(test, status):
    """Any that does not pass is a finding."""
    return Check(test.name, status, 1.0, 0.5 if status == "pass" else 0.0001, 1.0, "", test)


class Rows:
    """Stands for a frame, with each column as a field."""

    def __init__(self, columns):
        self.table = pd.DataFrame(columns)
        vars(self).update({name: column.to_numpy() for name, column in self.table.items()})

    def __len__(self):
        return len(self.table)

    def take(self, chosen):
        return Rows(self.table.iloc[np.asarray(chosen)])

    where = take
