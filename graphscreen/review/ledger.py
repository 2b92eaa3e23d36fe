"""The append-only log of decisions, and what it says about each record now."""

import uuid
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from graphscreen.database import Database
from graphscreen.review.votes import ABSTRACT, CONFLICT, FULLTEXT, INCLUDE, MAYBE, PENDING, SETTLED, STAGES

PERSON, IMPORT, ADJUDICATION, EDITED_EXPORT = "person", "import", "adjudication", "edited-export"
UNDO = "undo"


class Decision(NamedTuple):
    record: int
    stage: str
    verdict: str
    reviewer: str = ""
    reason: str = ""
    note: str = ""
    model: str = ""  # the model that offered the record; empty if it was picked in some other way
    source: str = PERSON
    covers: str = ""
    undoes: str = ""
    uuid: str = ""
    at: str = ""
    id: int = 0

    @property
    def is_label(self) -> bool:
        """An imported label that names nobody stands for the whole team."""
        return self.source == IMPORT and not self.reviewer

    @property
    def is_ruling(self) -> bool:
        return self.source in (ADJUDICATION, EDITED_EXPORT)

    def replaces(self, earlier: "Decision") -> bool:
        about_it = earlier.record == self.record or str(earlier.record) in self.covers.split()
        same_voice = earlier.reviewer == self.reviewer and not earlier.is_ruling
        from_a_file = earlier.is_label or earlier.source == EDITED_EXPORT
        return about_it and (self.is_ruling or same_voice or (from_a_file and self.source != IMPORT))


def append(db: Database, review: int, decisions: Iterable[Decision]) -> None:
    """A decision whose uuid is in the log already is not added again."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    names = Decision._fields[:-1]
    db.execute_many(
        f"INSERT INTO decisions (review, {', '.join(names)}) VALUES (?{', ?' * len(names)}) ON CONFLICT "
        "(uuid) DO NOTHING",
        ((review, *one._replace(uuid=one.uuid or uuid.uuid4().hex, at=one.at or now)[:-1]) for one in decisions),
    )


class Ledger:
    """One review's decisions, by unique record. `refresh` reads only what is new."""

    def __init__(self, db: Database, review: int, reviewers: int) -> None:
        self._db, self._review, self.reviewers = db, review, reviewers
        self.kept: dict[int, int] = dict(db.rows("SELECT id, kept FROM records WHERE review = ? ORDER BY id", review))
        self.records = [record for record, kept in self.kept.items() if record == kept]
        self.duplicates: dict[int, list[int]] = defaultdict(list)
        for record, kept in self.kept.items():
            if record != kept:
                self.duplicates[kept].append(record)
        self.log: list[Decision] = []
        self.undone: set[str] = set()
        self.history: dict[int, list[Decision]] = {}
        self.states: dict[str, dict[int, str]] = {stage: {} for stage in STAGES}  # only records that have a vote
        self.refresh()

    def members(self, record: int) -> list[int]:
        return [record, *self.duplicates.get(record, ())]

    def refresh(self) -> None:
        query = f"SELECT {', '.join(Decision._fields)} FROM decisions WHERE id > ? AND review = ? ORDER BY id"
        new = list(map(Decision._make, self._db.rows(query, self.log[-1].id if self.log else 0, self._review)))
        self.log += new
        self.undone.update(decision.undoes for decision in new if decision.undoes)
        for decision in new:
            self.history.setdefault(self.kept[decision.record], []).append(decision)
        for record in {self.kept[decision.record] for decision in new}:
            early = self._combine(self.standing(record, ABSTRACT))
            late = self._combine(self.standing(record, FULLTEXT)) if early == INCLUDE else ""
            for stage, state in zip(STAGES, (early, late)):
                if state:
                    self.states[stage][record] = state
                else:
                    self.states[stage].pop(record, None)

    def live(self, record: int, stage: str) -> list[Decision]:
        """The votes that were not undone, including those since replaced."""
        history = self.history.get(record, ())
        return [one for one in history if one.stage == stage and not one.undoes and one.uuid not in self.undone]

    def standing(self, record: int, stage: str) -> list[Decision]:
        votes: list[Decision] = []
        for vote in self.live(record, stage):
            votes = [*(earlier for earlier in votes if not vote.replaces(earlier)), vote]
        return votes

    def _combine(self, votes: list[Decision]) -> str:
        verdicts = {vote.verdict for vote in votes}
        if len(verdicts) != 1:
            return CONFLICT if verdicts else ""
        enough = len({vote.reviewer for vote in votes}) >= self.reviewers
        # A team's label that one person has overridden waits for the second person, as any other vote does.
        return votes[0].verdict if enough or any(vote.is_label or vote.is_ruling for vote in votes) else PENDING

    def state(self, record: int, stage: str = ABSTRACT, reviewer: str | None = None) -> str:
        """The record's state. With two reviewers, a named one sees only what is settled and their own vote."""
        state = self.states[stage].get(record, "")
        if reviewer is None or self.reviewers == 1 or not state or state in SETTLED:
            return state
        own = [vote.verdict for vote in self.standing(record, stage) if vote.reviewer == reviewer]
        return state if own and state != PENDING else own[-1] if own else ""

    def seen_by(self, reviewer: str | None, stage: str) -> dict[int, str]:
        """`state` for every record that has one."""
        states = self.states[stage]
        if reviewer is None or self.reviewers == 1:
            return states
        seen = (
            (record, state if state in SETTLED else self.state(record, stage, reviewer))
            for record, state in states.items()
        )
        return {record: state for record, state in seen if state}

    def visible(self, record: int, stage: str, reviewer: str | None) -> list[Decision]:
        """The standing votes that `reviewer` may see."""
        votes = self.standing(record, stage)
        blind = reviewer is not None and self.reviewers > 1 and self.states[stage].get(record) not in SETTLED
        own = [vote for vote in votes if vote.reviewer == reviewer]
        return own if blind and (not own or self.states[stage].get(record) == PENDING) else votes

    def latest(self, record: int, reviewer: str | None = None) -> str:
        """The state at the last stage that has settled, else at the first."""
        late = self.state(record, FULLTEXT, reviewer)
        return late if late in SETTLED else self.state(record, ABSTRACT, reviewer)

    def includes(self, reviewer: str | None = None) -> list[int]:
        return [record for record in self.states[ABSTRACT] if self.latest(record, reviewer) == INCLUDE]

    def in_state(self, stage: str, *states: str) -> list[int]:
        return sorted(record for record, state in self.states[stage].items() if state in states)

    def agreement(self, stage: str) -> list[dict[str, object]]:
        """Cohen's kappa for each pair of reviewers, on the records that both voted on, before any adjudication."""
        tables: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for record, history in self.history.items():
            if len(history) > 1:
                said = {v.reviewer: v.verdict for v in self.live(record, stage) if v.reviewer and not v.is_ruling}
                for one in said:
                    for other in said:
                        if one < other:
                            tables[one, other].append((said[one], said[other]))
        return [
            {"reviewers": list(two), "overlap": len(votes), **_kappa(votes)} for two, votes in sorted(tables.items())
        ]


def _kappa(votes: list[tuple[str, str]]) -> dict[str, object]:
    left, right = zip(*votes)
    agreed = sum(one == other for one, other in votes) / len(votes)
    chance = sum(left.count(verdict) * right.count(verdict) for verdict in (*SETTLED, MAYBE)) / len(votes) ** 2
    return {"agreed": agreed, "kappa": (agreed - chance) / (1 - chance) if chance < 1 else None}
