"""The last ranking of each review, kept with a fingerprint of all that it was made from."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from graphscreen.arrays import load_arrays, save_arrays
from graphscreen.review.ledger import Ledger
from graphscreen.review.review import Review
from graphscreen.review.votes import SETTLED


@dataclass
class Ranking:
    """The undecided records, best first."""

    model: str
    records: int  # in the review, decided or not
    views: dict[str, int] = field(default_factory=dict)  # view: records that have it
    notes: list[str] = field(default_factory=list)  # what the ranking had to do without
    rows: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Saved:
    key: str
    about: dict[str, Any]
    numbers: np.ndarray
    scores: np.ndarray


def _path(derived: Path, review: Review) -> Path:
    return derived / f"ranking-{review.id}.npz"


def save(derived: Path, review: Review, ranking: Saved) -> None:
    save_arrays(_path(derived, review), vars(ranking) | {"about": json.dumps(ranking.about)})


def load(derived: Path, review: Review) -> Saved | None:
    found = load_arrays(_path(derived, review))
    return (
        Saved(str(found["key"]), json.loads(str(found["about"])), found["numbers"], found["scores"]) if found else None
    )


def key(derived: Path, review: Review) -> str:
    return str(load_arrays(_path(derived, review), "key").get("key", ""))


def ranks(saved: Saved | None, book: Ledger) -> dict[int, tuple[int, float]]:
    """(rank, score) for the records of a ranking that are still undecided."""
    pairs = zip(saved.numbers.tolist(), saved.scores.tolist()) if saved else ()
    left = [
        (number, score)
        for number, score in pairs
        if book.kept.get(number) == number and book.state(number) not in SETTLED
    ]
    return {number: (rank, score) for rank, (number, score) in enumerate(left, 1)}
