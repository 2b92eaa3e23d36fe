"""The words that a decision is made of."""

from dataclasses import dataclass

ABSTRACT, FULLTEXT = STAGES = ("abstract", "fulltext")
INCLUDE, EXCLUDE, MAYBE, NOT_RETRIEVED = VERDICTS = ("include", "exclude", "maybe", "not-retrieved")
CONFLICT = "conflict"  # votes disagree
PENDING = "pending"  # one of two reviewers has voted
SETTLED = (INCLUDE, EXCLUDE, NOT_RETRIEVED)


@dataclass(frozen=True, slots=True)
class Vote:
    """A label that came with an imported record."""

    stage: str
    verdict: str
    reviewer: str = ""
    reason: str = ""
    note: str = ""
    edited: bool = False  # a person changed it in one of our exports
