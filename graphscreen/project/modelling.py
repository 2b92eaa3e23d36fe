"""What the models are given from a project: a corpus and labels."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphscreen.arrays import load_arrays
from graphscreen.embed.sentences import DEFAULT_ENCODER, Encoder
from graphscreen.errors import GraphscreenError, ModelError
from graphscreen.graph import edges
from graphscreen.models.contract import Citations, Corpus, Labels, Sentences
from graphscreen.progress import Progress
from graphscreen.project.graphing import Graphing
from graphscreen.record import Record
from graphscreen.review.ledger import Ledger
from graphscreen.review.review import Review
from graphscreen.review.votes import ABSTRACT, EXCLUDE, FULLTEXT, INCLUDE

NO_ENCODER = "none"


def encoder_name(chosen: str | None) -> str:
    return chosen or os.environ.get("GRAPHSCREEN_ENCODER") or DEFAULT_ENCODER


def sentences(
    encoder: Encoder, records: Sequence[Record], topic: str, wait: bool, progress: Progress
) -> Sentences | None:
    """With `wait`, all texts are encoded; without, only what is cached is used."""
    texts = [*(record.text for record in records), topic.strip()]
    vectors = encoder.encode(texts, progress) if wait else encoder.cached(texts)
    return Sentences(encoder.name, vectors[:-1], vectors[-1]) if vectors[:-1].any() else None


def line_vectors(tables: Sequence[np.ndarray], nodes: np.ndarray, linked: np.ndarray) -> np.ndarray:
    parts = [table.take(nodes, axis=0, mode="clip").astype(np.float32) for table in tables]
    units = [part / np.linalg.norm(part, axis=1, keepdims=True).clip(1e-12) for part in parts]
    return np.hstack(units) * (linked[nodes] & (nodes < len(tables[0])))[:, None]


@dataclass
class Material:
    """A review as a corpus. Its rows are the unique records, then the key papers that are not among them."""

    corpus: Corpus
    numbers: list[int]
    key_rows: list[int]
    notes: list[str]
    complete: bool  # whether waiting would have added nothing

    def __post_init__(self) -> None:
        self.row = {number: row for row, number in enumerate(self.numbers)}

    def labels(self, book: Ledger, reviewer: str | None = None) -> Labels:
        """What `reviewer` may know. Maybes and conflicts teach nothing."""
        labels = Labels.blank(len(self.corpus))
        labels.abstract[self.key_rows] = 1
        for stage, values in ((ABSTRACT, labels.abstract), (FULLTEXT, labels.final)):
            states = book.seen_by(reviewer, stage)
            for value, verdict in enumerate((EXCLUDE, INCLUDE)):
                values[[self.row[n] for n, state in states.items() if state == verdict and n in self.row]] = value
        labels.final[labels.abstract == 0] = 0
        return labels


class Modelling(Graphing):
    @property
    def encoder(self) -> Encoder | None:
        name = encoder_name(self.setting("encoder"))
        return None if name == NO_ENCODER else Encoder(name, self.derived)

    def material(self, uses: frozenset[str], wait: bool = True, review: Review | None = None) -> Material:
        """With `wait` it embeds and encodes what is missing.

        Without, it takes what is there and fails on nothing derived.
        """
        keys = self.key_nodes() if review is None and self.review.settings.key_papers else []
        review = review or self.review
        records, settings, notes = self.records(review=review), review.settings, []
        corpus = Corpus(
            review.name, list(records.values()), f"{settings.topic}\n{settings.criteria}".strip(), cache=self.derived
        )
        key_rows: list[int] = []
        try:
            if keys or ("citations" in uses and self.journal.has_links):
                node_of = self.synced_journal().nodes(review.id)
                nodes = [node_of[number] for number in records]
                outside = [node for node in keys if node not in nodes]
                corpus.records = [*corpus.records, *map(self.journal.paper, outside)]
                key_rows = [(nodes + outside).index(node) for node in keys]
                if "citations" in uses and self.journal.has_links:
                    corpus.citations = self._citations(np.array(nodes + outside, np.int64), wait)
        except GraphscreenError as error:
            if wait:
                raise
            notes.append(f"Ranked without the citation graph. {error}")
        if "citations" in uses and not corpus.citations and not notes:
            notes.append("No citation links yet: `graphscreen crawl` fetches them.")
        if "sentences" in uses:
            notes += self._add_sentences(corpus, wait)
        embedded = (
            not corpus.citations
            or load_arrays(self.derived / "line.npz", "version").get("version") == self.journal.links_version
        )
        encoded = bool(corpus.sentences) or "sentences" not in uses or not self.encoder
        return Material(corpus, list(records), key_rows, notes, embedded and encoded)

    def _citations(self, nodes: np.ndarray, wait: bool) -> Citations | None:
        if wait and self.journal.counts()["links"]:
            self.embed()
        pairs, size = edges.unpack(self.links() if wait else self.journal.links()), len(self.journal.papers)
        if not pairs.size:
            return None
        saved = load_arrays(self.derived / "line.npz", "space", "identity", "first", "second")
        if saved.get("identity") != self.journal.get("identity"):
            return Citations(pairs, size, nodes, np.zeros((len(nodes), 256), np.float32), "")
        linked = np.zeros(size, bool)
        linked[pairs] = True
        return Citations(
            pairs, size, nodes, line_vectors([saved["first"], saved["second"]], nodes, linked), str(saved["space"])
        )

    def _add_sentences(self, corpus: Corpus, wait: bool) -> list[str]:
        if not (encoder := self.encoder):
            return ["Ranked without sentence vectors: the encoder is turned off."]
        try:
            corpus.sentences = sentences(encoder, corpus.records, corpus.topic, wait, self.progress)
        except ModelError as error:
            return [f"Ranked without sentence vectors. {error}"]
        encoded = corpus.sentences.vectors.any(axis=1).sum() if corpus.sentences else 0
        if encoded < sum(bool(record.text) for record in corpus.records):
            corpus.sentences = None  # a view that only some records have had their turn for would favour those
            return ["Ranked without sentence vectors: they are not ready yet."]
        return []
