"""Named arrays in an .npz file, with no pickle."""

import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from graphscreen.files import atomic


def save_arrays(path: Path, arrays: dict[str, Any], compress: bool = False) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)


def load_arrays(path: Path, *names: str) -> dict[str, np.ndarray]:
    """The named arrays, or all. Empty if the file is missing or damaged, so that the caller derives them again."""
    try:
        with np.load(path) as file:
            return {name: file[name] for name in names or file.files}
    except (OSError, BadZipFile, zlib.error, ValueError, EOFError, KeyError):
        return {}
