"""Search exports in, whatever their format. The content decides which it is, never the suffix."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from graphscreen import ids
from graphscreen.errors import InputError
from graphscreen.files import PathLike
from graphscreen.formats import pubmed
from graphscreen.record import ID_KINDS, Record
from graphscreen.review.readers import dialects, structured, synergy, tables, tagged
from graphscreen.review.readers.citations import own_name
from graphscreen.review.readers.interpret import database, interpret, plain, with_columns
from graphscreen.review.readers.source import MAX_RECORDS, Entry, Fields, Reading, decode, read_bytes, too_many

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SIGNS = {
    "pubmed-xml": r"\A\s*<(?s:.{0,2000}?)<Pubmed(?:Book)?Article",
    "endnote-xml": r"\A\s*<(?s:.{0,2000}?)<records\b",
    "ris": r"^ {0,2}(?:TY|ty)[ \t\xa0]{1,3}[-–—]\s",
    "medline": r"^PMID- ",
    "web-of-science": r"^PT [A-Z]\s*\n[A-Z][A-Z0-9] ",
    "endnote": r"^%0 \S",
    "bibtex": r"^[ \t]*@[A-Za-z]+[ \t]*\{",
}
_TAGGED = {
    "ris": (tagged.RIS, dialects.RIS),
    "web-of-science": (tagged.WEB_OF_SCIENCE, dialects.WEB_OF_SCIENCE),
    "endnote": (tagged.ENDNOTE, dialects.ENDNOTE),
}
_PARSED = {
    "medline": (tagged.medline, dialects.MEDLINE),
    "endnote-xml": (structured.endnote_xml, dialects.ENDNOTE_XML),
    "bibtex": (structured.bibtex, dialects.BIBTEX),
}


def read(path: PathLike, columns: Mapping[str, str] | None = None, keep_empty: bool = False) -> Reading:
    """Read a file, or a folder with `records.csv` or a SYNERGY release. `columns` names fields by hand."""
    path = Path(path)
    if path.is_dir():
        inside = [file for name in ("records.csv", "labels.csv") if (file := path / name).exists()]
        if not inside:
            raise InputError(f"{path} is a folder without records.csv or labels.csv. Name the files in it instead.")
        path = inside[0]
    reader = _Reader(Reading(path), columns or {}, keep_empty)
    try:
        reader.read(read_bytes(path))
        if path.name == "labels.csv" and (archives := sorted(path.parent.glob("works_*.zip"))):
            synergy.add_works(reader.reading, archives)
        if not reader.reading.entries:
            raise InputError("it holds no record with a title, an abstract or an id. Export the search results again")
    except InputError as error:
        raise InputError(f"{path}: {str(error).rstrip('.')}.") from error
    reading = reader.reading
    if unread := [entry for entry in reading.entries if entry.unread_id]:
        first = f"{unread[0].place}: {unread[0].unread_id[:40]!r}"
        reading.warnings.append(f"{len(unread)} PMIDs or DOIs are not valid, and are kept only as text; first {first}")
    reading.database = dialects.DATABASE_OF_FORMAT.get(reading.format) or database(reading.entries[0].original)
    return reading


class _Reader:
    def __init__(self, reading: Reading, columns: Mapping[str, str], keep_empty: bool) -> None:
        self.reading, self.columns, self.keep_empty = reading, columns, keep_empty
        fields = with_columns(dialects.TABLE, columns).fields
        self._field = {plain(s.name): field for field, sources in fields.items() for s in sources if not s.pattern}

    def _rate(self, row: list[str]) -> int:
        found = {self._field.get(plain(cell)) for cell in row if len(cell) < 100} - {None}
        return len(found) if found & {"title", "abstract", *ID_KINDS} else 0

    def read(self, data: bytes) -> None:
        reading = self.reading
        if data.startswith(_WORKBOOK):
            return self._table(tables.sheet_rows(data, self._rate))
        text = decode(data)
        del data
        start = text[:100_000]
        signs = {name: found.start() for name, sign in _SIGNS.items() if (found := re.search(sign, start, re.M))}
        first = min(signs, key=signs.__getitem__, default=None)
        if not first or tables.find_header(start[: signs[first]], lambda row: self._rate(row) > 1):
            table = tables.text_rows(text, self._rate)
            return self._table(table) if table or not self._id_list(text) else None
        reading.format = first
        if first == "pubmed-xml":
            for number, (record, references) in enumerate(pubmed.papers(text), 1):
                names = [name] if (name := own_name(record)) else []
                reading.add(Entry(f"record {number}", record, references=references, names=names))
        elif first in _TAGGED:
            self._numbered(tagged.records(text, _TAGGED[first][0], reading.warnings), _TAGGED[first][1])
        else:
            self._numbered(_PARSED[first][0](text), _PARSED[first][1])

    def _numbered(self, records: Iterable[Fields], dialect: dialects.Dialect) -> None:
        dialect = with_columns(dialect, self.columns)
        for number, fields in enumerate(records, 1):
            self.reading.add(interpret(f"record {number}", fields, dialect), self.keep_empty)

    def _table(self, table: tuple[list[list[str]], int] | None) -> None:
        if not table:
            raise InputError(
                "its format is not recognised, or its table has no header with a title, abstract, DOI or PMID column. "
                "Export RIS or CSV, or name the column, as in --column title=Name"
            )
        header = {plain(name) for name in table[0][0]}
        for column in self.columns.values():
            if plain(column) not in header:
                raise InputError(f"it has no column {column!r}. Its columns are: {', '.join(table[0][0])[:500]}")
        dialect = dialects.WEB_OF_SCIENCE if {"pt", "ti", "so"} <= header and "title" not in header else dialects.TABLE
        dialect, self.reading.format = with_columns(dialect, self.columns), "table"
        for place, fields in tables.named(*table, self.reading.warnings):
            self.reading.add(interpret(place, fields, dialect), self.keep_empty)
        if not any(entry.record.title for entry in self.reading.entries) and len(header) > 4:
            self.reading.warnings.append("no titles were found. If a column holds them, name it: --column title=Name")

    def _id_list(self, text: str) -> bool:
        """Read PMIDs, DOIs, PMCIDs or OpenAlex ids, one per line or between commas, if that is what the text is."""
        lines = [
            (number, line.strip(' \t",;')) for number, line in enumerate(text.split("\n"), 1) if line.strip(' \t",;')
        ]
        if len(lines) > MAX_RECORDS:
            raise too_many()
        parts = ((number, [line] if ids.key(line) else re.split(r"[,;\s]+", line)) for number, line in lines)
        for number, items in parts:
            for item in items:
                kind, _, value = ids.key(item).partition(":")
                if kind not in ID_KINDS and len(self.reading.entries) < 1:
                    return False
                if kind not in ID_KINDS:
                    raise InputError(f"line {number}: {item[:60]!r} is no PMID or DOI. Mend or remove the line")
                record = Record()
                setattr(record, kind, value)
                self.reading.add(Entry(f"line {number}", record))
        self.reading.format = "id-list"
        return True
