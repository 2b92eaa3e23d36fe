"""Questions about one or two papers, in the Cypher that both stores speak."""

from graphscreen.graph.store import Row, Store

_RANKED = """WHERE b.id <> $paper WITH b.id AS paper, count(*) AS shared
    RETURN paper, shared ORDER BY shared DESC, paper LIMIT $limit"""


def cocited(store: Store, paper: int, limit: int) -> list[Row]:
    """Papers that are cited together with this one, and by how many papers."""
    pattern = "MATCH (a:Paper {id: $paper})<-[:CITES]-(c:Paper)-[:CITES]->(b:Paper)"
    return store.query(f"{pattern} {_RANKED}", {"paper": paper, "limit": limit})


def coupled(store: Store, paper: int, limit: int) -> list[Row]:
    """Papers that share references with this one, and how many."""
    pattern = "MATCH (a:Paper {id: $paper})-[:CITES]->(c:Paper)<-[:CITES]-(b:Paper)"
    return store.query(f"{pattern} {_RANKED}", {"paper": paper, "limit": limit})


def path(store: Store, start: int, end: int) -> list[Row]:
    """A shortest chain of up to eight links, each in either direction, with how each paper stands to the one before."""
    if start == end:
        return [{"paper": start, "link": None}]
    ends = "MATCH (a:Paper {id: $a}), (b:Paper {id: $b})"
    found = store.query(f"{ends} MATCH {store.shortest_path} RETURN path LIMIT 1", {"a": start, "b": end})
    papers = [node["id"] for row in found for node in row["path"]]
    papers = papers if papers[:1] == [start] else papers[::-1]
    rows: list[Row] = [{"paper": paper, "link": None} for paper in papers]
    for before, row in zip(papers, rows[1:]):
        query = "MATCH (a:Paper {id: $a})-[:CITES]->(b:Paper {id: $b}) RETURN count(*) AS links"
        cited = store.query(query, {"a": before, "b": row["paper"]})[0]["links"]
        row["link"] = "is cited by the previous" if cited else "cites the previous"
    return rows
