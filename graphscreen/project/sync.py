"""Give each record its node in the journal, and turn the references in users' exports into links."""

import json

import numpy as np

from graphscreen.database import Database
from graphscreen.graph.journal import Journal
from graphscreen.progress import Progress
from graphscreen.record import Record


def _state(db: Database) -> list[int]:
    query = (
        "SELECT (SELECT coalesce(max(id), 0) FROM reference_lists), (SELECT coalesce(sum(revision), 0) FROM reviews)"
    )
    return list(db.rows(query)[0])


def sync(db: Database, journal: Journal, progress: Progress) -> None:
    """Safe to repeat, and to interrupt: the project's database alone decides the outcome."""
    if journal.get("synced", [0, 0]) == _state(db):
        return
    with journal.writing():
        with db.reading():
            state, done = _state(db), journal.get("synced", [0, 0])[0]
            records = db.rows("SELECT id, review, kept FROM records ORDER BY id")
            lists = db.rows("SELECT record, names, cites FROM reference_lists WHERE id > ? ORDER BY id", done)
        papers, nodes = journal.papers, journal.nodes()
        names: dict[int, list[str]] = {}
        for record, own, _ in lists:
            names.setdefault(record, []).extend(json.loads(own))
        waiting = [
            row for row in records if row[0] not in nodes or row[0] in names or nodes[row[0]] != nodes.get(row[2])
        ]
        for count, (record, review, kept) in enumerate(waiting, 1):
            fields = Record(**json.loads(db.value("SELECT fields FROM contents WHERE id = ?", record)))
            known = nodes.get(kept)
            if (
                known is not None
                and kept != record
                and fields.pmid
                and papers.get([papers.root(known)]).popitem()[1].pmid not in ("", fields.pmid)
            ):
                known = nodes.get(record)  # a person merged two PMIDs; they stay two papers
            nodes[record] = papers.identify(fields, [f"record:{record}", *names.get(record, ())], known)
            journal.db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", record, review, nodes[record])
            if count % 1000 == 0 or count == len(waiting) > 1000:
                progress.update("Placing records in the graph", count, len(waiting))
        cites = [json.loads(row[2]) for row in lists]
        citing = np.repeat([nodes[row[0]] for row in lists], list(map(len, cites)))
        journal.add_links(np.stack([citing, papers.named([name for names in cites for name in names])]), "exports")
        journal.set("synced", state)
