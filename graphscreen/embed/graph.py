"""LINE vectors for a graph that grows, kept in one space so that saved models stay usable."""

import uuid
from dataclasses import dataclass

import numpy as np
import torch

from graphscreen.embed.line import LINE, default_samples
from graphscreen.progress import Progress


@dataclass
class Embedding:
    space: str
    weights: dict[str, np.ndarray]  # LINE's tables, in half precision
    samples: int = 0  # per order, in the last training


def crawl_samples(model: LINE) -> int:
    """Most papers at the rim of a crawl have one link. Nobody reads their vectors, so they do not count."""
    return default_samples(len(model.edges) // 2, int((model.degree > 1).sum()))


def embed(
    pairs: np.ndarray,
    size: int,
    earlier: Embedding | None,
    added: np.ndarray | None,
    samples: int | None,
    threads: int | None,
    seed: int,
    progress: Progress,
) -> Embedding:
    """From `earlier`, training covers the `added` links, in proportion, and the links that their ends had before."""
    model = LINE(torch.from_numpy(pairs), num_nodes=size, seed=seed)
    full = samples or crawl_samples(model)
    only = None
    if earlier and added is not None:
        for name, table in model.weights().items():
            known = earlier.weights[name][:size]
            table[: len(known)] = known
        if added.shape[1] < pairs.shape[1] / 3:
            ends = np.zeros(size, bool)
            ends[added] = True
            older = np.flatnonzero(ends[pairs[0]] | ends[pairs[1]])
            older = np.random.default_rng(seed).permutation(older)[: 2 * added.shape[1]]
            only = torch.from_numpy(np.hstack([added, pairs[:, older]]))
            full = full * only.shape[1] // pairs.shape[1]
    if full:
        model.fit(full, threads=threads, only=only, progress=progress)
    tables = model.weights()
    del model
    weights = {name: torch.from_numpy(tables.pop(name)).half().numpy() for name in list(tables)}
    if earlier and only is not None:  # other papers were pushed about as negatives, with no links to pull them back
        for name, table in weights.items():
            known = earlier.weights[name][:size]
            np.copyto(table[: len(known)], known, where=~ends[: len(known), None])
    return Embedding(earlier.space if earlier else uuid.uuid4().hex, weights, full)
