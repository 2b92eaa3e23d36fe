"""The errors that a user can act on. Each message names the cause and the next step."""

from collections.abc import Iterable


class GraphscreenError(Exception):
    """Base of every error that is shown to the user as one message."""


class InputError(GraphscreenError):
    """A file, an option or an id cannot be used. Nothing was changed."""


class ProjectError(GraphscreenError):
    """The project folder cannot be opened or written."""


class StoreError(GraphscreenError):
    """The graph store refused a connection or a query."""


class ServiceError(GraphscreenError):
    """A citation service gave no usable answer."""


class ModelError(GraphscreenError):
    """A model cannot rank with what it was given."""


def require_choice(kind: str, name: object, valid: Iterable[object]) -> None:
    """Answer an unknown name with the valid ones."""
    choices = list(valid)
    if name not in choices:
        raise InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(map(str, choices))}.")
