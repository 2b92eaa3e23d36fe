"""Labels as other tools, and our own exports, write them."""

import re
from collections.abc import Callable

from graphscreen.errors import InputError
from graphscreen.review.votes import ABSTRACT, EXCLUDE, FULLTEXT, INCLUDE, MAYBE, NOT_RETRIEVED, STAGES, Vote

_WORDS = {
    INCLUDE: "1 true yes y i include included relevant",
    EXCLUDE: "0 false no n e exclude excluded irrelevant",
    MAYBE: "maybe unsure",
    NOT_RETRIEVED: NOT_RETRIEVED,
    "": "na n/a #n/a nan <na> null none undecided conflict pending",
}
_VERDICT = {word: verdict for verdict, words in _WORDS.items() for word in words.split()} | {"": ""}
_ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant)\b")
_RAYYAN = re.compile(r"RAYYAN-INCLUSION: \{([^{}]*)\}")
_RAYYAN_VOTE = re.compile(r'"([^"]*)"\s*=>\s*"(\w+)"')
_RAYYAN_REASON = re.compile(r"RAYYAN-EXCLUSION-REASONS: ([^|\n]*)")


def verdict(value: str) -> str:
    word = re.sub(r"(?<=^[01])[.,]0+$", "", value.strip().lower())
    if word not in _VERDICT:
        raise InputError(f"{value[:40]!r} is not a label. Use 1 for included, 0 for excluded, or leave it empty")
    return _VERDICT[word]


def _from_columns(early: str, late: str, two_stages: bool) -> dict[str, str]:
    """One label column is the title and abstract stage. Of two, `label_included` is the full-text stage."""
    if not two_stages:
        return {ABSTRACT: late}
    if late == INCLUDE or (late and early == INCLUDE):
        return {ABSTRACT: INCLUDE, FULLTEXT: late}
    return {ABSTRACT: EXCLUDE if late == EXCLUDE else early or late}


def exported_labels(abstract: str, fulltext: str, one_stage: bool) -> tuple[str, str]:
    """`label_abstract_screening` and `label_included` for a record's two decisions."""
    number = {INCLUDE: "1", EXCLUDE: "0", NOT_RETRIEVED: "0"}
    latest = fulltext if abstract == INCLUDE and (fulltext or not one_stage) else abstract
    return number.get(abstract, ""), number.get(latest, "")


def _from_own_export(own: Callable[[str], str], early: str | None, late: str | None) -> dict[str, str]:
    """The decision columns count, unless somebody has since edited a label beside them."""
    stages = {stage: verdict(own(f"decision_{stage}")) for stage in STAGES}
    written = [exported_labels(stages[ABSTRACT], stages[FULLTEXT], one_stage) for one_stage in (True, False)]
    if early and early != verdict(written[0][0]):
        stages = {ABSTRACT: early, FULLTEXT: ""}
    if late and late not in [verdict(labels[1]) for labels in written]:
        at_full_text = stages[ABSTRACT] == INCLUDE and (stages[FULLTEXT] or early is not None)
        stages = {ABSTRACT: INCLUDE, FULLTEXT: late} if at_full_text else {ABSTRACT: late}
    return stages


def votes(early: str | None, late: str | None, notes: str, own: Callable[[str], str]) -> list[Vote]:
    """`early` and `late` are the two label cells, None where there is no such column. `own` reads our columns."""
    early, late = (None if cell is None else verdict(cell) for cell in (early, late))
    if late is None and (found := _ASREVIEW.search(notes)):
        late = verdict(found[1])
    if own("graphscreen_id"):
        stages = _from_own_export(own, early, late)
        return [
            Vote(
                stage, said, "", own(f"reason_{stage}"), own(f"note_{stage}"), said != verdict(own(f"decision_{stage}"))
            )
            for stage, said in stages.items()
            if said
        ]
    if early or late:
        return [Vote(s, said) for s, said in _from_columns(early or "", late or "", early is not None).items() if said]
    rayyan, reason = _RAYYAN.search(notes), _RAYYAN_REASON.search(notes)
    said_by = {name: verdict(word) for name, word in _RAYYAN_VOTE.findall(rayyan[1] if rayyan else "")}
    why = reason[1].strip() if reason else ""
    return [Vote(ABSTRACT, said, name, why if said == EXCLUDE else "") for name, said in said_by.items() if said]
