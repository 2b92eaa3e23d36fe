"""LINE's stochastic gradient descent on the CPU (Tang et al. 2015, equation 7).

Done one random edge at a time, this waits for memory. So edges are sorted by source and drawn in runs of `RUN`
neighbours, which is still uniform over edges. The edges of one source within a run form a mini-batch, and the source's
row stays in registers. A window of independent runs draws one pool of negatives, which stays in cache, and each edge
takes the next few from it. Letting a source's edges share their negatives would be quicker, but the noisier steps
cost accuracy. Threads share the weights without locks, as the authors' do.
"""

import numba
import numpy as np

from graphscreen.embed.rows import add_scaled, dot, load, load_piece, pieces, prefetch, store_piece

WINDOW = 128
RUN = 8
_BLOCK = 16  # windows drawn at a time
_AHEAD = 8  # edges between a row's prefetch and its use
_BOUND, _STEPS = 8, 128
_SIGMOID = (1 / (1 + np.exp(_BOUND - (np.arange(2 * _BOUND * _STEPS) + 0.5) / _STEPS))).astype(np.float32)


@numba.njit(cache=True, nogil=True)
def sort_by_source(edge_index: np.ndarray, degree: np.ndarray) -> np.ndarray:
    """Each link in both directions, as (source, target) rows grouped by source."""
    free = np.cumsum(degree) - degree
    edges = np.empty((2 * edge_index.shape[1], 2), np.int32)
    for link in range(edge_index.shape[1]):
        for end in range(2):
            source = edge_index[end, link]
            edges[free[source], 0] = source
            edges[free[source], 1] = edge_index[1 - end, link]
            free[source] += 1
    return edges


@numba.njit(inline="always")
def _sigmoid(x: np.float32) -> np.float32:
    place = x * np.float32(_STEPS) + np.float32(_BOUND * _STEPS)
    place = place if place > 0 else np.float32(0)  # NaN lands here too, inside the table
    return _SIGMOID[np.uint32(min(place, np.float32(len(_SIGMOID) - 1)))]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def update(vertex: np.ndarray, context: np.ndarray, edges: np.ndarray, negatives: np.ndarray, rate: np.float32) -> None:
    """Step through `edges`; row w of `negatives` is the pool of window w. In the first order `context` is `vertex`."""
    last = len(edges) - 1
    windows, pool = negatives.shape
    count = pool // RUN
    others = np.empty(pool + RUN, np.uint32)  # of one source: each edge's target, and then its negatives
    steps = np.empty(pool + RUN, np.float32)
    for window in range(windows):
        following = min(window + 1, windows - 1)
        edge = window * WINDOW
        while edge < (window + 1) * WINDOW:
            source, end, size = np.uint32(edges[edge, 0]), (edge // RUN + 1) * RUN, 0
            row = load(vertex, source)
            while edge < end and edges[edge, 0] == source:
                ahead = min(edge + _AHEAD, last)
                prefetch(context, edges[ahead, 1])
                if edges[ahead, 0] != edges[ahead - 1, 0]:
                    prefetch(vertex, edges[ahead, 0])
                if edge % WINDOW < pool:
                    prefetch(context, negatives[following, edge % WINDOW])
                for k in range(1 + count):
                    at = np.uint32(size + k)
                    others[at] = negatives[window, np.uint32(edge % RUN * count + k - 1)] if k else edges[edge, 1]
                    steps[at] = dot(row, load(context, others[at]))
                size += 1 + count
                edge += 1
            for k in range(size):
                steps[k] = -rate * _sigmoid(steps[k])
            for k in range(0, size, 1 + count):
                steps[np.uint32(k)] += rate
            for piece in range(pieces(vertex)):
                before = after = load_piece(vertex, source, piece)
                for k in range(size):
                    other = load_piece(context, others[k], piece)
                    after = add_scaled(after, steps[k], other)
                    store_piece(context, others[k], piece, add_scaled(other, steps[k], before))
                store_piece(vertex, source, piece, after)


@numba.njit(cache=True, nogil=True)
def train(
    vertex: np.ndarray,
    context: np.ndarray,
    edges: np.ndarray,
    noise: np.ndarray,
    starts: np.ndarray,
    draws: np.ndarray,
    rate: np.float32,
) -> None:
    """Train on the runs of `edges` that begin at `starts`, a row per window, with the negatives `noise[draws]`."""
    block = np.empty((_BLOCK * WINDOW, 2), np.int32)
    negatives = np.empty((_BLOCK, draws.shape[1]), np.int32)
    for first in range(0, len(starts), _BLOCK):
        windows = min(_BLOCK, len(starts) - first)
        for window in range(windows):
            for k in range(draws.shape[1]):
                negatives[window, k] = noise[draws[first + window, k]]
        for window in range(windows):
            for run in range(WINDOW // RUN):
                edge, place = starts[first + window, run], window * WINDOW + run * RUN
                for slot in range(place, place + RUN):
                    block[slot, 0], block[slot, 1] = edges[edge, 0], edges[edge, 1]
                    edge = edge + 1 if edge + 1 < len(edges) else 0
        update(vertex, context, block[: windows * WINDOW], negatives[:windows], rate)
