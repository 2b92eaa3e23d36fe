"""What every ranker is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import ClassVar, Self
from zlib import crc32

import numpy as np

from graphscreen.errors import ModelError
from graphscreen.files import PathLike
from graphscreen.progress import QUIET, Progress
from graphscreen.record import Record
from graphscreen.text import fold

UNKNOWN = -1


@dataclass
class Citations:
    """A citation graph, and where a review's records lie in it."""

    edge_index: np.ndarray  # [2, links]: citing, cited
    num_nodes: int
    nodes: np.ndarray  # the node of each record
    vectors: np.ndarray  # the LINE vector of each record; zeros if it has no link
    space: str  # vectors of one space are comparable


@dataclass
class Sentences:
    """What a sentence encoder made of a review. A text that is not encoded yet has zeros."""

    encoder: str
    vectors: np.ndarray
    topic: np.ndarray


@dataclass
class Corpus:
    """A review without its labels."""

    name: str
    records: Sequence[Record]
    topic: str = ""
    citations: Citations | None = None
    sentences: Sentences | None = None
    cache: Path | None = None  # a folder for whatever is costly to compute and does not depend on labels

    def __len__(self) -> int:
        return len(self.records)


@dataclass
class Labels:
    """1, 0 or `UNKNOWN` per record and stage. An exclusion at the abstract stage is final too."""

    abstract: np.ndarray
    final: np.ndarray

    @classmethod
    def blank(cls, size: int) -> Self:
        return cls(np.full(size, UNKNOWN, np.int8), np.full(size, UNKNOWN, np.int8))

    @property
    def latest(self) -> np.ndarray:
        """The label of the last stage that each record has been through."""
        return np.where(self.final == UNKNOWN, self.abstract, self.final)

    def only(self, rows: np.ndarray) -> Self:
        """These labels with both stages hidden outside `rows`."""
        shown = self.blank(len(self.final))
        shown.abstract[rows], shown.final[rows] = self.abstract[rows], self.final[rows]
        return shown


@dataclass
class Labelled:
    """A review to learn from."""

    corpus: Corpus
    labels: Labels


@dataclass
class Ranker(ABC):
    """Settings go to the constructor. Then `prepare`, perhaps `pretrain`, and `score` as often as labels change."""

    name: ClassVar[str]
    incremental: ClassVar[bool] = False  # whether `score` is cheap enough to call after every decision

    seed: int = 0
    views_: dict[str, int] = field(init=False, repr=False, default_factory=dict)  # view: records that have it

    @property
    def uses(self) -> frozenset[str]:
        """Which of a corpus's "citations" and "sentences" are worth computing for this model."""
        return frozenset()

    @property
    def pretrains_on(self) -> frozenset[str]:
        """The same for the reviews that `pretrain` is given."""
        return self.uses

    def has_seen(self, corpus: Corpus) -> bool:
        """Whether the model has learnt from labels of any of these papers."""
        return False

    @abstractmethod
    def prepare(self, corpus: Corpus, progress: Progress = QUIET) -> Self:
        """Do the work that needs no label, afresh, and set `views_`."""

    def pretrain(self, reviews: Sequence[Labelled], progress: Progress = QUIET) -> Self:
        """Learn from other reviews. The caller has hidden the labels of papers that are in the prepared one."""
        return self

    @abstractmethod
    def score(self, labels: Labels) -> np.ndarray:
        """One finite number per record of the prepared corpus; the higher, the likelier to be included."""

    def save(self, path: PathLike) -> None:
        raise ModelError(f"The model {self.name} learns nothing from other reviews, so there is nothing to save.")

    def labelled_rows(self, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
        """The labelled rows and their classes, for models that cannot start without both classes."""
        latest = labels.latest
        if not ((latest == 1).any() and (latest == 0).any()):
            raise ModelError(
                f"The model {self.name} needs at least one included and one excluded record. "
                "Screen a few with the default model first."
            )
        rows = np.flatnonzero(latest != UNKNOWN)
        return rows, latest[rows].astype(np.int64)


def best_first(scores: np.ndarray, ties: np.ndarray) -> np.ndarray:
    """Rows by falling score. Equal scores go by `ties`, because the order of a file may give its labels away."""
    return np.lexsort((ties, -scores))


def tie_breakers(records: Sequence[Record]) -> np.ndarray:
    return np.array([crc32(f"{record.title}{record.keys}".encode()) for record in records], np.int64)


def marks(record: Record) -> list[int]:
    """Hashes by which a paper is recognised in another review: of its ids, and of its title unless that is short."""
    names = [*record.keys, *([title] if len(title := fold(record.title)) >= 30 else [])]
    return [int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "big", signed=True) for name in names]


def paper_marks(records: Sequence[Record]) -> np.ndarray:
    return np.array([mark for record in records for mark in marks(record)], np.int64)
