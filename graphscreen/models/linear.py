"""The linear SVM that ranks for DAE-FF and its baselines."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from graphscreen.record import Record

FIELD_SETS = ("all", "title-abstract")


def texts(records: Sequence[Record], fields: str) -> list[str]:
    """`all` adds MeSH terms, keywords and publication types to the title and the abstract."""
    if fields == "title-abstract":
        return [record.text for record in records]
    return [" ".join([record.text, *record.mesh, *record.keywords, *record.types]) for record in records]


def svm_direction(features: np.ndarray | sparse.csr_matrix, classes: np.ndarray, c: float = 1e-6) -> np.ndarray:
    """The weights of a linear SVM with balanced classes and the squared hinge loss."""
    return LinearSVC(C=c, class_weight="balanced", dual=False).fit(features, classes).coef_[0].astype(np.float32)
