"""The contract of a Cypher store. A store is always derived: it is loaded from the journal, and can be again."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from graphscreen.errors import StoreError
from graphscreen.graph.journal import Journal
from graphscreen.graph.papers import COLUMNS
from graphscreen.progress import Progress

Row = dict[str, Any]
PAPER_PROPERTIES = ("id", *COLUMNS)
MEMBER_PROPERTIES = ("record", "decision", "rank", "score")

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|//[^\n]*|/\*.*?\*/""", re.S)
_CHANGES = re.compile(
    r"(?<![.$:\w])(CREATE|MERGE|SET|DELETE|REMOVE|DROP|ALTER|COPY|LOAD|INSTALL|UNINSTALL|ATTACH|DETACH|EXPORT|IMPORT|CHECKPOINT"
    r"|TERMINATE)\b(?!\s*[:.,)])",
    re.I,
)


@dataclass
class Members:
    """A review, and a row of (node, *MEMBER_PROPERTIES) for each of its records."""

    name: str
    rows: list[tuple[Any, ...]]


def outside_quotes(query: str, change: Callable[[str], str]) -> str:
    """Change a query's code, but not its strings, quoted names and comments."""
    quoted = [*_QUOTED.findall(query), ""]
    return "".join(change(code) + text for code, text in zip(_QUOTED.split(query), quoted))


def check_read_only(query: str) -> None:
    """Both stores also refuse writes themselves, but not statements that read or write files."""
    code = _QUOTED.sub(" '' ", query).replace("''", "").strip().rstrip("; \n")
    if found := _CHANGES.search(re.sub(r"(?i)\b(AS|BY)\s+\w+", "", code)):
        raise StoreError(
            f"Queries are read-only, so {found[1].upper()} is not allowed. The graph changes by import and crawl."
        )
    if ";" in code or not code:
        raise StoreError("Give exactly one Cypher statement.")


def paper_rows(journal: Journal, wanted: np.ndarray, since: int = 0) -> Iterator[list[Any]]:
    """Batches of the `wanted` papers that changed after the revision `since`, as `PAPER_PROPERTIES`."""
    step, keep = 50_000, wanted.tolist()
    for first in range(0, len(keep), step):
        query = f"SELECT {', '.join(PAPER_PROPERTIES)} FROM papers WHERE id >= ? AND id < ? AND revision > ?"
        if rows := [row for row in journal.db.rows(query, first, min(first + step, len(keep)), since) if keep[row[0]]]:
            yield rows


class Store(ABC):
    """Use it in a `with` block: `load`, then ask."""

    name: ClassVar[str]
    shortest_path: ClassVar[str]  # a pattern that binds `path`, from `a` to `b`; the one thing the dialects spell apart

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def load(self, journal: Journal, progress: Progress) -> None:
        """Hold the journal's papers and links. Does nothing if it does already."""

    @abstractmethod
    def load_reviews(self, version: str, reviews: Callable[[], list[Members]]) -> None:
        """Hold these reviews and no others. Does nothing if it holds this version."""

    @abstractmethod
    def links(self) -> np.ndarray:
        """All links, packed and sorted."""

    @abstractmethod
    def _rows(self, query: str, parameters: Row) -> list[Row]: ...

    def query(self, query: str, parameters: Row | None = None) -> list[Row]:
        """Nodes and relationships come as their properties, and a path as the list of its nodes."""
        check_read_only(query)
        return self._rows(query, parameters or {})
