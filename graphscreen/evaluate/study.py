"""Several models on several reviews: in parallel, resumable, and summed up."""

import csv
import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from graphscreen.errors import InputError, ModelError
from graphscreen.evaluate import protocols
from graphscreen.evaluate.metrics import METRICS
from graphscreen.evaluate.protocols import ACROSS_REVIEWS, Protocol, Run
from graphscreen.files import PathLike, atomic, fingerprint
from graphscreen.models.contract import Labelled
from graphscreen.progress import Progress


@dataclass
class Evaluation:
    protocol: str
    runs: list[Run] = field(default_factory=list)
    reviews: list[dict[str, Any]] = field(default_factory=list)  # per model and review: each metric's mean, and `_sd`
    means: list[dict[str, Any]] = field(default_factory=list)  # per model, over reviews, unweighted
    comparisons: list[dict[str, Any]] = field(default_factory=list)  # each model against the first
    skipped: list[dict[str, str]] = field(default_factory=list)


def read_starts(path: PathLike) -> dict[str, list[tuple[int, int]]]:
    starts: dict[str, list[tuple[int, int]]] = {}
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                starts.setdefault(row["review"], []).append((int(row["included_row"]), int(row["excluded_row"])))
    except (OSError, KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError(
            f"{path} must be a CSV with the columns review, included_row and excluded_row ({error})."
        ) from error
    if not starts:
        raise InputError(f"{path} has no starts.")
    return starts


def _task(protocol: Protocol, spec: str, review: Labelled, others: Sequence[Labelled], path: Path) -> list[Run] | str:
    """The runs, or why there are none."""
    if path.exists():
        return list(json.loads(path.read_text()))
    try:
        runs = protocols.run(protocol, spec, review, others)
    except ModelError as error:
        return str(error)
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(runs))
    return runs


def _content(review: Labelled) -> object:
    corpus = review.corpus
    graph = corpus.citations and (corpus.citations.edge_index.shape, int(corpus.citations.edge_index.sum()))
    stages = (review.labels.abstract.tolist(), review.labels.final.tolist())
    return (
        corpus.name,
        corpus.topic,
        [r.known() for r in corpus.records],
        stages,
        graph,
        corpus.sentences and corpus.sentences.encoder,
    )


def evaluate(
    protocol: Protocol,
    specs: Sequence[str],
    reviews: Sequence[Labelled],
    cache: Path,
    jobs: int | None,
    progress: Progress,
) -> Evaluation:
    """Finished reviews are kept under `cache` until all are, so an interrupted evaluation resumes."""
    partial = cache / f"evaluation-{fingerprint(asdict(protocol), specs, list(map(_content, reviews)))}"
    largest_first = sorted(enumerate(reviews), key=lambda item: -len(item[1].corpus))
    tasks = [(model, at) for at, _ in largest_first for model in range(len(specs))]

    def call(model: int, at: int) -> Any:
        others = [other for other in reviews if other is not reviews[at] and protocol.name in ACROSS_REVIEWS]
        return delayed(_task)(protocol, specs[model], reviews[at], others, partial / f"{model}-{at}.json")

    workers = min(jobs or os.cpu_count() or 1, len(tasks), jobs or 8)
    outcomes = {}
    progress.update("Evaluating", 0, len(tasks))
    for task, outcome in zip(
        tasks, Parallel(workers, return_as="generator", max_nbytes=None, batch_size=1)(call(*task) for task in tasks)
    ):
        outcomes[task] = outcome
        progress.update("Evaluating", len(outcomes), len(tasks))
    shutil.rmtree(partial, ignore_errors=True)
    result = Evaluation(protocol.name)
    for (model, at), outcome in sorted(outcomes.items()):
        about = {"model": specs[model], "review": reviews[at].corpus.name}
        if isinstance(outcome, str):
            result.skipped.append(about | {"why": outcome})
        else:
            result.runs += outcome
            result.reviews.append(about | {"runs": len(outcome)} | _spread(outcome))
    for spec in specs:
        if rows := [row for row in result.reviews if row["model"] == spec]:
            result.means.append({"model": spec, "reviews": len(rows)} | _spread(rows))
    result.comparisons = [
        found
        for spec in specs[1:]
        for metric in ("wss95", "loss")
        if (found := _paired(result, specs[0], spec, metric))
    ]
    return result


def _spread(rows: list[dict[str, Any]]) -> dict[str, Any]:
    values = {metric: [row[metric] for row in rows] for metric in METRICS}
    deviations = {f"{metric}_sd": float(np.std(v, ddof=1)) if len(v) > 1 else None for metric, v in values.items()}
    return {metric: float(np.mean(v)) for metric, v in values.items()} | deviations


def _paired(result: Evaluation, first: str, second: str, metric: str) -> dict[str, Any] | None:
    """Wilcoxon's signed-rank test over reviews.

    With one review it is over runs, which share records, so it flatters.
    """
    from scipy.stats import wilcoxon

    over = "reviews" if len({row["review"] for row in result.reviews}) > 1 else "runs"
    rows = result.reviews if over == "reviews" else result.runs
    base, other = (
        {(r["review"], r.get("run")): r[metric] for r in rows if r["model"] == spec} for spec in (first, second)
    )
    differences = [other[key] - base[key] for key in base if key in other]
    if not differences:
        return None
    p_value = float(wilcoxon(differences).pvalue) if any(differences) else 1.0
    about = {"model": second, "against": first, "metric": metric, "over": over, "pairs": len(differences)}
    return about | {"difference": float(np.mean(differences)), "p_value": p_value}
