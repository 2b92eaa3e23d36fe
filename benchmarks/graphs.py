"""Generated citation graphs, with heavy-tailed degrees and planted communities."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

COMMUNITIES = 50


def planted(nodes, links, seed=0, inside=0.7):
    """Distinct links `[2, links]` and each node's community. Node numbers say nothing about either."""
    random = np.random.default_rng(seed)
    name = random.permutation(nodes).astype(np.int32)
    size = nodes // COMMUNITIES
    by_length = np.repeat(np.arange(nodes, dtype=np.int32), np.ceil(3 * random.lognormal(0, 0.7, nodes)).astype(int))
    packed = np.empty(0, np.int64)
    while len(packed) < links:
        parts = [packed]
        wanted = int((links - len(packed)) * 1.05) + 100
        for first in range(0, wanted, 1 << 23):
            count = min(1 << 23, wanted - first)
            citing = random.choice(by_length, count)
            home = np.where(
                random.random(count) < inside, citing % COMMUNITIES, random.integers(COMMUNITIES, size=count)
            )
            cited = (size * random.random(count) ** 2).astype(np.int64) * COMMUNITIES + home  # in-degree ~ k^-3
            keep = citing != cited
            parts.append(name[citing[keep]].astype(np.int64) << 32 | name[cited[keep]])
        packed = np.concatenate(parts)
        del parts
        packed.sort()
        packed = packed[np.append(True, packed[1:] != packed[:-1])]
    packed = np.delete(packed, random.choice(len(packed), len(packed) - links, replace=False))
    community = np.empty(nodes, np.int32)
    community[name] = np.arange(nodes) % COMMUNITIES
    return np.stack([(packed >> 32).astype(np.int32), packed.astype(np.int32)]), community


def accuracy(vectors, classes, most=20_000):
    """Five-fold accuracy of a logistic regression, on a fixed sample of the nodes."""
    rows = np.random.default_rng(0).permutation(len(classes))[:most]
    return cross_val_score(LogisticRegression(max_iter=300), vectors[rows], classes[rows], cv=5).mean()
