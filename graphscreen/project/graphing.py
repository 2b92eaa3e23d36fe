"""The citation graph of a project: crawling it, keeping it in a store, and embedding it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from graphscreen.arrays import load_arrays, save_arrays
from graphscreen.errors import InputError, ProjectError, StoreError, require_choice
from graphscreen.files import PathLike, fingerprint
from graphscreen.graph import edges
from graphscreen.graph.store import Members, Store
from graphscreen.progress import QUIET, Progress
from graphscreen.project import rankings
from graphscreen.project.workspace import Workspace
from graphscreen.record import Record
from graphscreen.review.review import record_id
from graphscreen.review.votes import SETTLED

if TYPE_CHECKING:
    from torch_geometric.data import Data

    from graphscreen.graph.crawl import Crawled
    from graphscreen.graph.neo4j import Neo4jStore


class Graphing(Workspace):
    def _lock(self, name: str) -> Any:
        from filelock import FileLock

        return FileLock(self.derived / f"{name}.lock")

    def is_crawling(self) -> bool:
        try:
            with self._lock("crawl").acquire(timeout=0):
                return False
        except OSError:
            return True

    def key_nodes(self) -> list[int]:
        """The nodes of the review's key papers."""
        names = self.review.settings.key_papers
        if not names:
            return []
        with self.synced_journal().writing():
            return list(dict.fromkeys(self.journal.papers.named(names).tolist()))

    def crawl(
        self,
        hops: int = 2,
        sources: Sequence[str] = (),
        until: int | None = None,
        refresh: bool = False,
        after_hop: Callable[[int], None] = lambda hop: None,
    ) -> "Crawled":
        """Fetch what the journal lacks. `until` holds until changed; 0 lifts it. `refresh` asks again for citers."""
        from graphscreen.graph.crawl import Crawl
        from graphscreen.graph.sources import SOURCES

        require_choice("number of hops", hops, (1, 2, 3))
        for name in sources:
            require_choice("source", name, SOURCES)
        if until and not 1500 <= until <= 2200:
            raise InputError(f"--until takes a year, not {until}.")
        review, journal, records = self.review, self.synced_journal(), self.review.records()

        def by_node() -> dict[int, Record]:
            nodes = journal.nodes(review.id)
            own = {nodes[number]: record for number, record in records.items()}
            return journal.papers.get(self.key_nodes()) | own

        try:
            with self._lock("crawl").acquire(timeout=1):
                with journal.writing():
                    if until is not None and (until or None) != journal.get("until"):
                        journal.set("until", until or None)
                    if refresh:
                        journal.forget_citers()
                services = [source() for name, source in SOURCES.items() if not sources or name in sources]
                result = Crawl(journal, by_node, services, self.progress).run(hops, after_hop)
        except TimeoutError:
            raise ProjectError("Another crawl of this project is running. Wait for it to end.") from None
        for reason in result.stopped.values():
            self.progress.warn(f"{reason}. Crawl again later to go on from here.")
        if result.failed:
            self.progress.warn(f"{result.failed} lookups failed. The next crawl tries them again.")
        return result

    def _neo4j(self, uri: str) -> "Neo4jStore":
        from graphscreen.graph.neo4j import Neo4jStore

        # With the path in it, a copy of the folder is another project to the server.
        return Neo4jStore(
            uri, fingerprint(self.setting("identity"), self.path.resolve())[:12], self.derived / "neo4j.lock"
        )

    def _open_store(self, uri: str | None) -> Store:
        if uri:
            return self._neo4j(uri)
        from graphscreen.graph.embedded import EmbeddedStore

        return EmbeddedStore(self.derived / "store")

    def _load_reviews(self, store: Store) -> None:
        def members() -> list[Members]:
            nodes, found = self.journal.nodes(), []
            for review in self.reviews():
                with review.lock:
                    book = review.ledger()
                    ranks = rankings.ranks(rankings.load(self.derived, review), book)
                    states = ((number, book.latest(number)) for number in book.records if number in nodes)
                    rows = [
                        (nodes[n], record_id(n), state if state in SETTLED else None, *ranks.get(n, (None, None)))
                        for n, state in states
                    ]
                found.append(Members(review.name, rows))
            return found

        last = self.db.value("SELECT max(id) FROM decisions")
        about = [(r.name, r.revision, r.settings.reviewers, rankings.key(self.derived, r)) for r in self.reviews()]
        store.load_reviews(fingerprint(last, about, self.journal.version), members)

    @contextmanager
    def store(self, reviews: bool = True) -> Iterator[Store]:
        """The project's Cypher store, up to date. While it is open, other processes wait for an embedded one."""
        journal = self.synced_journal()
        with self._open_store(self.setting("neo4j")) as store:
            store.load(journal, self.progress)
            if reviews:
                self._load_reviews(store)
            yield store

    def publish(self) -> None:
        """Bring a Neo4j server up to date, for those who look at it in Neo4j Browser. Failing to is only a warning."""
        try:
            if self.setting("neo4j"):
                with self.store():
                    pass
        except StoreError as error:
            self.progress.warn(f"Your work is saved, but Neo4j does not show it yet. {error}")

    def connect(self, uri: str | None) -> dict[str, Any]:
        """Move the graph to the Neo4j server at `uri`, or with None to the embedded store."""
        if uri:
            from graphscreen.graph.neo4j import check_address

            check_address(uri)
        if not self.exists:
            self.create()
        before, journal = self.setting("neo4j"), self.synced_journal()
        with self._open_store(uri) as store:
            store.load(journal, self.progress)
            self._load_reviews(store)
        self._set(neo4j=uri)
        if before and not uri:
            try:
                with self._neo4j(before) as server:
                    server.clear()
            except StoreError:
                self.progress.warn(f"Neo4j at {before} could not be reached, so its copy of the graph stays there.")
        return {"store": store.name, "uri": uri, **journal.counts()}

    def links(self) -> np.ndarray:
        """All links as the store exports them, packed. The export is kept until the links change."""
        journal, path = self.synced_journal(), self.derived / "links.npz"
        version = journal.links_version
        if not journal.has_links:
            return np.empty(0, np.int64)
        if load_arrays(path, "version").get("version") != version or not (saved := load_arrays(path)):
            with self.store(reviews=False) as store:
                saved = {"version": np.array(version), "links": store.links()}
            save_arrays(path, saved)
        return saved["links"]

    def to_data(self) -> "Data":
        """The graph for PyTorch Geometric.

        A node's number is its `Paper.id`; `record_node` has the review's records.
        """
        import torch
        from torch_geometric.data import Data

        pairs, records = edges.unpack(self.links()), self.review.ledger().records
        nodes = self.journal.nodes(self.review.id)
        return Data(
            edge_index=torch.from_numpy(pairs).long(),
            num_nodes=len(self.journal.papers),
            record_id=list(map(record_id, records)),
            record_node=torch.tensor([nodes[number] for number in records], dtype=torch.long),
        )

    def embed(
        self, samples: int | None = None, threads: int | None = None, seed: int = 0, fresh: bool = False
    ) -> dict[str, Any]:
        """LINE vectors for the graph.

        They start from the last ones, unless `fresh`; nothing is done if they are current.
        """
        journal, path = self.synced_journal(), self.derived / "line.npz"
        with self._lock("line"):
            version, saved = journal.links_version, load_arrays(path, "version", "space", "identity")
            if saved.get("version") == version and not (fresh or samples):
                return {"trained": False, "samples": 0, "space": str(saved["space"]), **journal.counts()}
            packed = self.links()
            if not len(packed):
                raise InputError(
                    "The graph has no links to embed. Run `graphscreen crawl`, or import a citations file."
                )
            from graphscreen.embed.graph import Embedding, embed

            earlier, added = None, None
            if not fresh and saved.get("identity") == journal.get("identity") and (saved := load_arrays(path)):
                before = saved.pop("links")
                added = edges.unpack(packed if samples else edges.without(packed, before))
                earlier = Embedding(str(saved["space"]), saved)
                del before
            pairs = edges.unpack(packed)
            del packed
            done = embed(pairs, len(journal.papers), earlier, added, samples, threads, seed, self.progress)
            about = {
                "version": version,
                "space": done.space,
                "identity": journal.get("identity"),
                "links": edges.pack(pairs),
            }
            save_arrays(path, about | done.weights)
        return {"trained": True, "samples": done.samples, "space": done.space, "engine": "numba", **journal.counts()}


def embed_edges(
    file: PathLike,
    out: PathLike,
    order: str = "both",
    samples: int | None = None,
    threads: int | None = None,
    seed: int = 0,
    progress: Progress = QUIET,
) -> dict[str, Any]:
    """LINE vectors for any table of links, saved as the arrays `ids` and `vectors`. No project is needed."""
    import torch

    from graphscreen.embed.line import LINE
    from graphscreen.review.readers.links import read_edges

    links = read_edges(Path(file))
    with torch.no_grad():
        model = LINE(torch.from_numpy(links.pairs), order=order, seed=seed).fit(
            samples, threads=threads, progress=progress
        )
        vectors = np.empty((model.num_nodes, model.embedding_dim * len(model.orders)), np.float32)
        for nodes in torch.arange(model.num_nodes).split(1 << 14):
            vectors[nodes] = model(nodes).numpy()
    save_arrays(Path(out), {"ids": np.array(links.names), "vectors": vectors})
    return {
        "nodes": len(vectors),
        "links": links.pairs.shape[1],
        "dimensions": vectors.shape[1],
        "engine": model.engine_,
    }
