"""The embedded store, LadybugDB. It is rebuilt whole, from Parquet: its bulk load is its only quick and safe one."""

import glob
import json
import shutil
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import ladybug
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from graphscreen.errors import StoreError
from graphscreen.files import atomic
from graphscreen.graph import edges
from graphscreen.graph.journal import Journal
from graphscreen.graph.store import MEMBER_PROPERTIES, PAPER_PROPERTIES, Members, Row, Store, paper_rows
from graphscreen.progress import Progress

_TYPES = {"id": "INT64", "year": "INT64", "rank": "INT64", "score": "DOUBLE"}
_DAMAGE = ("IO exception", "Storage exception", "hecksum", "orrupt")


def _declared(names: tuple[str, ...]) -> str:
    return ", ".join(f"{name} {_TYPES.get(name, 'STRING')}" for name in names)


def _schema(*names: str) -> pa.Schema:
    return pa.schema([(name, _TYPES.get(name, "STRING").lower()) for name in names])


def _table(rows: list[Any], schema: pa.Schema) -> pa.Table:
    return pa.table(list(map(list, zip(*rows))), schema=schema)


def _literal(path: Path) -> str:
    return "'" + path.as_posix().replace("\\", "\\\\").replace("'", "\\'") + "'"


def _plain(value: Any) -> Any:
    if isinstance(value, dict) and "_NODES" in value:
        return _plain(value["_NODES"])
    if isinstance(value, dict):
        entity = "_LABEL" in value
        return {k: _plain(v) for k, v in value.items() if not (entity and (v is None or k.startswith("_")))}
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return list(map(_plain, value)) if isinstance(value, list) else value


