"""Recording decisions. None of this needs a model, the graph or any derived file."""

import getpass
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphscreen.errors import InputError, require_choice
from graphscreen.files import PathLike
from graphscreen.project import rankings
from graphscreen.project.workspace import Workspace
from graphscreen.review.ledger import ADJUDICATION, PERSON, Decision, Ledger
from graphscreen.review.review import record_id
from graphscreen.review.votes import ABSTRACT, CONFLICT, STAGES
from graphscreen.text import fold, squeeze

LOG_COLUMNS = (
    "at",
    "id",
    "title",
    "stage",
    "verdict",
    "reviewer",
    "reason",
    "note",
    "model",
    "source",
    "uuid",
    "undoes",
)


def reviewer_name(name: str | None = None) -> str:
    """The name given, else `GRAPHSCREEN_REVIEWER`, else the login name."""
    try:
        return squeeze(name or "") or squeeze(os.environ.get("GRAPHSCREEN_REVIEWER", "")) or getpass.getuser()
    except (KeyError, OSError):
        raise InputError("Say who is deciding, with --reviewer NAME.") from None


class Deciding(Workspace):
    def decide(
        self,
        records: str | Sequence[str],
        verdict: str,
        *,
        reviewer: str | None = None,
        stage: str = ABSTRACT,
        reason: str = "",
        note: str = "",
        adjudicate: bool = False,
        offered_by: str | None = None,
        token: str = "",
    ) -> list[dict[str, str]]:
        """Save a verdict (`include`, `exclude`, `maybe` or `not-retrieved`) on disk, and return the new states.

        `adjudicate` settles a conflict; the votes stay in the log. `offered_by` names the model that put the record
        forward, which lets the stopping test count it; by default that holds for the top of the last ranking. A call
        that repeats an earlier `token` changes nothing.
        """
        review, who = self.review, reviewer_name(reviewer)
        numbers = list(dict.fromkeys(map(self.number, [records] if isinstance(records, str) else records)))
        models = (
            self._offered(numbers, who)
            if offered_by is None and stage == ABSTRACT
            else [offered_by or ""] * len(numbers)
        )
        source = ADJUDICATION if adjudicate else PERSON
        review.decide(
            [
                Decision(
                    number,
                    stage,
                    verdict,
                    who,
                    reason.strip(),
                    note.strip(),
                    model,
                    source,
                    uuid=token and f"{token}-{number}",
                )
                for number, model in zip(numbers, models)
            ]
        )
        with review.lock:
            book = review.ledger()
            return [
                {"id": record_id(n), "stage": stage, "verdict": verdict, "state": book.state(book.kept[n], stage, who)}
                for n in numbers
            ]

    def _offered(self, numbers: list[int], reviewer: str) -> list[str]:
        """The last ranking's model, for those of the records that are its next for this reviewer."""
        saved, book = rankings.load(self.derived, self.review), self.review.ledger()
        waiting = (
            n
            for n in (saved.numbers.tolist() if saved else ())
            if book.kept.get(n) == n and not book.state(n, ABSTRACT, reviewer)
        )
        top = {number for number, _ in zip(waiting, numbers)}
        return [saved.about["model"] if saved and top == set(numbers) else ""] * len(numbers)

    def undo(
        self, record: str | None = None, *, reviewer: str | None = None, stage: str | None = None
    ) -> dict[str, str]:
        """Take back the reviewer's last decision, or their last on one record. The log keeps both."""
        undone = self.review.undo(reviewer_name(reviewer), self.number(record) if record else None, stage)
        return {
            "id": record_id(self.review.ledger().kept[undone.record]),
            "stage": undone.stage,
            "undone": undone.verdict,
        }

    def name_study(self, study: str, records: Sequence[str]) -> None:
        """Say that these records are reports of one study. An empty name takes that back."""
        book = self.review.ledger()
        self.review.name_study(
            [member for name in records for member in book.members(self.number(name))], squeeze(study)
        )

    def _votes(self, book: Ledger, number: int, stage: str, reviewer: str | None) -> list[dict[str, str]]:
        votes = book.visible(number, stage, reviewer)
        if any(vote.is_ruling for vote in votes):  # show what was ruled on
            votes = [
                *{vote.reviewer: vote for vote in book.live(number, stage) if not vote.is_ruling}.values(),
                votes[-1],
            ]
        return [
            {name: getattr(vote, name) for name in ("reviewer", "verdict", "reason", "note", "source", "at")}
            for vote in votes
        ]

    def show(self, record: str, reviewer: str | None = None) -> dict[str, Any]:
        """A record's fields, with the state and the votes at each stage that `reviewer` may see."""
        number = self.number(record)
        fields = self.records([number])[number].known()
        with self.review.lock:
            book = self.review.ledger()
            stages = {
                s: {"state": book.state(number, s, reviewer), "votes": self._votes(book, number, s, reviewer)}
                for s in STAGES
            }
        study = self.db.value("SELECT study FROM records WHERE id = ?", number)
        return {"id": record_id(number), **fields, "study": study, "stages": stages}

    def conflicts(self, reviewer: str | None = None) -> list[dict[str, Any]]:
        """The records on which votes disagree."""
        with self.review.lock:
            book = self.review.ledger()
            found = [
                (n, stage, self._votes(book, n, stage, None))
                for stage in STAGES
                for n in book.in_state(stage, CONFLICT)
            ]
        records = self.records([number for number, _, _ in found])
        return [
            {"id": record_id(n), "title": records[n].title, "stage": stage, "votes": votes} for n, stage, votes in found
        ]

    def search(
        self,
        text: str = "",
        state: str | None = None,
        stage: str = ABSTRACT,
        reviewer: str | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> dict[str, Any]:
        """Records with all the words of `text` in their fields or notes, the last decided first.

        `state` `""` is unscreened.
        """
        require_choice("stage", stage, STAGES)
        words = fold(text).split()
        index = self.review.words() if words else {}
        with self.review.lock:
            book = self.review.ledger()
            pool = book.records if stage == ABSTRACT else book.in_state(ABSTRACT, "include")
            votes = {number: book.visible(number, stage, reviewer) for number in book.states[stage]}
            states = {number: book.state(number, stage, reviewer) for number in votes}

        def matches(number: int) -> bool:
            said = fold(" ".join(f"{vote.reason} {vote.note}" for vote in votes[number])) if number in votes else ""
            return all(word in index.get(number, "") or word in said or word == record_id(number) for word in words)

        found = [
            number for number in pool if state in (None, states.get(number, "")) and (not words or matches(number))
        ]
        found.sort(key=lambda number: -votes[number][-1].id if votes.get(number) else number)
        page = self.records(found[offset : offset + limit])
        rows = [
            {"id": record_id(n), "title": r.title or " ".join(r.keys), "year": r.year, "state": states.get(n, "")}
            for n, r in page.items()
        ]
        return {"total": len(found), "rows": rows}

    def log(self) -> list[dict[str, str]]:
        """Every decision and undo, in order, with who, when, and which model offered the record."""
        with self.review.lock:
            log = list(self.review.ledger().log)
        records = dict(self.review.imported({one.record for one in log}))
        rows = (one._asdict() | {"id": record_id(one.record), "title": records[one.record].title} for one in log)
        return [{name: row[name] for name in LOG_COLUMNS} for row in rows]

    def export_log(self, out: PathLike) -> int:
        from graphscreen.review.writers import write_table

        write_table(Path(out), LOG_COLUMNS, log := self.log())
        return len(log)
