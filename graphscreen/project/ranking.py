"""Ranking a project's records, and saying why each is where it is."""

import os
import time
from typing import Any

import numpy as np

from graphscreen import __version__
from graphscreen.errors import InputError
from graphscreen.files import fingerprint
from graphscreen.models import registry
from graphscreen.models.contract import UNKNOWN, best_first, tie_breakers
from graphscreen.project import rankings
from graphscreen.project.modelling import Modelling
from graphscreen.project.rankings import Ranking, Saved
from graphscreen.review.review import record_id
from graphscreen.review.votes import SETTLED

_RETRY_SECONDS = 3600  # before an encoder that could not be loaded is tried again


class Ranks(Modelling):
    def _inputs(self) -> object:
        return self.setting("identity"), self.review.revision, vars(self.review.settings), self.journal.version

    def _ranking_key(self, model: str, seed: int) -> str:
        files = [os.stat(path).st_mtime_ns for path in (model, self.derived / "line.npz") if os.path.isfile(path)]
        last = self.db.value("SELECT max(id) FROM decisions WHERE review = ?", self.review.id)
        encoder = self.encoder and self.encoder.name
        return fingerprint(__version__, model, seed, self._inputs(), last, files, encoder)

    def ranked(self, model: str, seed: int, wait: bool) -> Saved:
        """The saved ranking if nothing has changed since, else a new one."""
        review, saved = self.review, rankings.load(self.derived, self.review)
        if (
            saved
            and saved.key == self._ranking_key(model, seed)
            and (not wait or saved.about["good_until"] > time.time())
        ):
            return saved
        ranker, book = registry.make(model, seed), review.ledger()
        about: dict[str, Any] = {"model": model, "seed": seed, "views": {}, "notes": [], "good_until": 1e12}
        numbers, scores = np.empty(0, np.int64), np.empty(0)
        if all(book.state(number) in SETTLED for number in book.records):
            key = self._ranking_key(model, seed)
        else:
            if self.journal.has_links:
                self.synced_journal()
            before = self._inputs()
            material = self.material(ranker.uses, wait)
            key = self._ranking_key(model, seed) if before == self._inputs() else ""  # else it is stale already
            with review.lock:
                book = review.ledger()
                labels = material.labels(book)
                rows = np.flatnonzero([book.state(number) not in SETTLED for number in material.numbers])
            scores = ranker.prepare(material.corpus, self.progress).score(labels)[rows]
            order = best_first(scores, tie_breakers(material.corpus.records)[rows])
            numbers, scores = np.array(material.numbers)[rows[order]], scores[order].astype(np.float64)
            if not (material.corpus.topic or (labels.latest != UNKNOWN).any() or registry.is_saved(model)):
                material.notes.append(
                    "With no decisions and no topic this order is only a guess. Give --topic, or screen a few records."
                )
            about |= {"views": ranker.views_, "notes": material.notes}
            about["good_until"] = (
                0 if not wait else time.time() + _RETRY_SECONDS if not material.complete else about["good_until"]
            )
        saved = Saved(key, about, numbers, scores)
        try:
            rankings.save(self.derived, review, saved)
        except InputError as error:
            self.progress.warn(f"The ranking could not be kept for next time. {error}")
        return saved

    def rank(self, model: str = registry.DEFAULT_MODEL, *, seed: int = 0, limit: int | None = None) -> Ranking:
        """Rank the undecided records. `model` is a name with optional settings, or the path of a saved model."""
        saved = self.ranked(model, seed, wait=True)
        book = self.review.ledger()
        places = list(rankings.ranks(saved, book).items())[:limit]
        records = self.records([number for number, _ in places])
        rows = [
            {"rank": rank, "id": record_id(number), "score": score}
            | {name: getattr(records[number], name) or None for name in ("title", "year", "doi", "pmid")}
            for number, (rank, score) in places
        ]
        self.publish()
        return Ranking(model, len(book.records), saved.about["views"], saved.about["notes"], rows)
