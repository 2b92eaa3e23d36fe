"""What lies around a set of papers, worked out from the exported links."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphscreen.graph.edges import marked


@dataclass
class Candidate:
    paper: int
    score: float
    cited_by: list[int]  # each of these lists holds seeds
    cites: list[int]
    cocited_with: list[int]
    coupled_with: list[int]


def _around(pairs: np.ndarray, size: int, seeds: list[int]) -> sparse.csr_matrix:
    """The links that can lie on a path of two steps from a seed."""
    near = marked(seeds, size)
    near[pairs[:, near[pairs].any(axis=0)]] = True
    citing, cited = pairs[:, near[pairs[0]] | near[pairs[1]]]
    return sparse.csr_matrix((np.ones(len(citing), np.float32), (citing, cited)), shape=(size, size))


def candidates(pairs: np.ndarray, size: int, seeds: list[int], known: list[int], limit: int) -> list[Candidate]:
    """Papers outside `known`, by their ties to the seeds."""
    links = _around(pairs, size, seeds)
    seed = marked(seeds, size).astype(np.float32)
    references, citers = (np.bincount(end, minlength=size).astype(np.float32) for end in pairs)
    cited_seeds, citing_seeds = links @ seed, links.T @ seed
    # A list that is mostly seeds speaks for its other members; a long list that has one seed says little.
    cocited = links.T @ (cited_seeds**2 / (references + 10))
    coupled = links @ (citing_seeds**2 / (citers + 10))
    score = (cited_seeds + citing_seeds + cocited + coupled / np.sqrt(references + 10)) / (citers + 1) ** 0.25
    score[known] = 0
    best = np.flatnonzero(score)
    best = best[np.lexsort((best, -score[best]))][:limit]
    into, order = links.T.tocsr(), np.array(seeds)
    ties = (into[best][:, seeds], links[best][:, seeds], into[best] @ into[seeds].T, links[best] @ links[seeds].T)

    def strongest(matrix: sparse.csr_matrix, row: int) -> list[int]:
        found = matrix[row].tocoo()
        return order[found.col[np.lexsort((found.col, -found.data))]].tolist()

    return [Candidate(int(p), float(score[p]), *(strongest(tie, row) for tie in ties)) for row, p in enumerate(best)]


def neighbourhood(
    pairs: np.ndarray, size: int, seeds: list[int], hops: int, limit: int
) -> tuple[list[int], np.ndarray, int]:
    """The seeds and the papers most tied to them, the links among those, and how many papers were in reach."""
    reached, chosen = marked(seeds, size), np.array(seeds[:limit], np.int64)
    for _ in range(hops):
        ties = sum(np.bincount(pairs[1 - end, reached[pairs[end]]], minlength=size) for end in (0, 1)) * ~reached
        new = np.flatnonzero(ties)
        chosen = np.concatenate([chosen, new[np.lexsort((new, -ties[new]))]])[:limit]
        reached[new] = True
    shown = marked(chosen, size)
    return chosen.tolist(), pairs[:, shown[pairs[0]] & shown[pairs[1]]], int(reached.sum())