class EmbeddedStore(Store):
    """One process has it at a time; the others wait. A stamp that is written last says that it is whole."""

    name = "embedded"
    shortest_path = "path = (a)-[:CITES* SHORTEST 1..8]-(b)"

    def __init__(self, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        self._folder, self._file, self._stamp_file = folder, folder / "graph.lbug", folder / "stamp.json"
        self._lock = FileLock(folder.with_suffix(".lock"))
        self._lock.acquire()
        self._open: tuple[ladybug.Database, ladybug.Connection] | None = None
        self._reloads: list[Callable[[], None]] = []

    def close(self) -> None:
        self._shut()
        self._lock.release()

    def _shut(self) -> None:
        for part in reversed(self._open or ()):
            part.close()
        self._open = None

    def _connect(self, links: int, write: bool = False) -> ladybug.Connection:
        if write:
            self._shut()
            self._stamp_file.unlink(missing_ok=True)
        if not self._open:
            pool = (2 << 30) + 30 * links  # the default is most of the machine's memory
            database = ladybug.Database(self._file, buffer_pool_size=pool, read_only=not write, max_db_size=1 << 38)
            self._open = database, ladybug.Connection(database)
        return self._open[1]

    def _state(self) -> list[int]:
        return [self._file.stat().st_size, self._file.stat().st_mtime_ns]

    def _stamp(self) -> Row:
        """Empty unless the file is as it was when stamped."""
        try:
            stamp = json.loads(self._stamp_file.read_text())
            return dict(stamp) if stamp["file"] == self._state() else {}
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def _write(self, stamp: Row, statements: list[str]) -> None:
        try:
            connection = self._connect(stamp["links"], write=True)
            for statement in [*statements, "CHECKPOINT"]:
                connection.execute(statement)
        except RuntimeError as error:
            raise StoreError(
                f"The embedded store could not be loaded: {error} Check free disk space and memory."
            ) from error
        finally:
            self._shut()
            for file in self._folder.glob("*.parquet"):
                file.unlink()
        with atomic(self._stamp_file) as scratch:
            scratch.write_text(json.dumps(stamp | {"file": self._state()}))

    def _copy(self, name: str) -> str:
        pattern = Path(glob.escape(str(self._folder)), f"{name}.parquet")
        return f"COPY {name} FROM {_literal(pattern)}"

    def load(self, journal: Journal, progress: Progress) -> None:
        self._reloads = [lambda: self.load(journal, progress)]
        if self._stamp().get("graph") == journal.version:
            return
        progress.update("Loading the graph", 0, 2)
        self._shut()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(exist_ok=True)
        with journal.db.reading():
            version, packed, schema = journal.version, journal.links(), _schema(*PAPER_PROPERTIES)
            with pq.ParquetWriter(self._folder / "Paper.parquet", schema) as file:
                for rows in paper_rows(journal, journal.present(packed)):
                    file.write_table(_table(rows, schema))
        stamp = {"graph": version, "links": len(packed)}
        schema = pa.schema([("citing", pa.int64()), ("cited", pa.int64())])
        with pq.ParquetWriter(self._folder / "CITES.parquet", schema, use_dictionary=False) as file:
            for first in range(0, len(packed), 1 << 20):
                file.write_table(pa.table(list(edges.unpack(packed[first : first + (1 << 20)])), schema=schema))
        del packed
        progress.update("Loading the graph", 1, 2)
        tables = [
            f"CREATE NODE TABLE Paper({_declared(PAPER_PROPERTIES)}, PRIMARY KEY (id))",
            "CREATE NODE TABLE Review(name STRING, PRIMARY KEY (name))",
            "CREATE REL TABLE CITES(FROM Paper TO Paper)",
        ]
        self._write(stamp, [*tables, self._members_table(), self._copy("Paper"), self._copy("CITES")])
        progress.update("Loading the graph", 2, 2)

    def _members_table(self) -> str:
        return f"CREATE REL TABLE IN_REVIEW(FROM Paper TO Review, {_declared(MEMBER_PROPERTIES)})"

    def load_reviews(self, version: str, reviews: Callable[[], list[Members]]) -> None:
        self._reloads[1:] = [lambda: self.load_reviews(version, reviews)]
        stamp = self._stamp()
        if stamp.get("reviews") == version or not (found := reviews()):
            return
        rows = [(row[0], review.name, *row[1:]) for review in found for row in review.rows]
        pq.write_table(pa.table({"name": [review.name for review in found]}), self._folder / "Review.parquet")
        anew = [
            "DROP TABLE IN_REVIEW",
            "DROP TABLE Review",
            "CREATE NODE TABLE Review(name STRING, PRIMARY KEY (name))",
        ]
        statements = [*anew, self._members_table(), self._copy("Review")]
        if rows:
            pq.write_table(_table(rows, _schema("id", "name", *MEMBER_PROPERTIES)), self._folder / "IN_REVIEW.parquet")
            statements.append(self._copy("IN_REVIEW"))
        self._write(stamp | {"reviews": version}, statements)

    def _execute(self, query: str, parameters: Row, again: bool = True) -> Any:
        try:
            return self._connect(self._stamp().get("links", 0)).execute(query, parameters)
        except (RuntimeError, UnicodeDecodeError) as error:
            if not (again and (self._open is None or any(sign in str(error) for sign in _DAMAGE))):
                raise StoreError(f"The query failed: {error}") from error
        self._stamp_file.unlink(missing_ok=True)
        for reload in list(self._reloads):
            reload()
        return self._execute(query, parameters, again=False)

    def _rows(self, query: str, parameters: Row) -> list[Row]:
        result = self._execute(query, parameters)
        names = result.get_column_names()
        return [dict(zip(names, map(_plain, row))) for row in result.get_all()]

    def links(self) -> np.ndarray:
        path = self._folder / "export.parquet"
        self._execute(f"COPY (MATCH (a:Paper)-[:CITES]->(b:Paper) RETURN a.id, b.id) TO {_literal(path)}", {})
        self._shut()  # gives the buffer pool back
        with pq.ParquetFile(path) as file:
            packed, size = np.empty(file.metadata.num_rows, np.int64), 0
            for batch in file.iter_batches(1 << 20):
                packed[size : size + len(batch)] = edges.pack(np.stack([column.to_numpy() for column in batch.columns]))
                size += len(batch)
        path.unlink()
        return edges.distinct(packed)
