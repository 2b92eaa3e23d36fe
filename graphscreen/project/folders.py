"""Labelled reviews as folders: `records.csv` or a SYNERGY release, and perhaps `citations.csv`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from graphscreen.graph import edges
from graphscreen.models.contract import UNKNOWN, Corpus, Labelled, Labels
from graphscreen.review.votes import ABSTRACT, EXCLUDE, FULLTEXT, INCLUDE

if TYPE_CHECKING:
    from graphscreen.review.readers.links import Links
    from graphscreen.review.readers.source import Entry

_VALUE = {INCLUDE: 1, EXCLUDE: 0}


@dataclass
class Folder:
    review: Labelled
    entries: "list[Entry]"
    links: "list[Links]" = field(default_factory=list)


def read_folder(path: Path, later: bool, with_links: bool) -> Folder:
    """No row is merged or dropped. `later` adds `citations_later.csv`, whose links can give the labels away."""
    from graphscreen.review.readers.recognise import read

    entries = read(path, keep_empty=True).entries
    votes = [{vote.stage: _VALUE.get(vote.verdict, UNKNOWN) for vote in entry.votes} for entry in entries]
    early, late = (np.array([said.get(stage, UNKNOWN) for said in votes], np.int8) for stage in (ABSTRACT, FULLTEXT))
    two_stages = (late != UNKNOWN).any()
    labels = Labels(early, np.where(early == 0, early, late)) if two_stages else Labels(late, early)
    name = (
        path.resolve().name
        if path.is_dir()
        else path.resolve().parent.name
        if path.stem in ("records", "labels")
        else path.stem
    )
    folder = Folder(Labelled(Corpus(name, [entry.record for entry in entries]), labels), entries if with_links else [])
    for file in (path / "citations.csv", path / "citations_later.csv")[: (1 + later) * with_links]:
        if file.is_file():
            from graphscreen.review.readers.links import read_citations

            folder.links.append(read_citations(file))
    return folder


def shared_graph(folders: Sequence[Folder]) -> tuple[np.ndarray, int, list[np.ndarray]]:
    """The links of the folders, the number of nodes, and the node of each row."""
    node_of: dict[str, int] = {}
    nodes, parts = [], [np.empty((2, 0), np.int64)]
    for place, folder in enumerate(folders):
        own = []
        for row, entry in enumerate(folder.entries):
            names = [*entry.record.keys, *entry.names, f"row:{place}:{row}"]
            own.append(next((node_of[name] for name in entry.record.keys if name in node_of), len(node_of)))
            for name in names:
                node_of.setdefault(name, own[-1])
        nodes.append(np.array(own, np.int64))
    for folder, own_nodes in zip(folders, nodes):
        cited = [node_of.setdefault(name, len(node_of)) for entry in folder.entries for name in entry.references]
        parts.append(
            np.array([np.repeat(own_nodes, [len(entry.references) for entry in folder.entries]), cited], np.int64)
        )
        parts += [
            np.array([node_of.setdefault(name, len(node_of)) for name in links.names])[links.pairs]
            for links in folder.links
        ]
    used = np.unique(list(node_of.values()))  # a paper with several names has left gaps in the numbers
    pairs = used.searchsorted(np.hstack(parts))
    packed = edges.distinct(edges.pack(pairs)[pairs[0] != pairs[1]])
    return edges.unpack(packed), len(used), [used.searchsorted(own) for own in nodes]
