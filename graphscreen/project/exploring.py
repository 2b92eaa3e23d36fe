"""Questions to the citation graph. A paper is named by a record id, DOI, PMID, PMCID or OpenAlex id."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphscreen import ids
from graphscreen.errors import InputError, require_choice
from graphscreen.files import PathLike, atomic
from graphscreen.graph import edges, queries
from graphscreen.graph.store import Row, check_read_only
from graphscreen.project.graphing import Graphing
from graphscreen.review import importing
from graphscreen.review.importing import CITATIONS, Imported, Search
from graphscreen.review.review import record_id, record_number

if TYPE_CHECKING:
    import networkx

_TIES = ("cited_by", "cites", "cocited_with", "coupled_with")


def _at_least_one(limit: int) -> int:
    if limit < 1:
        raise InputError("The limit must be at least 1.")
    return min(limit, 1 << 31)


class Exploring(Graphing):
    def node(self, name: str) -> int:
        """A paper's `Paper.id`. `p12` is the paper with that id, for those that have no other."""
        journal = self.synced_journal()
        if record_number(name) is not None:
            return int(journal.db.value("SELECT paper FROM records WHERE record = ?", self.number(name)))
        if name[:1] == "p" and name[1:].isdecimal() and int(name[1:]) < len(journal.papers):
            return journal.papers.root(int(name[1:]))
        if (node := journal.papers.find(ids.key(name))) is None:
            raise InputError(f"The graph has no paper {name!r}. Give a record id such as r12, a DOI or a PMID.")
        return node

    def _record_at(self) -> dict[int, int]:
        """A unique record of the review for each node that has one."""
        kept = self.review.ledger().kept
        return {
            node: kept[number]
            for number, node in sorted(self.journal.nodes(self.review.id).items(), reverse=True)
            if number in kept
        }

    def describe(self, nodes: Iterable[int], reviewer: str | None = None) -> dict[int, Row]:
        """Each paper's name, ids, title and, if it is in the review, the decision that `reviewer` may see."""
        record_at, rows = self._record_at(), {}
        with self.review.lock:
            book = self.review.ledger()
            for node, paper in self.journal.papers.get(nodes).items():
                number = record_at.get(node)
                name = (
                    record_id(number)
                    if number
                    else paper.pmid or paper.doi or paper.openalex or paper.pmcid or f"p{node}"
                )
                rows[node] = {"id": name} | {
                    field: getattr(paper, field) or None for field in ("title", "year", "doi", "pmid")
                }
                rows[node] |= {
                    "in_review": bool(number),
                    "decision": (number and book.latest(number, reviewer)) or None,
                }
        return rows

    def _described(self, rows: list[Row], reviewer: str | None) -> list[Row]:
        papers = self.describe((row["paper"] for row in rows), reviewer)
        return [papers[row.pop("paper")] | row for row in rows]

    def cypher(self, query: str, parameters: Row | None = None) -> list[Row]:
        """The rows of a read-only query."""
        check_read_only(query)
        with self.store() as store:
            return store.query(query, parameters)

    def cocited(self, paper: str, limit: int = 20, reviewer: str | None = None) -> list[Row]:
        """Papers cited together with this one; `shared` counts the papers that cite both."""
        node = self.node(paper)
        with self.store(reviews=False) as store:
            return self._described(queries.cocited(store, node, _at_least_one(limit)), reviewer)

    def coupled(self, paper: str, limit: int = 20, reviewer: str | None = None) -> list[Row]:
        """Papers that cite what this one cites; `shared` counts the common references."""
        node = self.node(paper)
        with self.store(reviews=False) as store:
            return self._described(queries.coupled(store, node, _at_least_one(limit)), reviewer)

    def path_between(self, start: str, end: str) -> list[Row]:
        """A shortest chain of citations, or nothing if there is none of up to eight links."""
        ends = self.node(start), self.node(end)
        with self.store(reviews=False) as store:
            return self._described(queries.path(store, *ends), None)

    def _seeds(self, reviewer: str | None) -> list[int]:
        """The nodes of the includes and the key papers."""
        nodes = self.synced_journal().nodes(self.review.id)
        with self.review.lock:
            included = self.review.ledger().includes(reviewer)
        return list(dict.fromkeys([*(nodes[number] for number in sorted(included)), *self.key_nodes()]))

    def candidates(self, limit: int = 20, reviewer: str | None = None) -> list[Row]:
        """Papers that are not in the review, by their ties to the included ones. `seeds` has all that led to each."""
        from graphscreen.graph.surroundings import candidates

        seeds, pairs = self._seeds(reviewer), edges.unpack(self.links())
        if not seeds:
            raise InputError(
                "Citation searching starts from included records, and there are none yet. Screen some first."
            )
        if not pairs.size:
            raise InputError("The graph has no links yet. Run `graphscreen crawl`, or import a citations file.")
        nameless = "SELECT id FROM papers WHERE coalesce(pmid, doi, pmcid, openalex, title) IS NULL"
        known = [*self._record_at(), *seeds, *(node for (node,) in self.journal.db.stream(nameless))]
        found = candidates(pairs, len(self.journal.papers), seeds, known, _at_least_one(limit))
        name = {node: row["id"] for node, row in self.describe(seeds).items()}
        rows: list[Row] = [
            {"paper": one.paper, "score": round(one.score, 3)}
            | {tie: [name[s] for s in getattr(one, tie)] for tie in _TIES}
            for one in found
        ]
        rows = [row | {"seeds": list(dict.fromkeys(seed for tie in _TIES for seed in row[tie]))} for row in rows]
        return [
            {k: v for k, v in row.items() if k not in ("in_review", "decision")} for row in self._described(rows, None)
        ]

    def add_candidates(self, papers: Sequence[str], reviewer: str | None = None) -> Imported:
        """Add papers of the graph to the review, as found by citation searching.

        The next crawl fetches their abstracts.
        """
        from graphscreen.review.readers.source import Entry, Reading

        nodes, present = dict.fromkeys(map(self.node, papers)), self._record_at()
        entries = [
            Entry("", self.journal.paper(node), names=self.journal.papers.names(node))
            for node in nodes
            if node not in present
        ]
        with self.review.lock:
            seeds = self.review.ledger().includes(reviewer)
        search = Search("Citation searching", origin=CITATIONS, details={"seeds": seeds})
        return importing.add(self.review, [Reading(Path("candidates"), "graph", entries=entries)], search)

    def neighbourhood(
        self, papers: Sequence[str] = (), hops: int = 1, limit: int = 500, reviewer: str | None = None
    ) -> "networkx.DiGraph":
        """The papers, or else the includes, and those most tied to them.

        The graph's `reached` counts all that were in reach.
        """
        import networkx

        from graphscreen.graph.surroundings import neighbourhood

        require_choice("number of hops", hops, (1, 2, 3))
        seeds = list(map(self.node, papers)) or self._seeds(reviewer)
        nodes, pairs, reached = neighbourhood(
            edges.unpack(self.links()), len(self.journal.papers), seeds, hops, _at_least_one(limit)
        )
        rows = self.describe(nodes, reviewer)
        graph = networkx.DiGraph(reached=reached)
        for node in nodes:
            known = {name: value for name, value in rows[node].items() if value is not None and name != "id"}
            graph.add_node(rows[node]["id"], seed=node in seeds, **known)
        graph.add_edges_from((rows[citing]["id"], rows[cited]["id"]) for citing, cited in pairs.T.tolist())
        return graph

    def write_graphml(
        self, out: PathLike, papers: Sequence[str] = (), hops: int = 1, limit: int = 500
    ) -> dict[str, Any]:
        import networkx

        graph = self.neighbourhood(papers, hops, limit)
        for _, known in graph.nodes(data=True):  # XML cannot hold control characters
            known.update(
                {
                    name: "".join(filter(str.isprintable, value))
                    for name, value in known.items()
                    if isinstance(value, str)
                }
            )
        with atomic(out) as scratch:
            networkx.write_graphml(graph, scratch)
        return {
            "papers": len(graph),
            "links": graph.number_of_edges(),
            "reached": graph.graph["reached"],
            "file": str(out),
        }
