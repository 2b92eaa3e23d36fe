"""A screening session: a model kept in memory, which follows the decisions of every process."""

import math
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphscreen.errors import GraphscreenError, InputError, require_choice
from graphscreen.models.contract import Labels, tie_breakers
from graphscreen.models.multiview import Multiview
from graphscreen.progress import Progress
from graphscreen.project.modelling import Material, Modelling
from graphscreen.review.ledger import Ledger
from graphscreen.review.review import record_id
from graphscreen.review.votes import ABSTRACT, INCLUDE, MAYBE, SETTLED, STAGES

_HOLD_SECONDS = 300  # for which a record that was offered to one person is kept from others
_REST_SECONDS = 600  # between rebuilds of the model while a crawl keeps changing the graph


class _Closed(BaseException):
    """Ends the background work from within its progress reports."""


class _Watch(Progress):
    def __init__(self) -> None:
        self.task, self.closed = "", False

    def update(self, task: str, done: int, total: int) -> None:
        if self.closed:
            raise _Closed
        self.task = f"{task}: {100 * done // max(total, 1)}%"


@dataclass
class _Built:
    material: Material
    model: Multiview
    revision: int
    ties: np.ndarray
    by_reviewer: dict[str | None, Multiview] = field(default_factory=dict)


class Screening:
    """Offers records one at a time. It starts with what is at hand, and embeds and encodes in the background.

    Use it in a `with` block. With `wait`, it does that work first instead.
    """

    def __init__(self, project: Modelling, wait: bool = False) -> None:
        self.project, self.review, self._wait = project, project.review, wait
        self._lock, self._watch = threading.RLock(), _Watch()
        self._built: _Built | None = None
        self._worker: threading.Thread | None = None
        self._complete_for: object = None
        self._improved_at = -math.inf
        self._holding: dict[str, tuple[int, float]] = {}  # the record that each reviewer was last offered, and when

    def __enter__(self) -> "Screening":
        return self

    def __exit__(self, *_: object) -> None:
        self._watch.closed = True
        if self._worker:
            self._worker.join()

    @property
    def background(self) -> str:
        """What is being worked on, if anything."""
        return self._watch.task or "Preparing the model" if self._worker and self._worker.is_alive() else ""

    def _inputs(self) -> object:
        settings = self.review.settings
        try:
            graph = self.project.journal.version
        except GraphscreenError:
            graph = ""
        return self.review.revision, settings.topic, settings.criteria, settings.key_papers, graph

    def _build(self, project: Modelling, wait: bool) -> _Built:
        revision, model = project.review.revision, Multiview()
        material = project.material(model.uses, wait)
        if not material.numbers:
            raise InputError("The review has no records yet. Add some with: graphscreen import FILE")
        return _Built(
            material, model.prepare(material.corpus, project.progress), revision, tie_breakers(material.corpus.records)
        )

    def _improve(self) -> None:
        project = type(self.project)(self.project.path, self.review.name, self._watch)
        try:
            project.synced_journal()
            self._complete_for = self._inputs()
            built = self._build(project, wait=True)
            self._scored(built, None)  # so that the next key press does not pay for the first fit
            with self._lock:
                self._built = built
        except _Closed:
            pass
        except (GraphscreenError, OSError) as error:
            self._complete_for = self._inputs()
            if self._built:
                self._built.material.notes.append(str(error))

    def _current(self, improve: bool = True) -> _Built:
        if self._built is None or self._built.revision != self.review.revision:
            inputs = self._inputs()
            self._built = self._build(self.project, self._wait)
            if self._built.material.complete:
                self._complete_for = inputs
        if improve and not self._wait and not self.background and self._complete_for != self._inputs():
            rested = time.monotonic() > self._improved_at + _REST_SECONDS
            if rested or not self.project.is_crawling():
                self._improved_at = time.monotonic()
                self._worker = threading.Thread(target=self._improve, daemon=True)
                self._worker.start()
        return self._built

    def _scored(self, built: _Built, reviewer: str | None) -> tuple[Multiview, Labels, np.ndarray, Ledger]:
        """With two reviewers each has a model of their own, which knows only what they may see."""
        with self.review.lock:
            book = self.review.ledger()
            labels = built.material.labels(book, reviewer)
        own = reviewer if book.reviewers > 1 else None
        if own not in built.by_reviewer:
            built.by_reviewer[own] = built.model.fork()
        return built.by_reviewer[own], labels, built.by_reviewer[own].score(labels), book

    def next(self, reviewer: str, stage: str = ABSTRACT) -> dict[str, Any]:
        """The `id` of the best record that the reviewer has not voted on, or None.

        Maybes come last, the oldest first.
        """
        require_choice("stage", stage, STAGES)
        with self._lock:
            built = self._current()
            _, _, scores, book = self._scored(built, reviewer)
        material, now = built.material, time.monotonic()
        with self.review.lock:
            waiting = np.arange(len(scores)) < (len(material.numbers) if stage == ABSTRACT else 0)
            if stage != ABSTRACT:
                waiting[[material.row[n] for n in book.in_state(ABSTRACT, INCLUDE) if n in material.row]] = True
            states = book.seen_by(reviewer, stage)
            waiting[[material.row[n] for n in states if n in material.row]] = False
            maybes = sorted((book.history[n][-1].id, n) for n, state in states.items() if state == MAYBE)
            rows = np.flatnonzero(waiting)
            if book.reviewers == 1:  # people who share the work should not get the same record
                taken = [
                    material.row.get(n, -1)
                    for who, (n, at) in self._holding.items()
                    if who != reviewer and now < at + _HOLD_SECONDS
                ]
                scores = np.where(np.isin(np.arange(len(scores)), taken), scores.min() - 1, scores)
        best = rows[scores[rows] == scores[rows].max(initial=-np.inf)]
        number = material.numbers[best[built.ties[best].argmin()]] if len(rows) else maybes[0][1] if maybes else None
        self._holding = self._holding | {reviewer: (number or 0, now)}
        return {
            "id": number and record_id(number),
            "model": Multiview.name,
            "left": len(rows),
            "maybes": len(maybes),
            "views": built.model.views_,
            "notes": material.notes,
        }

    def explain(self, record: str, reviewer: str | None = None, limit: int = 8) -> list[dict[str, Any]]:
        """The parts of a record's score.

        The rows of kind `view` add up to the `total`; words and papers are parts of those.
        """
        number = self.project.number(record)
        with self._lock:
            built = self._current(improve=False)
            model, _, scores, book = self._scored(built, reviewer)
            material, row = built.material, built.material.row[number]
            parts = model.explain(row, limit)
        with self.review.lock:
            decided = [
                material.row[n]
                for n, state in book.seen_by(reviewer, ABSTRACT).items()
                if state in SETTLED and n in material.row
            ]
        ahead = (scores > scores[row]) | ((scores == scores[row]) & (built.ties < built.ties[row]))
        ahead[decided] = ahead[len(material.numbers) :] = False
        place = "decided" if row in decided else f"rank {ahead.sum() + 1}"
        rows: list[dict[str, Any]] = [
            {"kind": "total", "what": place, "contribution": float(scores[row]), "id": record_id(number), "tie": None}
        ]
        for part in parts:
            paper = material.corpus.records[part.row] if part.row is not None else None
            name = (
                record_id(material.numbers[part.row])
                if part.row is not None and part.row < len(material.numbers)
                else None
            )
            what = (paper.title or " ".join(paper.keys)) if paper else part.what
            rows.append(
                {
                    "kind": part.kind,
                    "what": what,
                    "contribution": part.contribution,
                    "id": name,
                    "tie": part.what if paper else None,
                }
            )
        return rows
