"""EndNote XML and BibTeX."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from graphscreen.errors import InputError
from graphscreen.formats.xml import elements
from graphscreen.review.readers.source import Fields

_OTHER_PEOPLE = "contributors/*"


def endnote_xml(text: str) -> Iterator[Fields]:
    for record in elements(text, {"record"}):
        for group in record.findall(_OTHER_PEOPLE):
            for person in group if group.tag != "authors" else ():
                person.tag = group.tag
        fields: Fields = {}
        for element in record.iter():
            is_leaf = element.tag != "style" and all(child.tag == "style" for child in element)
            if is_leaf and (value := "".join(element.itertext()).strip()):
                fields.setdefault(element.tag, []).append(value)
        yield fields


def bibtex(text: str) -> Iterator[Fields]:
    import bibtexparser
    from bibtexparser.model import Entry, ParsingFailedBlock
    from pylatexenc.latex2text import LatexNodes2Text

    for name in ("bibtexparser", "pylatexenc"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    latex = LatexNodes2Text()

    def unwrap(value: str) -> str:
        value = value.strip()
        value = value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value
        if "\\" in value:  # exporters leave these signs bare, and LaTeX would take % for the start of a comment
            try:
                return latex.latex_to_text(re.sub(r"(?<!\\)([%&#$_])", r"\\\1", value))
            except Exception:  # it fails in many ways on macros without their arguments; the text then stays as it is
                return value
        return value.replace("{", "").replace("}", "")

    for block in bibtexparser.parse_string(text, parse_stack=[]).blocks:
        entry: Any = block
        while isinstance(entry, ParsingFailedBlock):  # vendors repeat keys and field names, which does no harm
            entry = entry.ignore_error_block
            if entry is None:
                line = (block.start_line or 0) + 1
                raise InputError(f"line {line}: this BibTeX entry is damaged or cut short. Check its braces")
        if isinstance(entry, Entry):
            fields: Fields = {"ENTRYTYPE": [entry.entry_type], "ID": [entry.key]}
            for field in entry.fields:
                fields.setdefault(field.key, []).append(unwrap(field.value))
            yield fields
