"""Standard errors clustered one way or two, with the small-sample factors of fixest."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from regreport.data.frame import Frame, keys_of
from regreport.data.scan import Reducer, by_key, each, together
from regreport.design.evaluate import values
from regreport.design.layout import joint_keys, level_keys
from regreport.design.syntax import Node, Term
from regreport.errors import Refusal
from regreport.model.fit import Fit
from regreport.stats.arrays import Floats, Hashes
from regreport.stats.hashing import run_starts
from regreport.stats.least_squares import covariance_root


async def clustered(fit: Fit, clusters: Sequence[Node]) -> Fit:
    """Two ways add their meats, less that of the rows which share both (Cameron, Gelbach and Miller 2011)."""
    ways = [[node] for node in clusters] + ([list(clusters)] if len(clusters) > 1 else [])
    found, parameters = await together(each(_meat(fit, way) for way in ways), _parameters(fit, clusters))
    counts = {node.name: groups for node, (_, groups) in zip(clusters, found, strict=False)}
    fewest = min(counts, key=counts.__getitem__)
    if (groups := counts[fewest]) < 2:
        raise Refusal(f"errors.cluster: '{fewest}' has one value, and clustered errors need at least two.")
    meat, is_repaired = found[0][0], False
    if len(clusters) > 1:
        meat, is_repaired = _repaired(fit, meat + found[1][0] - found[2][0])
    root = fit.inverse @ covariance_root(meat * (groups / (groups - 1) * (fit.n - 1) / (fit.n - parameters)))
    if is_repaired:  # which may have left a coefficient no variance at all
        root[[column for column in fit.kept if not root[column].any()]] = np.nan
    return replace(fit, root=root, df_test=groups - 1, periods=None, clusters=counts, is_repaired=is_repaired)


def _keys(nodes: Sequence[Node], frame: Frame) -> Hashes:
    return joint_keys(keys_of(values(node, frame)) for node in nodes)


async def _meat(fit: Fit, way: Sequence[Node]) -> tuple[Floats, int]:
    _, sums = await by_key(lambda frame: (_keys(way, frame), fit.on(frame).scores))
    return sums.T @ sums, len(sums)


async def _parameters(fit: Fit, clusters: Sequence[Node]) -> int:
    """Effects that are nested in the clusters cost nothing: the clusters' own count allows for them."""
    if (layout := fit.design.layout) is None:
        return fit.parameters

    answers = await each(each([_is_nested(factor, cluster) for cluster in clusters]) for factor in layout.terms)
    nested = [place for place, own in enumerate(answers) if any(own)]
    return fit.parameters - (min(layout.factors.rank_of(nested), layout.rank) - 1 if nested else 0)


async def _is_nested(factor: Term, cluster: Node) -> bool:
    """Whether each level lies in one cluster. The first that does not settles it, and no more levels are kept."""
    if cluster in factor.factors:
        return True

    def one_each(pairs: Hashes) -> Hashes | Literal[False]:
        """The levels are in the first row, and their clusters in the second."""
        pairs = pairs.take(np.argsort(pairs[0]), axis=1)
        is_new = run_starts(pairs[0])
        return False if (run_starts(pairs[1]) & ~is_new).any() else pairs.compress(is_new, axis=1)

    found = await Reducer[Hashes | Literal[False]](
        lambda frame: one_each(np.array([level_keys(factor, frame), _keys([cluster], frame)])),
        lambda a, b: False if a is False or b is False else one_each(np.hstack([a, b])),
    )
    return found is not False


def _repaired(fit: Fit, meat: Floats) -> tuple[Floats, bool]:
    """With any negative eigenvalue of the reported coefficients' covariance set to zero."""
    first = int(bool(fit.design.factors))
    inverse, own = fit.inverse[list(fit.kept)][first:, first:], meat[first:, first:]
    sizes = np.linalg.eigvalsh(own)
    if is_negative := bool(len(sizes) and sizes[0] < -1e-12 * abs(sizes[-1])):
        variances, directions = np.linalg.eigh(inverse @ own @ inverse.T)
        root = np.linalg.solve(inverse, directions * np.sqrt(np.maximum(variances, 0)))
        own = root @ root.T
    result = np.diag(np.maximum(np.diag(meat), 0))
    result[first:, first:] = own
    return result, is_negative
