"""The project folder: its two databases, its reviews, and the place for derived files."""

import os
import uuid
from pathlib import Path
from typing import Any

from graphscreen import ids
from graphscreen.database import Database
from graphscreen.errors import InputError, ProjectError
from graphscreen.files import PathLike
from graphscreen.graph.journal import Journal
from graphscreen.progress import QUIET, Progress
from graphscreen.project import sync
from graphscreen.record import Record
from graphscreen.review.review import Review, read_settings, record_id, record_number, write_settings
from graphscreen.review.schema import SCHEMA
from graphscreen.text import fold

DEFAULT_FOLDER = "graphscreen-project"
DEFAULT_REVIEW = "main"
PROJECT_FILE, JOURNAL_FILE = "project.sqlite", "journal.sqlite"


class Workspace:
    """Nothing is opened or made until it is needed.

    Args:
        path: The project folder; by default `GRAPHSCREEN_PROJECT`, else `./graphscreen-project`.
        review: The review to work on. Needless while there is one.
        progress: Receives progress and warnings.
    """

    def __init__(self, path: PathLike | None = None, review: str | None = None, progress: Progress = QUIET) -> None:
        self.path = Path(path or os.environ.get("GRAPHSCREEN_PROJECT") or DEFAULT_FOLDER).expanduser().absolute()
        self.derived, self.progress = self.path / "derived", progress
        self._name = review
        self._db: Database | None = None
        self._journal: Journal | None = None
        self._reviews: dict[int, Review] = {}

    @property
    def exists(self) -> bool:
        return (self.path / PROJECT_FILE).is_file()

    @property
    def db(self) -> Database:
        if self._db is None:
            if not self.exists:
                raise ProjectError(f"There is no project at {self.path}. Start one with: graphscreen import FILE")
            self._db = Database(self.path / PROJECT_FILE, SCHEMA)
        return self._db

    @property
    def journal(self) -> Journal:
        if self._journal is None:
            self._journal = Journal(self.db.path.with_name(JOURNAL_FILE))
        return self._journal

    def synced_journal(self) -> Journal:
        """The journal, with a node for every record."""
        sync.sync(self.db, self.journal, self.progress)
        return self.journal

    def reviews(self) -> list[Review]:
        rows = self.db.rows("SELECT id, name FROM reviews ORDER BY id")
        return [self._reviews.setdefault(number, Review(self.db, number, name)) for number, name in rows]

    @property
    def review(self) -> Review:
        reviews = self.reviews()
        names = ", ".join(review.name for review in reviews)
        found = [review for review in reviews if self._name in (None, review.name)]
        if not reviews:
            raise ProjectError(f"{self.path} has no review yet. Start one with: graphscreen import FILE")
        if not found:
            raise InputError(f"There is no review {self._name!r}. The project has: {names}.")
        if len(found) > 1:
            raise InputError(f"The project has several reviews. Choose one with --review: {names}.")
        self._name = found[0].name
        return found[0]

    @property
    def has_review(self) -> bool:
        return self.exists and any(self._name in (None, review.name) for review in self.reviews())

    def create(self) -> Review:
        """The review; it and the project are made if need be."""
        if not self.exists:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise ProjectError(f"Cannot make the project folder {self.path}: {error.strerror}.") from error
            self._db = Database(self.path / PROJECT_FILE, SCHEMA)
        if not self.has_review:
            with self.db.writing():
                self.db.execute("INSERT OR IGNORE INTO reviews (name) VALUES (?)", self._name or DEFAULT_REVIEW)
                if not self.setting("identity"):
                    self._set(identity=uuid.uuid4().hex)
        return self.review

    def setting(self, name: str) -> Any:
        """A setting of the whole project."""
        return read_settings(self.db, 0).get(name)

    def _set(self, **values: Any) -> None:
        write_settings(self.db, 0, values)

    def records(self, only: list[int] | None = None, review: Review | None = None) -> dict[int, Record]:
        """Unique records by number. What the citation services know fills their empty fields, and replaces nothing."""
        records = (review or self.review).records(only)
        try:
            for number, fetched in self.journal.details(records):
                own = records[number]
                if not (own.title and fetched.title) or _same_work(own.title, fetched.title):
                    records[number] = own.filled_from(fetched)
        except ProjectError as error:  # screening and export must go on without the journal
            self.progress.warn(f"Fetched abstracts are left out. {error}")
        return records

    def raw_number(self, name: str) -> int | None:
        """The number in a record id such as `r12`, if the review has that record, merged or not."""
        number = record_number(name)
        return number if number in self.review.ledger().kept else None

    def numbers(self, name: str) -> list[int]:
        """The unique records that a record id, DOI, PMID, PMCID or OpenAlex id names."""
        review = self.review
        if (number := self.raw_number(name)) or not (key := ids.key(name)):
            return [review.ledger().kept[number]] if number else []
        found = review.with_id(*key.split(":", 1))
        if not found and (node := self.journal.papers.find(key)) is not None:
            found = [number for number, paper in self.journal.nodes(review.id).items() if paper == node]
        kept = review.ledger().kept
        return sorted({kept[number] for number in found})

    def number(self, name: str) -> int:
        found = self.numbers(name)
        if not found:
            raise InputError(f"The review has no record {name!r}. Give a record id such as r12, a DOI or a PMID.")
        if len(found) > 1:
            raise InputError(f"Several records have the id {name}. Name one of: {', '.join(map(record_id, found))}.")
        return found[0]


def _same_work(ours: str, theirs: str) -> bool:
    """A chapter may carry its book's DOI, and a file a mistyped PMID."""
    left, right = set(fold(ours).split()), set(fold(theirs).split())
    return len(left & right) >= min(len(left), len(right)) / 2
