"""RIS out: a record's own tags where it came from RIS, and labels as ASReview reads them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from graphscreen.files import atomic
from graphscreen.review.readers.dialects import RIS
from graphscreen.review.readers.interpret import OWN_NOTE, interpret
from graphscreen.review.readers.labels import exported_labels
from graphscreen.review.table import Line

_ASREVIEW = {"1": "ASReview_relevant", "0": "ASReview_irrelevant", "": "ASReview_not_seen"}
_OLD_LABEL = re.compile(r"ASReview_(?:relevant|irrelevant|not_seen)")
_TAGS = {
    "title": "TI",
    "authors": "AU",
    "year": "PY",
    "journal": "T2",
    "volume": "VL",
    "issue": "IS",
    "pages": "SP",
} | {
    "abstract": "AB",
    "doi": "DO",
    "pmid": "PM",
    "pmcid": "C2",
    "openalex": "UR",
    "mesh": "MH",
    "keywords": "KW",
    "types": "M3",
}


def _fields(line: Line) -> Iterator[tuple[str, object]]:
    original = line.original if line.format == "ris" else {}
    yield "TY", original.get("TY", [""])[0] or "JOUR"
    for tag, values in original.items():
        stale = [value for value in values if tag == "N1" and (OWN_NOTE.match(value) or _OLD_LABEL.search(value))]
        yield from ((tag, value) for value in values if tag != "TY" and value not in stale)
    present = interpret("", original, RIS).record.known() if original else {}
    for field, tag in _TAGS.items():
        if field not in present and (value := getattr(line.record, field)):
            value = f"https://openalex.org/{value}" if field == "openalex" else value
            yield from ((tag, one) for one in (value if isinstance(value, list) else [value]))
    label = exported_labels(str(line.own["decision_abstract"]), str(line.own["decision_fulltext"]), one_stage=True)[1]
    yield "N1", _ASREVIEW[label]
    ours = line.own | {"rank": line.rank, "score": line.score}
    yield from (("N1", f"graphscreen {name}: {value}") for name, value in ours.items() if value)


def write_ris(path: Path, lines: Iterable[Line]) -> None:
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="\r\n") as file:
        for line in lines:  # a value stays on one line, so that no text can pass for a tag
            file.writelines(f"{tag}  - {' '.join(str(value).split())}\n" for tag, value in _fields(line))
            file.write("ER  - \n\n")
