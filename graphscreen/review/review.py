"""One review in the project's database: its settings, records and decisions."""

import json
import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from graphscreen.database import Database
from graphscreen.errors import InputError, require_choice
from graphscreen.record import Record
from graphscreen.review import ledger
from graphscreen.review.ledger import Decision, Ledger
from graphscreen.review.votes import ABSTRACT, FULLTEXT, INCLUDE, NOT_RETRIEVED, STAGES, VERDICTS
from graphscreen.text import fold

MAX_NOTE_CHARACTERS = 30_000


@dataclass
class Settings:
    topic: str = ""
    criteria: str = ""
    key_papers: list[str] = field(default_factory=list)  # graph names of papers known to be relevant
    highlights: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)  # offered when excluding
    reviewers: int = 1  # how many must agree on each record
    recall: float = 0.95
    confidence: float = 0.95

    @classmethod
    def checked(cls, values: dict[str, Any]) -> "Settings":
        for name, value in values.items():
            require_choice("setting", name, cls.__dataclass_fields__)
            kind = type(getattr(cls(), name))
            if not isinstance(value, (int, float) if kind is float else kind) or (
                isinstance(value, list) and not all(isinstance(v, str) for v in value)
            ):
                raise InputError(f"The setting {name} takes a {kind.__name__}, not {value!r}.")
        settings = cls(**values)
        require_choice("number of reviewers", settings.reviewers, (1, 2))
        if not (0 < settings.recall <= 1 and 0 < settings.confidence < 1):
            raise InputError("The target recall and the confidence are shares, such as 0.95.")
        return settings


def record_id(number: int) -> str:
    return f"r{number}"


def record_number(text: str) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"[rR]([0-9]{1,12})", text.strip())) else None


def read_settings(db: Database, review: int) -> dict[str, Any]:
    """Review 0 is the project itself."""
    return {
        name: json.loads(value) for name, value in db.rows("SELECT name, value FROM settings WHERE review = ?", review)
    }


def write_settings(db: Database, review: int, values: dict[str, Any]) -> None:
    with db.writing():
        rows = [(review, name, json.dumps(value)) for name, value in values.items()]
        db.execute_many("INSERT OR REPLACE INTO settings VALUES (?, ?, ?)", rows)


