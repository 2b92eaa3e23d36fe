"""Sentence vectors from a sentence-transformers model, cached per text."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from graphscreen.errors import ModelError
from graphscreen.files import fingerprint
from graphscreen.progress import QUIET, Progress

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_CHUNK = 32  # texts that a worker takes at a time


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class Encoder:
    """`name` is a model on the Hugging Face hub, or a folder. Vectors are kept in the folder `cache`."""

    def __init__(self, name: str, cache: Path) -> None:
        self.name = name
        files = [(file.name, file.stat().st_mtime_ns) for file in sorted(Path(name).glob("*.*"))]
        self._path = cache / f"sentences-{fingerprint(name, files)}.sqlite"

    @contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)) as db:
                db.execute("PRAGMA synchronous = NORMAL")
                db.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)")
                yield db
        except sqlite3.DatabaseError as error:
            self._path.unlink(missing_ok=True)
            raise ModelError(
                f"The cache of sentence vectors was unusable ({error}). The next run refills it."
            ) from error

    def count(self) -> int:
        """How many texts are cached."""
        with self._cache() as db:
            return int(db.execute("SELECT count(*) FROM vectors").fetchone()[0])

    def cached(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, and zeros for the texts that are empty or not encoded. Loads no model."""
        with self._cache() as db:
            found = [
                db.execute("SELECT vector FROM vectors WHERE text = ?", (_key(text),)).fetchone() for text in texts
            ]
        width = next((len(row[0]) for row in found if row), 2)
        flat = np.frombuffer(b"".join(row[0] if row else bytes(width) for row in found), np.float16)
        return flat.reshape(len(texts), width // 2).astype(np.float32)

    def encode(self, texts: Sequence[str], progress: Progress = QUIET, workers: int | None = None) -> np.ndarray:
        """Encode what is not cached. Each chunk is saved as it is done, so an interrupted run resumes."""
        vectors = self.cached(texts)
        missing = sorted(
            {text for text, done in zip(texts, np.count_nonzero(vectors, axis=1)) if text and not done},
            key=lambda t: (len(t), t),
        )
        if not missing:
            return vectors
        chunks = [missing[first : first + _CHUNK] for first in range(0, len(missing), _CHUNK)]
        done = 0
        with self._cache() as db:
            for chunk, encoded in zip(chunks, self._encode(chunks, workers)):
                db.execute("BEGIN")
                rows = zip(map(_key, chunk), map(bytes, encoded.astype(np.float16)))
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
                db.execute("COMMIT")
                done += len(chunk)
                progress.update("Encoding sentences", done, len(missing))
        return self.cached(texts)

    def load(self) -> Any:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        from graphscreen.embed.device import default_device, fast_dtype

        disable_progress_bar()
        try:
            cached = Path(self.name).is_dir() or isinstance(try_to_load_from_cache(self.name, "model.safetensors"), str)
            if not cached:  # one quick question, because the loader retries each file for minutes when offline
                get_hf_file_metadata(hf_hub_url(self.name, "config.json"), timeout=5)
            model = SentenceTransformer(self.name, device=str(default_device()), local_files_only=cached)
        except Exception as error:  # the hub, the file formats and the model classes each have their own
            raise ModelError(
                f"The sentence encoder {self.name} cannot be loaded: {(str(error) or repr(error)).splitlines()[0]}"
            ) from error
        return model.to(fast_dtype(model.device))

    def _encode(self, chunks: list[list[str]], workers: int | None) -> Iterator[np.ndarray]:
        """On a CPU, one model per core with batches that fit its cache beats one model on all cores."""
        import torch

        model, threads = self.load(), torch.get_num_threads()
        on_cpu = model.device.type == "cpu"
        workers = (workers or min(threads, 8)) if on_cpu else 1
        idle: SimpleQueue[Any] = SimpleQueue()
        for copy in [model, *(deepcopy(model) for _ in range(workers - 1))]:
            idle.put(copy)

        def work(chunk: list[str]) -> np.ndarray:
            own = idle.get()
            try:
                return own.encode(
                    chunk, batch_size=4 if on_cpu else _CHUNK, normalize_embeddings=True, show_progress_bar=False
                )
            finally:
                idle.put(own)

        pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
        try:
            yield from pool.map(work, chunks)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)
