"""XML, with no entity expanded and nothing fetched."""

import io
from collections.abc import Container, Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from graphscreen.errors import InputError
from graphscreen.text import squeeze


def elements(document: str, tags: Container[str]) -> Iterator[Element]:
    """The elements with these tags, one at a time; each is emptied when the next is asked for."""
    try:
        for _, element in iterparse(io.StringIO(document.lstrip())):
            if element.tag in tags:
                yield element
                element.clear()
    except DefusedXmlException as error:
        raise InputError("the XML defines entities, which are never expanded. Export it again") from error
    except ParseError as error:
        raise InputError(f"the XML is damaged or cut short ({error}). Export it again") from error


def texts(element: Element, path: str) -> list[str]:
    """The whole text of each match, including what stands within markup."""
    return [text for found in element.iterfind(path) if (text := squeeze("".join(found.itertext())))]


def text(element: Element, *paths: str) -> str:
    return next((found for path in paths for found in texts(element, path)), "")
