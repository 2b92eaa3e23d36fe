"""The views of `multiview`. Each gives feature blocks, whose rows' dot products say how alike two records are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphscreen.embed.terms import Terms, tags, unit_rows, with_idf
from graphscreen.models.contract import Citations, Corpus
from graphscreen.models.prior import Prior, centred

VIEWS = ("text", "sentences", "mesh", "types", "year", "neighbours", "line", "prior", "topic")
_YEARS_APART = 8  # the distance at which two years' likeness has fallen to 1/e


@dataclass
class Block:
    view: str
    name: str  # its weight has this name
    features: np.ndarray | sparse.csr_matrix
    present: int  # records that have the view
    leaning: np.ndarray | None = None  # how it ranks records before any label


def _standard(values: np.ndarray) -> np.ndarray:
    values = values - values.mean(axis=0)
    return (values / values.std(axis=0).clip(1e-6)).clip(-3, 3).astype(np.float32)


def _having(features: np.ndarray | sparse.csr_matrix) -> int:
    return int(
        np.count_nonzero(np.diff(features.indptr) if isinstance(features, sparse.csr_matrix) else features.any(axis=1))
    )


def _years(corpus: Corpus) -> np.ndarray:
    """Features whose dot product is exp(-|difference| / 8). A record without a year gets the mean."""
    years = np.array([record.year or 0 for record in corpus.records])
    distinct, places = np.unique(np.maximum(years, years.max() - 60), return_inverse=True)
    features = np.linalg.cholesky(np.exp(-abs(distinct[:, None] - distinct) / _YEARS_APART))[places]
    features[years == 0] = features[years > 0].mean(axis=0) if years.any() else 0
    return features.astype(np.float32)


class Ties:
    """Each record's references and citers, as rows over the graph's nodes."""

    def __init__(self, graph: Citations) -> None:
        own, places = np.unique(graph.nodes, return_inverse=True)
        row = np.full(graph.num_nodes, -1, np.int32)
        row[own] = np.arange(len(own))
        sides = []
        for start, end in (graph.edge_index, graph.edge_index[::-1]):
            touching = (row >= 0)[start]
            ends = (row[start[touching]], end[touching])
            sides.append(
                sparse.csr_matrix((np.ones(len(ends[0]), np.float32), ends), (len(own), graph.num_nodes))[places]
            )
        self.references, self.citers = sides
        self.nodes = graph.nodes

    def between(self, row: int, other: int) -> str:
        """How one record stands to another, in words."""
        shared, cociting = (side[row].multiply(side[other]).nnz for side in (self.references, self.citers))
        found = {
            "cited here": self.references[row, self.nodes[other]],
            "cites this record": self.citers[row, self.nodes[other]],
            f"co-cited by {cociting}": cociting,
            f"{shared} shared reference{'s' * (shared > 1)}": shared,
        }
        return ", ".join(words for words, holds in found.items() if holds)

    def blocks(self) -> Iterator[Block]:
        size = len(self.nodes)
        either = self.references + self.citers
        linked = np.diff(either.indptr) > 0
        around = (
            either + sparse.csr_matrix((np.ones(size, np.float32), (np.arange(size), self.nodes)), either.shape)
        ).sign()
        count = int(linked.sum())
        # A neighbour of one record alone likens it to nothing, and would only dilute its other neighbours.
        yield Block("neighbours", "shared", unit_rows(around[:, around.getnnz(axis=0) > 1]), count)
        yield Block("neighbours", "direct", with_idf(around[:, np.unique(self.nodes)]), count)
        counts = [self.citers[:, self.nodes], self.references[:, self.nodes], self.references]
        degrees = _standard(np.log1p([matrix.getnnz(axis=1) for matrix in counts]).T)
        yield Block("neighbours", "degrees", degrees, count, degrees[:, 0])


def _topic(corpus: Corpus, terms: Terms) -> Block:
    likeness = [terms.query()]
    if corpus.sentences and corpus.sentences.topic.any():
        near = corpus.sentences.vectors @ corpus.sentences.topic
        likeness.append((near - np.median(near)).clip(0))
    mean = np.array([values / max(values.max(), 1e-6) for values in likeness], np.float32).mean(axis=0)
    return Block("topic", "topic", mean[:, None], int(np.count_nonzero(mean)), mean)


def blocks(corpus: Corpus, terms: Terms, ties: Ties | None, prior: Prior | None) -> Iterator[Block]:
    records = corpus.records
    with_text = sum(bool(record.text) for record in records)
    yield Block("text", "text", terms.matrix, with_text)
    simple = {"mesh": tags([record.mesh for record in records]), "types": tags([record.types for record in records])}
    if corpus.sentences:
        simple["sentences"] = centred(corpus.sentences.vectors)
    if corpus.citations:
        simple["line"] = centred(corpus.citations.vectors)
    yield from (Block(name, name, features, _having(features)) for name, features in simple.items())
    yield Block("year", "year", _years(corpus), sum(bool(record.year) for record in records))
    if ties:
        yield from ties.blocks()
    if prior and (opinions := prior.opinions(corpus, terms)).any():
        consensus = _standard(opinions.mean(axis=1))
        yield Block("prior", "experts", opinions / np.sqrt((opinions**2).sum(axis=1).mean()), with_text)
        yield Block("prior", "consensus", consensus[:, None], with_text, consensus)
        if corpus.sentences:  # a subject can matter among the records that look like studies, and not among the rest
            yield Block("prior", "crossed", simple["sentences"] * consensus[:, None], with_text)
    if corpus.topic:
        yield _topic(corpus, terms)
