"""Training across reviews and measuring models, on review folders or on a project's labelled reviews."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from graphscreen.arrays import load_arrays, save_arrays
from graphscreen.embed.sentences import Encoder
from graphscreen.errors import InputError, ModelError
from graphscreen.files import PathLike, fingerprint
from graphscreen.graph import edges
from graphscreen.models import registry
from graphscreen.models.contract import UNKNOWN, Citations, Corpus, Labelled, Labels
from graphscreen.project.folders import read_folder, shared_graph
from graphscreen.project.intake import Paths, as_paths
from graphscreen.project.modelling import NO_ENCODER, Modelling, encoder_name, sentences

if TYPE_CHECKING:
    from graphscreen.evaluate.study import Evaluation

Graph = tuple[np.ndarray, int, list[np.ndarray]]  # the links, the number of nodes, and each review's records' nodes


class Research(Modelling):
    @property
    def cache(self) -> Path:
        """For work on folders, which needs no project."""
        from platformdirs import user_cache_path

        return Path(os.environ.get("GRAPHSCREEN_CACHE") or user_cache_path("graphscreen"))

    def _attach(self, reviews: Sequence[Labelled], graph: Graph, seed: int) -> None:
        """Embed a graph on one thread, so that an evaluation can be repeated."""
        pairs, size, nodes = graph
        if not pairs.size:
            return
        wanted = np.concatenate(nodes)
        space = fingerprint(_digest(pairs), _digest(wanted), seed)
        path = self.cache / f"line-{space}.npz"
        if not (saved := load_arrays(path)):
            import torch

            from graphscreen.embed.graph import crawl_samples
            from graphscreen.embed.line import LINE

            model = LINE(torch.from_numpy(pairs), num_nodes=size, seed=seed)
            model.fit(crawl_samples(model), threads=1 if pairs.shape[1] < 1_000_000 else None, progress=self.progress)
            save_arrays(path, saved := {"vectors": model(torch.from_numpy(wanted)).numpy(force=True)})
        for review, own, vectors in zip(reviews, nodes, np.split(saved["vectors"], np.cumsum(list(map(len, nodes))))):
            review.corpus.citations = Citations(pairs, size, own, vectors, space) if vectors.any() else None

    def labelled_folders(
        self,
        folders: Paths,
        uses: frozenset[str],
        one_graph: bool = False,
        later: bool = False,
        encoder: str | None = None,
        seed: int = 0,
    ) -> list[Labelled]:
        """Each folder as a review of its name, with every row and every view that is in `uses`."""
        read = [read_folder(path, later, "citations" in uses) for path in as_paths(folders)]
        reviews = [folder.review for folder in read]
        for folder in read:
            for warning in (warning for links in folder.links for warning in links.warnings):
                self.progress.warn(f"{folder.review.corpus.name}, {warning}")
        if len({review.corpus.name for review in reviews}) < len(reviews):
            raise InputError("Two folders have the same name, and a review is named after its folder. Rename one.")
        for group in [read] if one_graph else [[folder] for folder in read]:
            self._attach([folder.review for folder in group], shared_graph(group), seed)
        name = encoder_name(encoder)
        for review in reviews:
            review.corpus.cache = self.cache
            if "sentences" in uses and name != NO_ENCODER:
                try:
                    review.corpus.sentences = sentences(
                        Encoder(name, self.cache), review.corpus.records, "", True, self.progress
                    )
                except ModelError as error:
                    self.progress.warn(f"Going on without sentence vectors. {error}")
                    name = NO_ENCODER
        return reviews

    def _own_reviews(self, uses: frozenset[str]) -> tuple[list[Labelled], list[list[int]]]:
        """The decided records of each of the project's reviews, and their numbers."""
        reviews, numbers = [], []
        for review in self.reviews():
            material = self.material(uses, review=review)
            labels, corpus = material.labels(review.ledger()), material.corpus
            rows = np.flatnonzero(labels.latest != UNKNOWN)
            graph, encoded = corpus.citations, corpus.sentences
            decided = Corpus(
                corpus.name,
                [corpus.records[row] for row in rows.tolist()],
                corpus.topic,
                graph and replace(graph, nodes=graph.nodes[rows], vectors=graph.vectors[rows]),
                encoded and replace(encoded, vectors=encoded.vectors[rows]),
                corpus.cache,
            )
            reviews.append(Labelled(decided, Labels(labels.abstract[rows], labels.latest[rows])))
            numbers.append([material.numbers[row] for row in rows])
        return reviews, numbers

    def _cut_at_search(self, reviews: list[Labelled], numbers: list[list[int]], one_graph: bool, seed: int) -> None:
        """A later crawl holds the published review, which cites its includes.

        Only papers from before the search stay.
        """
        journal, years = self.synced_journal(), []
        for review, labelled in zip(self.reviews(), reviews):
            searched = max((int(search["date"][:4]) for search in review.imports()), default=9999)
            years.append(min(searched, max((r.year or 0 for r in labelled.corpus.records), default=0) or searched) - 1)
        node_of = journal.nodes()
        for group in [range(len(reviews))] if one_graph else [[at] for at in range(len(reviews))]:
            pairs = edges.unpack(journal.links(until=min(years[at] for at in group)))
            nodes = [np.array([node_of[number] for number in numbers[at]], np.int64) for at in group]
            self._attach([reviews[at] for at in group], (pairs, len(journal.papers), nodes), seed)

    def train(
        self, out: PathLike, folders: Paths = (), model: str = "mmidas", *, encoder: str | None = None, seed: int = 0
    ) -> dict[str, Any]:
        """Pre-train on the folders, or else on the decided records of the project's reviews, and save the model."""
        ranker, paths = registry.make(model, seed), as_paths(folders)
        reviews = (
            self.labelled_folders(paths, ranker.pretrains_on, True, False, encoder, seed)
            if paths
            else self._own_reviews(ranker.pretrains_on)[0]
        )
        reviews = [review for review in reviews if {0, 1} <= set(review.labels.latest.tolist())]
        if not reviews:
            raise ModelError("Training needs a review with included and excluded records.")
        ranker.prepare(reviews[0].corpus, self.progress).pretrain(reviews, self.progress).save(out)
        return {"model": model, "reviews": [review.corpus.name for review in reviews], "file": str(out)}

    def evaluate(
        self,
        folders: Paths = (),
        protocol: str = "active",
        models: Sequence[str] = (registry.DEFAULT_MODEL,),
        *,
        starts: PathLike | None = None,
        repeats: int | None = None,
        reveal: str = "final",
        later_citations: bool = False,
        encoder: str | None = None,
        plot: PathLike | None = None,
        jobs: int | None = None,
        seed: int = 0,
    ) -> "Evaluation":
        """Measure models on the folders, or else on the decided records of the project's reviews."""
        from graphscreen.evaluate.protocols import ACROSS_REVIEWS, Protocol
        from graphscreen.evaluate.study import evaluate, read_starts

        plan, models = (
            Protocol(protocol, seed, repeats, reveal, read_starts(starts) if starts else {}),
            list(dict.fromkeys(models)),
        )
        uses = frozenset().union(*(registry.make(spec, seed).uses for spec in models))
        if paths := as_paths(folders):
            reviews = self.labelled_folders(paths, uses, protocol in ACROSS_REVIEWS, later_citations, encoder, seed)
        else:
            reviews, numbers = self._own_reviews(uses - {"citations"})
            if "citations" in uses:
                self._cut_at_search(reviews, numbers, protocol in ACROSS_REVIEWS, seed)
        result = evaluate(plan, models, reviews, self.cache, jobs, self.progress)
        reasons = [
            f"{skip['review']} has no figure for {skip['model']}: {skip['why'].rstrip('.')}." for skip in result.skipped
        ]
        if not result.runs:
            raise ModelError(" ".join(reasons[:5]) or "There is no review to evaluate.")
        for reason in reasons:
            self.progress.warn(reason)
        if plot:
            from graphscreen.evaluate.plots import recall_curves

            recall_curves(result, reviews, plot)
        return result


def _digest(array: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()
