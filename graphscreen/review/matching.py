"""Whether two records are the same report: surely, perhaps, or not."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from graphscreen.record import Record
from graphscreen.text import first_page, fold, surname

SAME, DOUBTFUL = "merged", "doubtful"

# What databases add to a title: "[Chinese]", "[Review] [30 refs]", "[Erratum appears in ...]".
_ADDED = re.compile(
    r"(?<=[^\s\[])[\s.]{0,3}(?:\[(?:[A-Za-z ,]{3,22}|\d+(?: refs)?)\]\.?(?=\s*(?:\[|$))"
    r"|\[(?:[Pp]ublished )?(?i:erratum|correction|retraction) (?:appears )?in\b.*)"
)
# "Erratum: ...", and the original's reference that Web of Science and Embase put after an erratum's title.
_ERRATUM = re.compile(
    r"^\W*(?:errat(?:um|a)|corrigend(?:um|a)|addendum|(?:author|publisher) correction|correction(?! "
    r"of\b))(?: to| for)?\b"
    r"|\(vol\.? \d+,? pg.*|\([^()]{1,200}\(\d{4}\),? \d+.*\)\W*$|\b(?:erratum|corrigendum)\W*$",
    re.I,
)
_REMARK = re.compile(
    r"\b(?:retraction (?:note|notice)|expression of concern|errat(?:um|a))\b|\b(?:reply|respond|correction|comment)$"
    r"|^(?:retraction|re|(?:authors? )?(?:s )?(?:reply|response to|comments? on|commentary|letter))\b"
)
_NUMBER = re.compile(r"\d+|\b(?:[ivx]{1,4}|one|two|three|four|first|second|third)\b|(?<=\bpart )[a-e]\b")
_AS_DIGITS = dict(
    zip(
        [
            "i",
            "ii",
            "iii",
            "iv",
            "v",
            "vi",
            "vii",
            "viii",
            "ix",
            "x",
            "one",
            "two",
            "three",
            "four",
            "first",
            "second",
            "third",
        ],
        ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "1", "2", "3", "4", "1", "2", "3"],
    )
)
_MEETING = re.compile(r"conference|congress|meeting|symposium|^conf$|^abst$|^cpaper$|inproceedings")
_FILLERS = frozenset(["the", "of", "and", "for", "in", "on", "a", "an", "de", "der", "la", "et", "und", "fur"])


@dataclass(slots=True)
class Profile:
    """A record as it is compared."""

    title: str
    letters: str
    numbers: list[str]
    erratum: bool
    remark: bool  # a reply, a comment or the like
    meeting: bool  # marked as a conference contribution
    brief: bool  # on one page or in a supplement, as conference abstracts are
    authors: list[str]
    year: int | None
    journal: list[str]
    volume: str
    issue: str
    page: str
    last_page: str
    pmid: str
    doi: str
    other_ids: frozenset[str]
    abstract: str


def _number(text: str) -> str:
    return found[0].lstrip("0") if (found := re.search(r"\d+", text)) else ""


def profile(record: Record) -> Profile:
    title, corrections = _ERRATUM.subn("", _ADDED.sub("", record.title[:1000]))
    title = fold(title) or fold(record.title[:1000])
    kinds = " ".join(record.types).lower()
    page, ends = _number(first_page(record.pages)), re.findall(r"\d+", record.pages)
    return Profile(
        title=title,
        letters=title.replace(" ", ""),
        numbers=sorted(_AS_DIGITS.get(number, number) for number in _NUMBER.findall(title)),
        erratum=corrections > 0 or "erratum" in kinds,
        remark=bool(_REMARK.search(title)),
        brief=(len(ends) == 2 and ends[0] == ends[1]) or record.issue.lower().startswith("s"),
        meeting=any(_MEETING.search(kind.lower()) for kind in record.types)
        or bool(re.search(r"Conference[:.]|Congress\b", record.journal)),
        authors=[name for author in record.authors[:4] if (name := surname(author)) not in ("", "anonymous", "al")],
        year=record.year,
        journal=[
            word
            for word in fold(re.split(r"[:=(\[]| / |\. Conference", record.journal)[0]).split()
            if word not in _FILLERS
        ],
        volume=_number(record.volume),
        issue=_number(record.issue),
        page=page,
        last_page=page[: max(len(page) - len(ends[1]), 0)] + ends[1] if len(ends) > 1 else "",
        pmid=record.pmid,
        doi=record.doi,
        other_ids=frozenset(key for key in record.keys if not key.startswith(("pmid", "doi"))),
        abstract=record.abstract[:400],
    )


def _agree(left: object, right: object) -> bool | None:
    """None where either is unknown: an empty value matches nothing, and contradicts nothing."""
    return left == right if left and right else None


def _same_journal(left: list[str], right: list[str]) -> bool | None:
    if not (left and right):
        return None
    short, long = sorted((left, right), key=len)
    if len(short) == 1 and len(long) > 1 and short[0] in ("".join(word[0] for word in long), long[0]):
        return True
    in_step = all(
        a.startswith(b) or b.startswith(a) or fuzz.ratio(a, b) > 70 or a[0] + a[-1] == b[0] + b[-1]
        for a, b in zip(short, long)
    )
    return (in_step and (len(short) > 1 or len(long) == 1)) or fuzz.ratio("".join(short), "".join(long)) > 88


def _same_authors(left: list[str], right: list[str]) -> bool | None:
    if not (left and right):
        return None
    shared = sum(
        any(a == b or fuzz.ratio(a, b) > 80 or (len(a) > 3 < len(b) and (a in b or b in a)) for b in right)
        for a in left
    )
    return left[0] == right[0] or shared >= min(2, len(left), len(right))


def _only_spelling_differs(a: Profile, b: Profile) -> bool:
    """Titles of distinct studies can differ in one word: "in men", "in women". Variants of one differ within words."""
    if a.letters == b.letters:
        return True
    left, right = a.title.split(), b.title.split()
    for step in Levenshtein.opcodes(left, right):
        one, other = (
            "".join(w for w in part if w not in _FILLERS)
            for part in (left[step.src_start : step.src_end], right[step.dest_start : step.dest_end])
        )
        if one != other and (
            min(len(one), len(other)) < 5 or one[0] != other[0] or Levenshtein.distance(one, other) > 1
        ):
            return False
    return True


def compare(a: Profile, b: Profile) -> tuple[str, str] | None:
    """`SAME` or `DOUBTFUL` with the reason, or None for distinct reports."""
    titled = bool(a.letters and b.letters)
    alike = fuzz.ratio(a.letters, b.letters) if titled else 0
    short, long = sorted((a.letters, b.letters), key=len)
    ends = (long[: len(short)], long[-len(short) :])  # one database adds a heading, a subtitle or a second language
    within = 25 <= len(short) < len(long) - 12 and any(fuzz.ratio(short, end) >= 97 for end in ends)
    pmid, doi = _agree(a.pmid, b.pmid), _agree(a.doi, b.doi)
    if not (pmid or doi or alike >= 85 or within or a.other_ids & b.other_ids or _agree(a.page, b.page)):
        return None
    authors = _same_authors(a.authors, b.authors)
    volume, page = _agree(a.volume, b.volume), _agree(a.page, b.page)
    other_notice = titled and (a.remark != b.remark or (a.erratum != b.erratum and not (volume and page)))
    other_part = titled and a.numbers != b.numbers and not (within and long.count("part") == short.count("part"))
    if pmid is False:
        close = (
            alike >= 97
            and not other_part
            and authors
            and (doi or (page is not False and volume is not False and a.year == b.year))
        )
        return (DOUBTFUL, "alike, but the PMIDs differ") if close and not other_notice else None
    if pmid or doi or (a.other_ids & b.other_ids and doi is None):
        kind = "PMID" if pmid else "DOI" if doi else "id"
        if not titled or (pmid and (alike >= 60 or within or (authors and page))):
            return (
                (SAME, f"same {kind}")
                if pmid or titled or authors is not False
                else (DOUBTFUL, f"same {kind}, other authors")
            )
        if not (other_notice or other_part) and (
            _only_spelling_differs(a, b) or ((alike >= 90 or within) and authors and page)
        ):
            return (
                (SAME, f"same {kind} and title")
                if authors is not False or page is not False
                else (DOUBTFUL, f"same {kind}, other authors")
            )
        return (
            (DOUBTFUL, f"same {kind}, but the titles differ")
            if pmid or alike >= 70 or within or (authors and page is not False)
            else None
        )
    if other_notice:
        return None
    return _compare_details(a, b, alike, within, other_part, authors, doi)


def _compare_details(
    a: Profile, b: Profile, alike: float, within: bool, other_part: bool, authors: bool | None, doi: bool | None
) -> tuple[str, str] | None:
    """For records that no id joins."""
    volume, page, issue = _agree(a.volume, b.volume), _agree(a.page, b.page), _agree(a.issue, b.issue)
    journal, year = _same_journal(a.journal, b.journal), _agree(a.year, b.year)
    near_in_time = not (a.year and b.year) or abs(a.year - b.year) <= 1
    same_place = page and volume is not False and near_in_time and (volume or (journal and year))
    same_span = (
        same_place and a.last_page != a.page and _agree(a.last_page, b.last_page)
    )  # abstracts share single pages
    equal = bool(a.letters and b.letters) and alike >= 90 and _only_spelling_differs(a, b)
    abstract = fuzz.ratio(a.abstract, b.abstract) >= 85 if a.abstract and b.abstract else None
    distinctive = len(a.letters) >= 25
    if doi is None and not other_part:
        if (
            same_place
            and equal
            and (authors or (distinctive and authors is None) or (distinctive and journal and same_span))
        ):
            return SAME, "same title, volume and page"
        if same_span and authors and (alike >= 80 or within):
            return SAME, "same authors, volume and pages"
        starts_alike = same_place and (a.last_page != a.page or (a.erratum and b.erratum))
        ends_alike = journal and volume and issue and a.last_page != a.page and _agree(a.last_page, b.last_page)
        if authors and within and (starts_alike or ends_alike):
            return SAME, "same authors and place, and one title extends the other"
        one_meeting = a.meeting != b.meeting and not (b.brief if a.meeting else a.brief)
        if (
            equal
            and distinctive
            and authors
            and journal
            and volume
            and (issue or (issue is None and a.brief and b.brief))
            and not one_meeting
            and abstract is not False
        ):
            return SAME, "same title, authors and issue"
        if (
            equal
            and distinctive
            and authors
            and year
            and a.meeting
            and b.meeting
            and (journal or volume)
            and abstract is not False
        ):
            return SAME, "same conference abstract"
        contradicted = False in (volume, page, issue, journal, authors, abstract) or one_meeting
        if equal and not contradicted:
            if (
                distinctive
                and authors
                and ((journal and near_in_time) or (year and (volume or abstract or not (a.journal or b.journal))))
            ):
                return SAME, "same title, authors and source"
            if near_in_time and abstract and min(len(a.abstract), len(b.abstract)) >= 200 and a.abstract == b.abstract:
                return SAME, "same title and abstract"
    if same_place and authors and (same_span or alike >= 80 or within or not (a.letters and b.letters)):
        return DOUBTFUL, "same authors, volume and page"
    elsewhere = (volume is False and page is False) or (journal is False and False in (volume, page))
    if (equal or alike >= 95 or within) and not other_part and authors is not False and near_in_time and not elsewhere:
        return (DOUBTFUL, "alike titles") if distinctive or authors or abstract else None
    return None
