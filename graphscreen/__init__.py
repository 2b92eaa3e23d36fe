"""Citation screening for systematic reviews, ranked by text and by the citation graph."""

from graphscreen.errors import GraphscreenError

__all__ = ["GraphscreenError"]
