"""Graph names for the cited references inside an export."""

import re

from graphscreen import ids
from graphscreen.files import fingerprint
from graphscreen.record import Record
from graphscreen.text import first_page, fold, surname, year

_DOI = re.compile(r"\b10\.\d{4,9}/\S+")
_PMID = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/|PMID:? ?)(\d+)")
_DATE = re.compile(r"\((\d{4})[a-z]?\)|, (\d{4}),")
_VOLUME_AND_PAGE = [
    re.compile(r", V(\d+), P([A-Za-z]?\d+)"),  # Web of Science
    re.compile(r", (\d+)(?:, [\w-]+| \([\w-]+\))?, pp?\. ([A-Za-z]?\d+)"),  # Scopus
    re.compile(r", (\d+)(?:\([^()]{1,20}\))?, ([A-Za-z]?\d+)-"),  # Ovid
]


def _coordinates(author: str, when: int | None, volume: str, page: str) -> str:
    parts = (surname(author), when, volume, first_page(page))
    return "ref:" + ":".join(map(str, parts)) if all(parts) else ""


def own_name(record: Record) -> str:
    """The name under which a reference without ids would cite this record."""
    return _coordinates(record.authors[0], record.year, record.volume, record.pages) if record.authors else ""


def reference_name(reference: str) -> str:
    """An id if the reference has one, else its first author, year, volume and page, else its wording."""
    reference = reference[:2000]
    if name := ids.key(reference):
        return name
    if found := _DOI.search(reference):
        return f"doi:{ids.doi(found[0])}"
    if found := _PMID.search(reference):
        return ids.key(found[1])
    date = _DATE.search(reference)
    place = next(filter(None, (pattern.search(reference) for pattern in _VOLUME_AND_PAGE)), None)
    if date and place and (name := _coordinates(reference.split(",")[0], year(date[0]), place[1], place[2])):
        return name
    wording = fold(reference)
    return f"text:{fingerprint(wording)}" if len(wording) >= 20 and not wording.startswith("anonymous") else ""
