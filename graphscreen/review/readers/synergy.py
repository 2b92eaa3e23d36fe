"""The OpenAlex works of a SYNERGY release. Its `metadata_publication.json` gives the labels away, and is never read."""

import json
import zipfile
import zlib
from pathlib import Path

from graphscreen.errors import InputError
from graphscreen.formats import openalex
from graphscreen.review.readers.source import MAX_FILE_BYTES, Reading


def add_works(reading: Reading, archives: list[Path]) -> None:
    """Complete the rows of `labels.csv` with their text and references."""
    works = {}
    for path in archives:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > 4 * MAX_FILE_BYTES:
                    raise InputError(f"{path.name} unpacks to more than 4 GB, the limit")
                for name in archive.namelist():
                    papers = map(openalex.paper, json.loads(archive.read(name)))
                    works.update({record.openalex: (record, references) for record, references in papers})
        except (OSError, zipfile.BadZipFile, zlib.error, ValueError, TypeError, AttributeError, KeyError) as error:
            raise InputError(f"{path.name} beside it is damaged ({error}). Download the release again") from error
    for entry in reading.entries:
        if entry.record.openalex in works:
            record, entry.references = works[entry.record.openalex]
            entry.record = entry.record.filled_from(record)
    reading.format = "synergy"