class Review:
    def __init__(self, db: Database, number: int, name: str) -> None:
        self.db, self.id, self.name = db, number, name
        self.lock = threading.RLock()  # hold it while reading a ledger that another thread may refresh
        self._ledger: tuple[tuple[int, int], Ledger] | None = None
        self._words: tuple[int, dict[int, str]] = (-1, {})

    @property
    def settings(self) -> Settings:
        return Settings(**read_settings(self.db, self.id))

    def configure(self, **changes: Any) -> Settings:
        before, after = self.settings, Settings.checked(read_settings(self.db, self.id) | changes)
        eased = after.recall < before.recall or after.confidence < before.confidence
        if eased and self.db.rows("SELECT id FROM decisions WHERE review = ? AND model != '' LIMIT 1", self.id):
            raise InputError(
                "The stopping test is valid only with a target that was set beforehand. "
                "Screening has begun, so recall and confidence can be raised but not lowered."
            )
        write_settings(self.db, self.id, changes)
        return self.settings

    @property
    def revision(self) -> int:
        """Rises whenever records are added, merged or parted."""
        return int(self.db.value("SELECT revision FROM reviews WHERE id = ?", self.id))

    def touch(self) -> None:
        self.db.execute("UPDATE reviews SET revision = revision + 1 WHERE id = ?", self.id)

    def ledger(self) -> Ledger:
        """Up to date with every process. One that is read inside a transaction is not kept, as that may roll back."""
        if self.db.connection.in_transaction:
            return Ledger(self.db, self.id, self.settings.reviewers)
        with self.lock, self.db.reading():
            return self._refreshed()

    def _refreshed(self) -> Ledger:
        version = (self.revision, self.settings.reviewers)
        if self._ledger and self._ledger[0] == version:
            self._ledger[1].refresh()
        else:
            self._ledger = (version, Ledger(self.db, self.id, version[1]))
        return self._ledger[1]

    def _json(self, table: str, records: Iterable[int] | None) -> Iterable[tuple[int, str]]:
        if records is None:
            return self.db.stream(
                f"SELECT id, fields FROM records JOIN {table} USING (id) WHERE review = ? ORDER BY id", self.id
            )
        query = f"SELECT id, fields FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
        return self.db.stream(query, json.dumps(list(records)))

    def imported(self, records: Iterable[int] | None = None) -> Iterable[tuple[int, Record]]:
        """Records as they were read, before merging."""
        return ((number, Record(**json.loads(fields))) for number, fields in self._json("contents", records))

    def originals(self, records: Iterable[int]) -> dict[int, dict[str, list[str]]]:
        return {number: json.loads(fields) for number, fields in self._json("originals", records)}

    def records(self, only: Iterable[int] | None = None) -> dict[int, Record]:
        """Unique records, each with its empty fields filled from its duplicates."""
        book = self.ledger()
        wanted = book.records if only is None else list(only)
        read = dict(self.imported(None if only is None else (member for one in wanted for member in book.members(one))))
        unique = {number: read[number] for number in wanted}
        for number in unique.keys() & book.duplicates.keys():
            for duplicate in book.duplicates[number]:
                unique[number] = unique[number].filled_from(read[duplicate])
        return unique

    def words(self) -> dict[int, str]:
        """The folded text of each unique record, for searching."""
        revision = self.revision
        if self._words[0] != revision:
            texts = {
                n: " ".join([r.text, *r.authors, r.journal, str(r.year or ""), *r.keys])
                for n, r in self.records().items()
            }
            self._words = revision, {number: fold(text) for number, text in texts.items()}
        return self._words[1]

    def with_id(self, kind: str, value: str) -> list[int]:
        query = (
            "SELECT id FROM records JOIN contents USING (id) WHERE review = ? AND instr(fields, ?) AND "
            "json_extract(fields, ?) = ?"
        )
        return [number for (number,) in self.db.rows(query, self.id, json.dumps(value), f"$.{kind}", value)]

    def imports(self) -> list[dict[str, Any]]:
        names = ("id", "file", "format", "database", "date", "round", "origin", "records", "details", "last_decision")
        rows = self.db.rows(f"SELECT {', '.join(names)} FROM imports WHERE review = ? ORDER BY id", self.id)
        return [dict(zip(names, row), details=json.loads(row[-2])) for row in rows]

    def decide(self, decisions: list[Decision]) -> None:
        """Check, then append all or none."""
        with self.lock, self.db.writing():
            book = self._refreshed()
            for one in decisions:
                require_choice("stage", one.stage, STAGES)
                require_choice("decision", one.verdict, VERDICTS)
                if max(map(len, (one.note, one.reason, one.reviewer))) > MAX_NOTE_CHARACTERS:
                    raise InputError(f"A note or reason may have at most {MAX_NOTE_CHARACTERS:,} characters.")
                if one.stage == FULLTEXT and book.state(book.kept[one.record]) != INCLUDE:
                    raise InputError(
                        f"{record_id(one.record)} must pass title and abstract screening before its full text."
                    )
                if one.stage == ABSTRACT and one.verdict == NOT_RETRIEVED:
                    raise InputError("Only a full text can be not-retrieved. Add --stage fulltext.")
            covers = (" ".join(map(str, book.members(book.kept[one.record]))) for one in decisions)
            ledger.append(self.db, self.id, [one._replace(covers=members) for one, members in zip(decisions, covers)])

    def undo(self, reviewer: str, record: int | None = None, stage: str | None = None) -> Decision:
        """Take back the reviewer's last decision, or their last on `record`; there, an imported label counts as
        theirs.
        """
        with self.lock, self.db.writing():
            book = self._refreshed()
            for last in reversed(book.log if record is None else book.history.get(record, [])):
                own = last.reviewer == reviewer and last.source != ledger.IMPORT
                theirs = own or (record is not None and last.reviewer in ("", reviewer))
                if theirs and not last.undoes and last.uuid not in book.undone and stage in (None, last.stage):
                    ledger.append(
                        self.db, self.id, [Decision(last.record, last.stage, ledger.UNDO, reviewer, undoes=last.uuid)]
                    )
                    return last
        raise InputError(f"{reviewer} has no decision to undo{f' on {record_id(record)}' if record else ''}.")

    def name_study(self, records: list[int], study: str) -> None:
        with self.db.writing():
            self.db.execute_many("UPDATE records SET study = ? WHERE id = ?", [(study, record) for record in records])

    def studies(self) -> dict[int, str]:
        """The study of each report that has been given one."""
        return dict(
            self.db.rows("SELECT kept, study FROM records WHERE review = ? AND study != '' ORDER BY id DESC", self.id)
        )
